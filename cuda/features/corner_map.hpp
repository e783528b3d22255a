#pragma once

#include "algo/fast.hpp"
#include "algo/image_view.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

inline constexpr int tile_width = 128;
inline constexpr int tile_height = 32;
inline constexpr int tile_words = tile_width / 32;

/// An image's corners before they are listed, in device memory. It covers whole tiles.
struct CornerMap {
  algo::Extent tiles;
  std::uint32_t* bits;    ///< Each pixel has one bit, row by row.
  std::uint8_t* scores;   ///< A pixel's score is written only if its bit is set.
  std::uint32_t* counts;  ///< Each tile has the count of its set bits.

  FOURCORNER_HD int row_words() const { return tiles.width * tile_words; }
  FOURCORNER_HD std::uint32_t* row_bits(int y) const {
    return bits + std::size_t{1} * y * row_words();
  }
  FOURCORNER_HD std::uint8_t& score(int x, int y) const {
    return scores[std::size_t{1} * y * tiles.width * tile_width + x];
  }
};

/// The rows of `grey` must start on 16 bytes.
void mark_corners(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule, const CornerMap& map,
                  const Stream& stream);

/// Clears the corners that the grid does not keep, and adds those that lost to better ones to
/// `*dropped`. In a cell that has a corner at `threshold`, the weaker ones do not compete.
void thin_by_grid(const CornerMap& map, algo::Extent image, GridOptions grid, int threshold,
                  std::uint32_t* dropped, const Stream& stream);

/// Writes the corners in row-major order, and their number.
void list_corners(const CornerMap& map, algo::Corner* corners, std::uint32_t* count,
                  const Stream& stream);

}  // namespace fourcorner::gpu
