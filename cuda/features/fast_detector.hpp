#pragma once

#include "cuda/features/corner_map.hpp"
#include "cuda/runtime/buffer.hpp"

namespace fourcorner::gpu {

class FastDetector {
 public:
  /// No image of this size has more corners, so a list this long never drops one.
  static std::size_t max_corners(algo::Extent size, const algo::FastRule& rule) {
    if (!rule.nonmax) return size.area();
    return algo::Extent{algo::ceil_div(size.width, 2), algo::ceil_div(size.height, 2)}.area();
  }

  /// Applies the grid, but no cap. The arrays are in device memory; `corners` holds `max_corners`.
  void detect(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
              const FeatureOptions& features, algo::Corner* corners, std::uint32_t* count,
              std::uint32_t* dropped, const Stream& stream) {
    const CornerMap map = map_for(grey.size);
    mark_corners(grey, rule, map, stream);
    if (features.grid.cell > 0)
      thin_by_grid(map, grey.size, features.grid, features.threshold, dropped, stream);
    list_corners(map, corners, count, stream);
  }

 private:
  CornerMap map_for(algo::Extent size) {
    const algo::Extent tiles{algo::ceil_div(size.width, tile_width),
                             algo::ceil_div(size.height, tile_height)};
    bits_.reserve(tiles.area() * tile_height * tile_words);
    scores_.reserve(tiles.area() * tile_height * tile_width);
    counts_.reserve(tiles.area());
    return {tiles, bits_.data(), scores_.data(), counts_.data()};
  }

  DeviceBuffer<std::uint32_t> bits_;
  DeviceBuffer<std::uint8_t> scores_;
  DeviceBuffer<std::uint32_t> counts_;
};

}  // namespace fourcorner::gpu
