#pragma once

#include <chrono>
#include <deque>

namespace fourcorner::app::viewer {

/// In seconds.
struct FrameTimes {
  double read = 0;
  double process = 0;
  double draw = 0;
  double latency = 0;  ///< From when it was read until it was drawn.
  bool operator==(const FrameTimes&) const = default;
};

struct Pace {
  double frames_a_second = 0;  ///< 0 while none are coming.
  FrameTimes median{};
  double slowest_latency = 0;  ///< The 99th percentile.
  bool operator==(const Pace&) const = default;
};

/// Sums up the frames of the last few seconds.
class Meter {
 public:
  using Clock = std::chrono::steady_clock;

  void add(const FrameTimes& times, Clock::time_point shown);
  Pace pace(Clock::time_point now) const;

 private:
  struct Entry {
    FrameTimes times;
    Clock::time_point shown;
  };
  std::deque<Entry> entries_;
};

}  // namespace fourcorner::app::viewer
