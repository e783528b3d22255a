#pragma once

// Measures which tiles of the page hold a screen. A screen is a square lattice of dots, so its
// spectrum has two equal peaks at right angles, and they hold much of the fine detail's power.

#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter::descreen {

inline constexpr int tile_side = 128;
inline constexpr int tile_bins = tile_side / 2 + 1;
/// Fewer dots than this across a tile cannot be told from the picture.
inline constexpr int min_dots = 7;
inline constexpr int max_inks = 4;
/// Nobody could read characters that lie fewer pixels apart.
inline constexpr int least_letter = 8;

/// The lattices in a tile: one for each ink, all of about the same ruling, the strongest first.
struct TileScreen {
  int inks;
  float amplitude;
  float share;      ///< The lattices hold this share of the fine detail's power.
  float between;    ///< The picture has this much power between its peaks, over that around them.
  float sharpness;  ///< A peak's own bins hold this share of the power near it.
  float lettering;  ///< It runs from 0 for dots, to 1 for characters that stand on a square grid.
  Lattice lattices[max_inks];
};

/// Tiles that overlap by half. A tile's sample is the mean of `scale` by `scale` pixels.
struct Tiling {
  Extent image;
  int scale;

  FOURCORNER_HD int stride() const { return scale * tile_side / 2; }
  FOURCORNER_HD Extent count() const {
    return {algo::ceil_div(image.width, stride()), algo::ceil_div(image.height, stride())};
  }
  /// A tile is centred on its square of `stride` pixels, as far as the image allows.
  FOURCORNER_HD int start(int index, int length) const {
    const int spare = length - 2 * stride();
    return spare < 0 ? spare / 2 : algo::clamp(index * stride() - stride() / 2, 0, spare);
  }
};

/// Fills `tiles` with the windowed tiles from number `first` on.
template <class Executor>
void cut_tiles(Executor& executor, Grid<float> image, Tiling tiling, int first, const float* window,
               Grid<float> tiles) {
  const Extent count = tiling.count();
  constexpr int run = 4;
  executor.for_each(
      {tile_side, tiles.size.height / run}, run, [=] FOURCORNER_DEVICE(int u, int index) {
        const int tile =
            algo::lesser(first + index * run / tile_side, count.width * count.height - 1);
        const int top = tiling.start(tile / count.width, image.size.height);
        const int x = tiling.start(tile % count.width, image.size.width) + u * tiling.scale;
        const int last = tiling.scale - 1;
        for (int row = index * run; row < (index + 1) * run; ++row) {
          const int v = row % tile_side;
          const int y = top + v * tiling.scale;
          const bool is_inside =
              x >= 0 && y >= 0 && x + last < image.size.width && y + last < image.size.height;
          const float sum = is_inside ? image(x, y) + image(x + last, y) + image(x, y + last) +
                                            image(x + last, y + last)
                                      : 0;
          tiles(u, row) = sum / 4 * window[u] * window[v];
        }
      });
}

/// One tile's half spectrum, read as if it were whole and endless.
struct TileSpectrum {
  const Complex<float>* bins;

  FOURCORNER_HD float power(int x, int y) const {
    constexpr int wrap = tile_side - 1;
    const bool is_mirrored = (x & wrap) >= tile_bins;
    return bins[((is_mirrored ? -y : y) & wrap) * tile_bins + ((is_mirrored ? -x : x) & wrap)]
        .power();
  }
  /// Sums the power of a peak that may lie between bins.
  FOURCORNER_HD float power_around(int x, int y) const {
    float sum = 0;
    for (int i = 0; i < 9; ++i) sum += power(x + i % 3 - 1, y + i / 3 - 1);
    return sum;
  }
  /// Sums the power of both of a lattice's peaks.
  FOURCORNER_HD float pair_power(int x, int y) const { return power(x, y) + power(-y, x); }
  /// The most that a line through a peak has on both sides of it. An edge makes such a ridge.
  FOURCORNER_HD float ridge(int x, int y) const {
    float most = 0;
    for (int direction = 0; direction < 4; ++direction) {
      const int dx = direction == 0 ? 0 : 1;
      const int dy = direction == 0 ? 1 : direction - 2;
      float sides[2] = {};
      for (int distance = 3; distance <= 5; ++distance) {
        sides[0] += power(x + distance * dx, y + distance * dy);
        sides[1] += power(x - distance * dx, y - distance * dy);
      }
      most = algo::greater(most, std::sqrt(sides[0]) * std::sqrt(sides[1]) / 3);
    }
    return most;
  }
};

