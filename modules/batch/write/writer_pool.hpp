#pragma once

#include <list>
#include <map>

#include "batch/write/job_writer.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner::batch {

/// Encodes results on several threads. All of one input's go to one thread, which keeps their
/// order.
class WriterPool {
 public:
  using Open = std::function<std::unique_ptr<JobWriter>(const InputState&)>;
  /// Called once for each input that ends. What it throws ends the run.
  using Report = std::function<void(const InputState&, Written)>;

  WriterPool(int threads, Open open, Report report);
  /// Discards whatever is unfinished.
  ~WriterPool();

  /// Waits while that input's thread is behind.
  void dispatch(StageEvent event);
  /// Waits until all that was dispatched is written.
  void finish();
  /// Discards the inputs that are under way, but completes recordings, which cannot be made again.
  void interrupt();

  double busy_seconds() const { return busy_.seconds(); }

 private:
  struct OpenInput {
    std::shared_ptr<InputState> state;
    std::unique_ptr<JobWriter> writer;
    std::exception_ptr error;
    Written salvaged;
  };
  struct Worker {
    BoundedQueue<StageEvent> queue{4, std::size_t{64} << 20};
    std::atomic<int> inputs = 0;
    std::jthread thread;
  };

  void run(Worker& worker);
  void write(OpenInput& input, const Result& result);
  void end(OpenInput& input, const std::exception_ptr& upstream_error);
  void rethrow_failure();

  Open open_;
  Report report_;
  BusyTime busy_;
  std::atomic<bool> interrupted_ = false;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::map<std::size_t, Worker*> worker_of_input_;
  std::list<Worker> workers_;
};

}  // namespace fourcorner::batch
