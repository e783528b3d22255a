#pragma once

// A carrier that leaks into a tape's picture is modulated, and has no phase from one line to the
// next. So it fills a band of the spectrum from top to bottom.
// A scene's bands also come from a few places, and this one comes from the whole frame.

#include "algo/gain.hpp"
#include "filter/deperiodic/wander.hpp"
#include "filter/network.hpp"

namespace fourcorner::filter::deperiodic {

/// The spectrum is summed up in zones, from fy = 0 to both ends, and in strips of fx.
inline constexpr Extent band_cells{64, 4};

struct Band {
  float fx = 0;
  float radius = 0;    ///< It is 0 if no band is removed.
  float contrast = 0;  ///< This is the logarithm of its power over that beside it, in any zone.
  float amplitude = 0;
  Verdict verdict{0, 0};

  FOURCORNER_HD float gain(float at) const {
    return verdict.is_applied != 0 ? algo::flat_notch(algo::square((at - fx) / radius)) : 1;
  }
  FOURCORNER_HD Band operator+(const Band& b) const {
    return b.contrast > contrast || (b.contrast == contrast && b.fx < fx) ? b : *this;
  }
};

/// Each cell gets the mean logarithm of a sample of its bins, which no peak can raise.
template <class Executor>
void level_cells(Executor& executor, SpectrumView spectrum, Grid<float> cells) {
  constexpr int rows = 64;
  executor.reduce_each(
      nullptr, static_cast<int>(cells.size.area()), {rows, 1},
      [=] FOURCORNER_DEVICE(int cell, int row, int /*y*/) {
        const auto bin_in = [](int part, int parts, int length) {
          return static_cast<int>(
              std::rint((static_cast<float>(part) + 0.5F) * static_cast<float>(length) /
                        static_cast<float>(2 * parts)));
        };
        const int y = bin_in(cell / cells.size.width * rows + row, cells.size.height * rows,
                             spectrum.padded.height);
        // Four bins share one logarithm, which is slow. The roots keep their product in range.
        float product = 1;
        for (int half = 0; half < 2; ++half) {
          const int x = bin_in(2 * (cell % cells.size.width) + half, 2 * cells.size.width,
                               spectrum.padded.width);
          product *= std::sqrt(std::sqrt(spectrum.power(x, y) + 1e-30F) *
                               std::sqrt(spectrum.power(x, -y) + 1e-30F));
        }
        return std::log(product) / rows;
      },
      cells.data);
}

FOURCORNER_HD Band band_at(Grid<float> cells, int strip, Extent image) {
  constexpr int reach = 8;
  if (strip < reach || strip + 2 >= cells.size.width) return {};
  // Square pixels or tiles have side lobes that look like bands, but each is weaker than the last.
  const int finest = cells.size.height - 1;
  for (int lower = reach / 2; lower < strip; ++lower) {
    if (cells(lower, finest) > cells(strip, finest)) return {};
  }
  const auto floor_of = [&](int zone) {
    float sides[2] = {FLT_MAX, FLT_MAX};
    for (int i = 1; i <= reach; ++i) {
      sides[0] = algo::lesser(sides[0], cells(strip - i, zone));
      sides[1] = algo::lesser(sides[1], cells(algo::lesser(strip + i, cells.size.width - 1), zone));
    }
    return algo::greater(sides[0], sides[1]);
  };
  float contrast = FLT_MAX;
  // The picture's own power may hide it in the zone of the lowest frequencies.
  for (int zone = 1; zone < cells.size.height; ++zone)
    contrast = algo::lesser(contrast, cells(strip, zone) - floor_of(zone));
  float power = 0;
  float moment = 0;
  float strips = 0;
  for (int i = -reach; i <= reach && strip + i < cells.size.width; ++i) {
    const float level = cells(strip + i, 2);
    if (level < floor_of(2) + contrast / 4) continue;
    power += std::exp(level);
    moment += static_cast<float>(i);
    ++strips;
  }
  if (strips < 2) return {};
  const float width = 0.5F / static_cast<float>(cells.size.width);
  const auto area = static_cast<float>(image.area());
  return {(static_cast<float>(strip) + 0.5F + moment / strips) * width, 0.6F * strips * width,
          contrast, std::sqrt(3.16F * power * width * area)};
}

/// The roots and the sum of the band's power in parts of the frame.
struct Evenness {
  float roots = 0;
  float power = 0;
  float count = 0;