/// The search covers a quarter of the spectrum, each column of it in several parts.
inline constexpr int pair_columns = tile_side / 2;
inline constexpr int pair_parts = 4;

struct PeakPair {
  int x = 0;
  int y = 0;
  /// This is the weaker peak's power, or 0 if there is no pair. A grid's counts five times, since
  /// its harmonics would pass for a screen, and have up to four times its power where they fold.
  float power = 0;
  bool is_grid = false;

  FOURCORNER_HD int radius_squared() const { return x * x + y * y; }
  FOURCORNER_HD bool may_be_screen() const { return power > 0 && !is_grid; }
  /// Returns the stronger pair, whichever order they come in.
  FOURCORNER_HD PeakPair operator+(const PeakPair& b) const {
    const bool is_first = b.x * tile_side + b.y < x * tile_side + y;
    return b.power > power || (b.power == power && is_first) ? b : *this;
  }
};

FOURCORNER_HD PeakPair pair_at(const TileSpectrum& spectrum, int x, int y) {
  const float both = spectrum.pair_power(x, y);
  if (x * x + y * y < min_dots * min_dots || both < 1e-6F) return {};
  for (int i = 0; i < 9; ++i) {
    if (spectrum.pair_power(x + i % 3 - 1, y + i / 3 - 1) > both) return {};
  }
  const float one = spectrum.power_around(x, y);
  const float other = spectrum.power_around(-y, x);
  const float weaker = algo::lesser(one, other);
  if (16 * weaker < algo::greater(one, other)) return {};
  if (one < 30 * spectrum.ridge(x, y) || other < 30 * spectrum.ridge(-y, x)) return {};
  // A grid of lines has its harmonics on its own two axes, and dots have theirs between.
  const float on_axes =
      algo::lesser(spectrum.power_around(2 * x, 2 * y), spectrum.power_around(-2 * y, 2 * x));
  const bool is_grid =
      on_axes > 0.15F * weaker && on_axes > 3 * spectrum.power_around(x - y, x + y);
  return {x, y, is_grid ? 5 * weaker : weaker, is_grid};
}

struct TileSpectra {
  const Complex<float>* bins;

  FOURCORNER_HD TileSpectrum of(int tile) const {
    return {bins + std::ptrdiff_t{tile} * tile_side * tile_bins};
  }
};

/// Each row of `pairs` is a tile, and each column the best pair at one frequency across.
template <class Executor>
void find_pairs(Executor& executor, TileSpectra spectra, Grid<PeakPair> pairs) {
  executor.for_each(pairs.size, 256, [=] FOURCORNER_DEVICE(int index, int tile) {
    const TileSpectrum spectrum = spectra.of(tile);
    PeakPair best{};
    for (int y = index / pair_columns; y < tile_bins; y += pair_parts) {
      const PeakPair own = pair_at(spectrum, 1 + index % pair_columns, y);
      if (own.power > best.power) best = own;
    }
    pairs(index, tile) = best;
  });
}

template <class Executor>
void pick_strongest(Executor& executor, Grid<PeakPair> pairs, PeakPair* strongest) {
  executor.reduce_each(
      nullptr, pairs.size.height, {pairs.size.width, 1},
      [=] FOURCORNER_DEVICE(int tile, int index, int /*y*/) { return pairs(index, tile); },
      strongest);
}

/// The power that is at least half as fine as a tile's strongest pair.
struct Detail {
  float all = 0;
  float around_peaks = 0;  ///< These two end a little beyond the pair.
  float between_peaks = 0;
  float picture = 0;   ///< This is coarser than `all`.
  float stray = 0;     ///< This is finer than those two, and lies between the lattice's harmonics.
  int other_inks = 0;  ///< So many other pairs could be of an ink.

  FOURCORNER_HD Detail operator+(const Detail& b) const {
    return {all + b.all,
            around_peaks + b.around_peaks,
            between_peaks + b.between_peaks,
            picture + b.picture,
            stray + b.stray,
            other_inks + b.other_inks};
  }
};

