#pragma once

// Graph paper has lines from edge to edge, as stripes do. But its lines repeat at one distance both
// across and down, and about as strongly. A sensor's column and row errors seldom do.

#include "filter/destripe/picture.hpp"
#include "filter/destripe/slant.hpp"

namespace fourcorner::filter::destripe {

/// The pitches that are tried. Finer ones show at a multiple, and a detector's tiles are wider.
inline constexpr int min_pitch = 5;
inline constexpr int max_pitch = 128;
inline constexpr int profile_parts = 16;

/// The share of its confidence that a finding keeps. A sum of these is the lowest.
struct Trust {
  float share = 1;

  FOURCORNER_HD Trust operator+(Trust other) const { return {algo::lesser(share, other.share)}; }
};

/// Row 0 of `levels` gets the columns' means, and row 1 the rows'. The shorter is padded with NaN.
template <class Executor>
void sample_profiles(Executor& executor, WithBlanks whole, Grid<float> levels) {
  constexpr int samples = 64;
  executor.for_each(levels.size, samples, [=] FOURCORNER_DEVICE(int line, int side) {
    const Extent size = turned(whole.image.size, side != 0);
    float sum = 0;
    float count = 0;
    for (int i = 0; line < size.width && i < samples; ++i) {
      // Steps of the golden ratio fall evenly on lines and gaps, whatever the pitch.
      const float turns = static_cast<float>(i) * 0.618034F;
      const auto at =
          static_cast<int>((turns - std::floor(turns)) * static_cast<float>(size.height));
      const float value = side == 0 ? whole(line, at) : whole(at, line);
      if (!std::isfinite(value)) continue;
      sum += value;
      ++count;
    }
    levels(line, side) = count > 0 ? sum / count : NAN;
  });
}

/// Correlates each profile's thin lines with themselves. `products` has a column for each lag, and
/// a row for each part of each profile.
template <class Executor>
void correlate_profiles(Executor& executor, Grid<float> levels, Grid<float> products) {
  const int length = algo::ceil_div(levels.size.width, profile_parts);
  executor.for_each(products.size, length, [=] FOURCORNER_DEVICE(int lag, int row) {
    const int side = row / profile_parts;
    const auto ridge = [&](int i) {
      return levels(i, side) - (levels(i - 2, side) + levels(i + 2, side)) / 2;
    };
    const int first = 2 + row % profile_parts * length;
    const int end = algo::lesser(first + length, levels.size.width - 2 - lag);
    float sum = 0;
    for (int i = first; i < end; ++i) {
      const float product = ridge(i) * ridge(i + lag);
      sum += std::isfinite(product) ? product : 0;
    }
    products(lag, row) = sum;
  });
}

FOURCORNER_HD Trust trust_at(Grid<float> products, int pitch) {
  float energy[2] = {};
  float repeated[2] = {};
  for (int side = 0; side < 2; ++side) {
    for (int row = side * profile_parts; row < (side + 1) * profile_parts; ++row) {
      energy[side] += products(0, row);
      repeated[side] += products(pitch, row);
    }
  }
  const float weaker = algo::lesser(energy[0], energy[1]);
  if (weaker <= 0) return {};
  const float repeats = algo::lesser(repeated[0] / energy[0], repeated[1] / energy[1]);
  const float balance = std::sqrt(weaker / algo::greater(energy[0], energy[1]));
  // What is left keeps a sure finding among the doubtful ones, where a user can switch it on.
  return {1 - 0.7F * algo::ramp(repeats, 0.25F, 0.45F) * algo::ramp(balance, 0.2F, 0.4F)};
}

/// Finds how far a picture's lines can be trusted to be faults.
template <class Executor>
class GraphPaper {
 public:
  explicit GraphPaper(Extent size) : profiles_{algo::greater(size.width, size.height), 2} {}

  void look_for(Executor& executor, WithBlanks whole, Trust* trust) {
    const Grid<float> levels{levels_.data(), profiles_};
    const Grid<float> products{products_.data(), lags_};
    sample_profiles(executor, whole, levels);
    correlate_profiles(executor, levels, products);
    executor.reduce(
        {max_pitch - min_pitch + 1, 1},
        [=] FOURCORNER_DEVICE(int i, int /*y*/) { return trust_at(products, min_pitch + i); },
        trust);
  }

 private:
  Extent profiles_;
  Extent lags_{max_pitch + 1, 2 * profile_parts};
  Buffer<Executor, float> levels_{profiles_.area()};
  Buffer<Executor, float> products_{lags_.area()};
};

}  // namespace fourcorner::filter::destripe