  FOURCORNER_HD Evenness operator+(const Evenness& b) const {
    return {roots + b.roots, power + b.power, count + b.count};
  }
  FOURCORNER_HD float value() const { return algo::square(roots) / (power * count + 1e-20F); }
};

template <class Executor>
class BandFinder {
 public:
  explicit BandFinder(Executor& executor) : band_(executor.upload(std::vector<Band>(1))) {}

  void find(Executor& executor, SpectrumView spectrum, Grid<float> image,
            Grid<std::uint8_t> skipped, const RidgeSet* ridges, Thresholds thresholds) {
    const Grid<float> cells = cells_.grid();
    Band* const band = band_.data();
    Evenness* const evenness = evenness_.data();
    level_cells(executor, spectrum, cells);
    executor.reduce(
        {cells.size.width, 1},
        [=] FOURCORNER_DEVICE(int strip, int /*y*/) { return band_at(cells, strip, image.size); },
        band);
    // Interference is as strong in every block, and on every line. A table fills the blocks too,
    // but not the lines between its rows.
    executor.reduce_each(
        nullptr, 2, {side, side},
        [=] FOURCORNER_DEVICE(int by_lines, int part, int row) {
          return band->contrast < 1 ? Evenness{}
                                    : power_in(image, skipped, *band, by_lines != 0, part, row);
        },
        evenness);
    executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
      // A ridge that a fit to each line explains is better removed by that.
      if (ridges->confirmed != 0 || band->amplitude < 4 * min_amplitude) return;
      const float even = algo::lesser(evenness[0].value(), evenness[1].value());
      band->verdict = thresholds.judge(
          algo::lesser(algo::ramp(band->contrast, 1.F, 2.F), algo::ramp(even, 0.7F, 0.9F)));
    });
  }

  Band* band() const { return band_.data(); }

 private:
  /// So many blocks lie across and down, and each has so many lines and columns.
  static constexpr int side = 16;

  /// Takes the band's mean power in one block, or on one of as many lines as there are blocks.
  static FOURCORNER_HD Evenness power_in(Grid<float> image, Grid<std::uint8_t> skipped,
                                         const Band& band, bool by_lines, int part, int row) {
    const Extent size = image.size;
    const Complex<float> turn = algo::phasor(band.fx);
    float power = 0;
    float pieces = 0;
    for (int piece = 0; piece < side; ++piece) {
      const int left =
          algo::lesser((by_lines ? piece : part) * size.width / side, size.width - side - 2);
      const int y = by_lines ? (row * side + part) * size.height / (side * side)
                             : algo::lesser(row * size.height / side, size.height - side) + piece;
      if (skipped(left, y) != 0 || skipped(left + side, y) != 0) continue;
      const float* const at = &image(left, y);
      Complex<float> sum{};
      for (int i = 0; i < side; ++i) {
        const float bend = 2 * at[i + 1] - at[i] - at[i + 2];
        sum = sum * turn + Complex<float>{bend * static_cast<float>((i + 1) * (side - i)), 0};
      }
      power += sum.power();
      ++pieces;
    }
    return pieces > 0 ? Evenness{std::sqrt(power / pieces), power / pieces, 1} : Evenness{};
  }

  GridBuffer<Executor, float> cells_{band_cells};
  Buffer<Executor, Band> band_;
  Buffer<Executor, Evenness> evenness_{2};
};

}  // namespace fourcorner::filter::deperiodic
