#pragma once

// The range that detection stretches to 8 bits. It is from the darkest value to the brightest, less
// those that lie far beyond what most parts of the frame have. So a hot pixel or a warm object that
// comes and goes leaves it as it was, while cells, stars or letters all over the frame all count.

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {
namespace stretch {

inline constexpr int tiles_a_side = 8;
inline constexpr int tiles = tiles_a_side * tiles_a_side;

struct Ends {
  double low = DBL_MAX;
  double high = -DBL_MAX;

  FOURCORNER_HD Ends operator+(Ends other) const {
    return {algo::lesser(low, other.low), algo::greater(high, other.high)};
  }
  FOURCORNER_HD double span() const { return algo::greater(high - low, 0.0); }
};

struct Tile {
  Ends all{};
  Ends paired{};     ///< Two pixels that touch at a corner both reach these, as no hot pixel does.
  double noise = 0;  ///< It is the sum of the second differences' sizes.

  FOURCORNER_HD Tile operator+(const Tile& other) const {
    return {all + other.all, paired + other.paired, noise + other.noise};
  }
};

/// What the tiles have in common, if a third of them may be spoilt.
struct Usual {
  Ends ends;
  double contrast;
  double noise;
};

template <class Executor, class Sample>
void measure_tiles(Executor& executor, Plane<Sample> in, Extent tile, Tile* measured) {
  executor.reduce_each(
      nullptr, tiles, tile,
      [=] FOURCORNER_DEVICE(int index, int u, int v) {
        // The tiles overlap a little, so that all are of one size.
        const int x = u + index % tiles_a_side * (in.size.width - tile.width) / (tiles_a_side - 1);
        const int y =
            v + index / tiles_a_side * (in.size.height - tile.height) / (tiles_a_side - 1);
        const auto beside = [&](int step) {
          const auto inside = [step](int at, int length) {
            return algo::clamp(at + step >= 0 && at + step < length ? at + step : at - step, 0,
                               length - 1);
          };
          return static_cast<double>(in(inside(x, in.size.width), inside(y, in.size.height)));
        };
        const double value = in(x, y);
        const double next = beside(1);
        return Tile{{value, value},
                    {algo::greater(value, next), algo::lesser(value, next)},
                    std::abs(beside(-1) - 2 * value + next)};
      },
      measured);
}

/// Each tile finds its own rank, and the one that has the wanted rank speaks for all.
template <class Executor>
void find_usual(Executor& executor, const Tile* measured, Usual* usual) {
  executor.for_each({tiles, 4}, [=] FOURCORNER_DEVICE(int index, int which) {
    const auto number_of = [&](int each) {
      const Tile& tile = measured[each];
      const double numbers[]{-tile.paired.low, tile.paired.high, tile.paired.span(), -tile.noise};
      return numbers[which];
    };
    const double own = number_of(index);
    int rank = 0;
    for (int other = 0; other < tiles; ++other)
      rank += number_of(other) < own || (number_of(other) == own && other < index) ? 1 : 0;
    if (rank != 2 * tiles / 3) return;
    if (which == 0) usual->ends.low = -own;
    if (which == 1) usual->ends.high = own;
    if (which == 2) usual->contrast = own;
    if (which == 3) usual->noise = -own;
  });
}

template <class Executor>
void choose(Executor& executor, const Tile* measured, const Usual* usual, double tile_area,
            Tile* whole, Summary* range) {
  executor.reduce(
      {tiles, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) { return measured[index]; }, whole);
  executor.reduce(
      {tiles, 1},
      [=] FOURCORNER_DEVICE(int index, int /*y*/) {
        // Noise alone spans up to three mean second differences. If the usual tile has no more than
        // that, whatever stands out is all that there is to find.
        const bool has_scene = usual->contrast > 4 * usual->noise / tile_area;
        const Ends core = has_scene                  ? usual->ends
                          : whole->paired.span() > 0 ? whole->paired
                                                     : whole->all;
        const Tile& tile = measured[index];
        const auto within = [&](double first, double second, double fallback) {
          const auto fits = [&](double value) {
            return value >= core.low - core.span() && value <= core.high + core.span();
          };
          return fits(first) ? first : fits(second) ? second : fallback;
        };
        return Summary{within(tile.all.low, tile.paired.low, core.low),
                       within(tile.all.high, tile.paired.high, core.high), 0};
      },
      range);
}

}  // namespace stretch

template <class Executor>
class DetectionRange {
 public:
  /// Only `low` and `high` of the result count.
  const Summary* measure(Executor& executor, Channel in) {
    using namespace stretch;
    const Extent tile{algo::ceil_div(in.size.width, tiles_a_side),
                      algo::ceil_div(in.size.height, tiles_a_side)};
    in.visit([&](auto plane) { measure_tiles(executor, plane, tile, tiles_.data()); });
    find_usual(executor, tiles_.data(), usual_.data());
    choose(executor, tiles_.data(), usual_.data(), static_cast<double>(tile.area()),
           tiles_.data() + tiles, range_.data());
    return range_.data();
  }

 private:
  Buffer<Executor, stretch::Tile> tiles_{stretch::tiles + 1};
  Buffer<Executor, stretch::Usual> usual_{1};
  Buffer<Executor, Summary> range_{1};
};

}  // namespace fourcorner::filter