/// Places a pair between bins, at its centre of power.
FOURCORNER_HD Lattice lattice_at(const TileSpectrum& spectrum, const PeakPair& pair, int scale) {
  float total = 0;
  Lattice offset{};
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      const float power = spectrum.pair_power(pair.x + dx, pair.y + dy);
      total += power;
      offset = {offset.fx + power * static_cast<float>(dx),
                offset.fy + power * static_cast<float>(dy)};
    }
  }
  const float per_bin = 1 / static_cast<float>(tile_side * scale);
  return {(static_cast<float>(pair.x) + offset.fx / total) * per_bin,
          (static_cast<float>(pair.y) + offset.fy / total) * per_bin};
}

/// Whether a bin lies within a peak's width of one of the lattice's harmonics.
FOURCORNER_HD bool is_harmonic(Lattice lattice, int x, int y) {
  const Complex<float> step{lattice.fx * tile_side, lattice.fy * tile_side};
  const Complex<float> order = Complex<float>{static_cast<float>(x), static_cast<float>(y)} *
                               step.conjugate() * (1 / step.power());
  const Complex<float> off{order.re - std::rint(order.re), order.im - std::rint(order.im)};
  return off.power() * step.power() < 4.5F;
}

/// Sums one part of one column of the spectrum.
FOURCORNER_HD Detail detail_in(const TileSpectrum& spectrum, PeakPair pair, int x, int part) {
  constexpr int rows = tile_side / pair_parts;
  const int radius = pair.radius_squared();
  const int first = part * rows - tile_side / 2;
  const bool may_be_letters = radius < algo::square(tile_side / least_letter);
  const Lattice lattice = may_be_letters ? lattice_at(spectrum, pair, 1) : Lattice{};
  Detail sums;
  for (int y = first; y < first + rows; ++y) {
    const int reach = x * x + y * y;
    // The window spreads the tile's mean over the bins next to it.
    const float own = spectrum.power(x, y) * (reach < 4 ? 0 : x == 0 ? 0.5F : 1);
    const float power = 4 * reach < radius ? 0 : own;
    const int nearest =
        algo::greater(std::abs(x * pair.x + y * pair.y), std::abs(x * pair.y - y * pair.x));
    const float within = 2 * reach > 3 * radius ? 0 : power;
    const bool is_around = 8 * (reach + radius - 2 * nearest) < radius;
    sums = sums + Detail{power, is_around ? within : 0, is_around ? 0 : within, own - power,
                         may_be_letters && !is_harmonic(lattice, x, y) ? power - within : 0};
  }
  return sums;
}

/// Whether two pairs are one lattice, perhaps seen a right angle apart.
FOURCORNER_HD bool is_same(const PeakPair& a, const PeakPair& b) {
  const auto is_at = [&](int x, int y) {
    return algo::square(a.x - x) + algo::square(a.y - y) <= 4;
  };
  return is_at(b.x, b.y) || is_at(-b.y, b.x) || is_at(b.y, -b.x);
}

/// The inks of one print have about the same ruling, at different angles.
FOURCORNER_HD bool is_other_ink(const PeakPair& pair, const PeakPair& strongest) {
  if (pair.is_grid || pair.power < 0.03F * strongest.power) return false;
  const float ratio =
      static_cast<float>(pair.radius_squared()) / static_cast<float>(strongest.radius_squared());
  return ratio > 0.8F && ratio < 1.25F && !is_same(pair, strongest);
}

