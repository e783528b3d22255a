#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "io/recording/stack.hpp"

namespace fourcorner::app::viewer {

/// Where the pages of a hyperstack lie along time, Z and the channels.
class Axes {
 public:
  enum Axis { time, plane, channel };
  using Coordinates = std::array<int, 3>;

  explicit Axes(const std::vector<io::PagePlace>& places);

  const Coordinates& lengths() const { return lengths_; }
  const Coordinates& coordinates_of(std::int64_t page) const { return pages_.at(page).at; }
  /// The page that differs from `page` only along that axis, if the file has it.
  std::optional<std::int64_t> moved(std::int64_t page, Axis axis, int to) const;
  /// The pages that follow each other with this one: along time, or else through the planes.
  const std::vector<std::int64_t>& sequence_of(std::int64_t page) const;
  /// Those of the same moment and channel.
  std::vector<std::int64_t> volume_of(std::int64_t page) const;

 private:
  struct Page {
    Coordinates at;
    int series;  ///< A file can hold several, each with the same coordinates.
    int sequence;
  };

  std::vector<Page> pages_;
  std::map<Coordinates, std::vector<std::int64_t>> by_coordinates_;
  std::map<int, std::vector<std::int64_t>> sequences_;
  Coordinates lengths_{1, 1, 1};
};

}  // namespace fourcorner::app::viewer
