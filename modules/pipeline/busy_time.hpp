#pragma once

#include <atomic>
#include <chrono>

namespace fourcorner {

/// Adds up the time that any number of threads spend in a stage.
class BusyTime {
 public:
  template <class Work>
  auto measure(Work work) {
    const Lap lap{total_};
    return work();
  }

  double seconds() const { return std::chrono::duration<double>(Clock::duration(total_)).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Lap {
    std::atomic<Clock::rep>& total;
    Clock::time_point start = Clock::now();
    ~Lap() { total += (Clock::now() - start).count(); }
  };

  std::atomic<Clock::rep> total_ = 0;
};

}  // namespace fourcorner
