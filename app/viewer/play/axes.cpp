#include "viewer/play/axes.hpp"

#include <algorithm>

namespace fourcorner::app::viewer {

Axes::Axes(const std::vector<io::PagePlace>& places) {
  for (const io::PagePlace& each : places) {
    const Coordinates at{each.place.time, each.place.plane, each.place.channel};
    std::vector<std::int64_t>& same = by_coordinates_[at];
    same.push_back(std::ssize(pages_));
    sequences_[each.place.sequence].push_back(std::ssize(pages_));
    pages_.push_back({at, static_cast<int>(same.size()) - 1, each.place.sequence});
    for (const Axis axis : {time, plane, channel})
      lengths_[axis] = std::max(lengths_[axis], at[axis] + 1);
  }
}

std::optional<std::int64_t> Axes::moved(std::int64_t page, Axis axis, int to) const {
  Page wanted = pages_.at(page);
  wanted.at[axis] = to;
  const auto found = by_coordinates_.find(wanted.at);
  if (found == by_coordinates_.end() || wanted.series >= std::ssize(found->second)) return {};
  return found->second[wanted.series];
}

const std::vector<std::int64_t>& Axes::sequence_of(std::int64_t page) const {
  return sequences_.at(pages_.at(page).sequence);
}

std::vector<std::int64_t> Axes::volume_of(std::int64_t page) const {
  std::vector<std::int64_t> planes;
  for (int z = 0; z < lengths_[plane]; ++z) {
    if (const auto other = moved(page, plane, z)) planes.push_back(*other);
  }
  return planes;
}

}  // namespace fourcorner::app::viewer
