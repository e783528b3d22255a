#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <vector>

namespace fourcorner::app::viewer {

/// How long each stage took for one frame, in seconds.
struct FrameTimes {
  double read = 0;
  double process = 0;
  double draw = 0;
  double latency = 0;  ///< It runs from reading the frame until it was drawn.
};

struct Pace {
  double frames_a_second = 0;  ///< It is 0 while no frames are coming.
  FrameTimes median{};
  double slowest_latency = 0;  ///< This is the 99th percentile.
};

/// Sums up the frames of the last few seconds.
class Meter {
 public:
  using Clock = std::chrono::steady_clock;

  void add(const FrameTimes& times, Clock::time_point shown) {
    entries_.push_back({times, shown});
    while (shown - entries_.front().shown > std::chrono::seconds(5)) entries_.pop_front();
  }

  Pace pace(Clock::time_point now) const {
    if (entries_.empty()) return {};
    const auto quantile = [&](double FrameTimes::*member, double share) {
      std::vector<double> values;
      values.reserve(entries_.size());
      for (const Entry& entry : entries_) values.push_back(entry.times.*member);
      const auto nth = values.begin() + std::lround(std::ceil(share * values.size())) - 1;
      std::nth_element(values.begin(), nth, values.end());
      return *nth;
    };
    const auto recent = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return now - entry.shown < std::chrono::seconds(2);
    });
    double rate = 0;
    if (entries_.end() - recent > 1) {
      rate = static_cast<double>(entries_.end() - recent - 1) /
             std::chrono::duration<double>(entries_.back().shown - recent->shown).count();
    }
    return {rate,
            {quantile(&FrameTimes::read, 0.5), quantile(&FrameTimes::process, 0.5),
             quantile(&FrameTimes::draw, 0.5), quantile(&FrameTimes::latency, 0.5)},
            quantile(&FrameTimes::latency, 0.99)};
  }

 private:
  struct Entry {
    FrameTimes times;
    Clock::time_point shown;
  };
  std::deque<Entry> entries_;
};

}  // namespace fourcorner::app::viewer