FOURCORNER_HD TileScreen screen_in(const TileSpectrum& spectrum, PeakPair strongest,
                                   const PeakPair* pairs, Detail detail, int scale) {
  if (!strongest.may_be_screen()) return {};
  PeakPair inks[max_inks] = {strongest};
  TileScreen screen{};
  float power = 0;
  while (inks[screen.inks].power > 0) {
    const PeakPair ink = inks[screen.inks];
    power += spectrum.power_around(ink.x, ink.y) + spectrum.power_around(-ink.y, ink.x);
    screen.lattices[screen.inks++] = lattice_at(spectrum, ink, scale);
    if (screen.inks == max_inks || detail.other_inks == 0) break;
    for (const PeakPair* pair = pairs; pair < pairs + pair_columns * pair_parts; ++pair) {
      bool is_new = is_other_ink(*pair, strongest);
      for (int i = 1; i < screen.inks; ++i) is_new = is_new && !is_same(*pair, inks[i]);
      if (is_new) inks[screen.inks] = inks[screen.inks] + *pair;
    }
  }
  screen.amplitude = std::sqrt(power);
  screen.share = power / (detail.all + 1e-20F);
  screen.between = detail.between_peaks / (detail.around_peaks + 1e-20F);
  // Dots are alike and solid, and differ only as their picture does. Characters differ in their
  // strokes, and together make an even grey.
  const float strokes = (detail.stray - 3 * detail.picture - power / 2) / (detail.all + 1e-20F);
  screen.lettering = algo::ramp(strokes, -0.28F, -0.18F) *
                     algo::ramp(1 / screen.lattices[0].frequency() - least_letter, 0.F, 2.F);
  float near = 1e-20F;
  for (int i = 0; i < 9; ++i) {
    const int x = strongest.x + 3 * (i % 3 - 1);
    const int y = strongest.y + 3 * (i / 3 - 1);
    near += spectrum.power_around(x, y) + spectrum.power_around(-y, x);
  }
  screen.sharpness = (spectrum.power_around(strongest.x, strongest.y) +
                      spectrum.power_around(-strongest.y, strongest.x)) /
                     near;
  return screen.share > 0.2F ? screen : TileScreen{};
}

template <class Executor>
void judge_tiles(Executor& executor, TileSpectra spectra, const PeakPair* strongest,
                 Grid<PeakPair> pairs, Detail* detail, Tiling tiling, int first,
                 TileScreen* screens) {
  const int count =
      algo::lesser(pairs.size.height, static_cast<int>(tiling.count().area()) - first);
  executor.reduce_each(
      nullptr, count, {tile_bins * pair_parts, 1},
      [=] FOURCORNER_DEVICE(int tile, int index, int /*y*/) {
        const PeakPair pair = strongest[tile];
        if (!pair.may_be_screen()) return Detail{};
        Detail sums = detail_in(spectra.of(tile), pair, index % tile_bins, index / tile_bins);
        sums.other_inks =
            index < pairs.size.width && is_other_ink(pairs(index, tile), pair) ? 1 : 0;
        return sums;
      },
      detail,
      [=] FOURCORNER_DEVICE(int tile) {
        screens[first + tile] = screen_in(spectra.of(tile), strongest[tile], pairs.row(tile),
                                          detail[tile], tiling.scale);
      });
}

/// Finds the screen in each tile of one scale, some hundreds of tiles at a time.
template <class Executor>
class LatticeFinder {
 public:
  LatticeFinder(Executor& executor, Tiling tiling)
      : tiling_(tiling),
        batch_(algo::ceil_div(total(), algo::ceil_div(total(), max_batch))),
        fft_(executor, tile_side, batch_),
        window_(executor.upload(hann_window(tile_side))) {}

  Grid<TileScreen> find(Executor& executor, Grid<float> image) {
    const TileSpectra spectra{bins_.grid().data};
    for (int first = 0; first < total(); first += batch_) {
      cut_tiles(executor, image, tiling_, first, window_.data(), tiles_.grid());
      fft_.forward(tiles_.grid().data, bins_.grid().data);
      find_pairs(executor, spectra, pairs_.grid());
      pick_strongest(executor, pairs_.grid(), strongest_.data());
      judge_tiles(executor, spectra, strongest_.data(), pairs_.grid(), detail_.data(), tiling_,
                  first, screens_.grid().data);
    }
    return screens_.grid();
  }

 private:
  static constexpr int max_batch = 512;
  int total() const { return static_cast<int>(tiling_.count().area()); }

  Tiling tiling_;
  int batch_;
  typename Executor::TileFft fft_;
  Buffer<Executor, float> window_;
  GridBuffer<Executor, float> tiles_{{tile_side, tile_side* batch_}};
  GridBuffer<Executor, Complex<float>> bins_{{tile_bins, tile_side* batch_}};
  GridBuffer<Executor, PeakPair> pairs_{{pair_columns * pair_parts, batch_}};
  Buffer<Executor, PeakPair> strongest_{static_cast<std::size_t>(batch_)};
  Buffer<Executor, Detail> detail_{static_cast<std::size_t>(batch_)};
  GridBuffer<Executor, TileScreen> screens_{tiling_.count()};
};

}  // namespace fourcorner::filter::descreen
