#include "viewer/show/meter.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fourcorner::app::viewer {

using namespace std::chrono_literals;

void Meter::add(const FrameTimes& times, Clock::time_point shown) {
  entries_.push_back({times, shown});
  while (shown - entries_.front().shown > 5s) entries_.pop_front();
}

Pace Meter::pace(Clock::time_point now) const {
  if (entries_.empty()) return {};
  const auto quantile = [&](double FrameTimes::*member, double share) {
    std::vector<double> values;
    values.reserve(entries_.size());
    for (const Entry& entry : entries_) values.push_back(entry.times.*member);
    const auto nth = values.begin() + std::lround(std::ceil(share * values.size())) - 1;
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
  };
  const auto recent = std::find_if(entries_.begin(), entries_.end(),
                                   [&](const Entry& entry) { return now - entry.shown < 2s; });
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

}  // namespace fourcorner::app::viewer
