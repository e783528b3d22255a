#include "python/interruptible.hpp"

#include <nanobind/nanobind.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "core/stop_scope.hpp"
#include "python/process_local.hpp"

namespace fourcorner::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds tick{50};

/// A lasting thread, because each new one would start a team of OpenMP's too.
class Worker {
 public:
  std::future<void> start(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    std::future<void> done = tasks_.emplace_back(std::move(work)).get_future();
    lock.unlock();
    changed_.notify_one();
    return done;
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::packaged_task<void()>> tasks_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

bool ends_within_a_tick(const std::future<void>& done) {
  bool has_ended = false;
  run_without_gil([&] { has_ended = done.wait_for(tick) == std::future_status::ready; });
  return has_ended;
}

/// While Python exits, it ends a daemon thread that asks for the GIL by unwinding it, which aborts
/// the process. Python 3.14 leaves the thread waiting instead, and so does this.
void take_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

void run_without_gil(const std::function<void()>& work) {
  const std::unique_ptr<PyThreadState, decltype(&take_gil)> state(PyEval_SaveThread(), take_gil);
  work();
}

void run_interruptibly(const std::function<void()>& work, const std::function<void()>& on_tick) {
  thread_local ProcessLocal<Worker> worker;
  std::stop_source stop;
  std::future<void> done = worker.get_or_make().start([&] {
    const StopScope scope(stop.get_token());
    work();
  });
  try {
    while (!ends_within_a_tick(done)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (on_tick) on_tick();
    }
  } catch (const std::exception&) {
    stop.request_stop();
    run_without_gil([&] { done.wait(); });
    throw;
  }
  done.get();
}

}  // namespace fourcorner::python
