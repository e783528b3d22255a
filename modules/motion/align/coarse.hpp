#pragma once

// First guesses, from FFT correlation of thumbnails.

#include "algo/fft_size.hpp"
#include "algo/ordered_key.hpp"
#include "motion/align/resample.hpp"

namespace fourcorner::motion {

using Bin = algo::Complex<float>;

/// The highest local maxima of a correlation, in order. Each is one number, with its height above
/// its place, since a sum over a GPU's threads is only as quick as its comparisons.
struct Peaks {
  static constexpr int count = 3;

  static FOURCORNER_HD Peaks of(float height, int index) {
    return {{std::uint64_t{algo::ordered_key(height)} << 32 | ~static_cast<std::uint32_t>(index)}};
  }
  FOURCORNER_HD int index(int i) const {
    return keys[i] == 0 ? 0 : static_cast<int>(~static_cast<std::uint32_t>(keys[i]));
  }

  FOURCORNER_HD Peaks operator+(const Peaks& other) const {
    using algo::greater, algo::lesser;
    const auto& [a0, a1, a2] = keys;
    const auto& [b0, b1, b2] = other.keys;
    return {{greater(a0, b0), greater(greater(a1, b1), lesser(a0, b0)),
             greater(greater(a2, b2), greater(lesser(a0, b1), lesser(a1, b0)))}};
  }

  std::uint64_t keys[count]{};
};

struct Guess {
  Affine transform;
  float height;
};

/// Returns where a peak lies, to a fraction of a pixel.
FOURCORNER_HD Point<double> place_of(Grid<float> values, int index) {
  const int x = index % values.size.width;
  const int y = index / values.size.width;
  const auto summit = [&](int dx, int dy) {
    const float before = values.wrapped(x - dx, y - dy);
    const float after = values.wrapped(x + dx, y + dy);
    return 0.5 * (after - before) / algo::greater(2 * values(x, y) - before - after, 1e-30F);
  };
  return {algo::signed_bin(x, values.size.width) + summit(1, 0),
          algo::signed_bin(y, values.size.height) + summit(0, 1)};
}

/// Calls `use(i, 0)` for each of `uses`, side by side, once the peaks are known.
template <class Executor, class Use>
void find_peaks(Executor& executor, Grid<float> values, Peaks* peaks, int uses, Use use) {
  constexpr int run = Executor::pixels_in_turn;
  executor.reduce(
      {algo::ceil_div(values.size.width, run), values.size.height},
      [=] FOURCORNER_DEVICE(int piece, int y) {
        Peaks best;
        // Few values pass the lowest peak so far, so few need their neighbours.
        float lowest = 0;
        for (int x = piece * run; x < algo::lesser((piece + 1) * run, values.size.width); ++x) {
          const float height = values(x, y);
          // NOLINTNEXTLINE(readability-simplify-boolean-expr): In this form NaN is no peak.
          if (!(height > lowest && height > values.wrapped(x + 1, y) &&
                height >= values.wrapped(x - 1, y) && height > values.wrapped(x, y + 1) &&
                height >= values.wrapped(x, y - 1)))
            continue;
          best = best + Peaks::of(height, y * values.size.width + x);
          if (run > 1 && best.keys[Peaks::count - 1] != 0)
            lowest = values(best.index(Peaks::count - 1) - y * values.size.width, y);
        }
        return best;
      },
      peaks);
  executor.for_each({uses, 1}, use);
}

/// A thumbnail without its light and shade.
struct Detail {
  Grid<float> values;
  filter::Mean* contrast;
};

template <class Executor>
void find_detail(Executor& executor, Level level, Detail out) {
  executor.reduce(
      level.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float* const at = level.at(x, y);
        float sum = 0;
        float pairs = 1;
        FOURCORNER_UNROLL
        for (int i = 1; i <= 12; ++i) {
          const std::ptrdiff_t offset = 3 * ((i + 2) / 5 * level.stride + (i + 2) % 5 - 2);
          const float bend = 2 * *at - at[offset] - at[-offset];
          sum += where_known(bend, bend);
          pairs += where_known(bend, 1.F);
        }
        return filter::PartMean<float>{std::abs(out.values(x, y) = sum / pairs),
                                       pairs > 1 ? 1.F : 0.F};
      },
      out.contrast);
}

/// Pads the detail, and caps it so that no bright thing decides alone. What `other` has in the same
/// place goes, as a caption must; standing still is always among the guesses.
template <class Executor>
void draw_detail(Executor& executor, Detail detail, Grid<float> other, Grid<float> out) {
  executor.for_each(out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    float value = 0;
    if (x < detail.values.size.width && y < detail.values.size.height) {
      value = detail.values(x, y);
      if (other.data != nullptr && std::abs(value - other(x, y)) < 0.3F * std::abs(value))
        value = 0;
    }
    const auto cap = static_cast<float>(2 * detail.contrast->value());
    out(x, y) = value / std::sqrt(value * value + cap * cap + 1e-20F);
  });
}

/// A turn and a zoom move a spectrum's magnitudes along these axes, and a shift leaves them.
struct LogPolar {
  static constexpr int angles = 256;
  static constexpr int radii = 64;
  static constexpr float lowest = 0.03F;
  static constexpr float step = 0.036F;  ///< Each radius adds this to the frequency's logarithm.
  static constexpr Extent size() { return {angles, radii + 32}; }
};

/// Sets the frequency that each place of a log-polar picture shows.
template <class Executor>
void place_log_polar(Executor& executor, Grid<Bin> places) {
  executor.for_each(places.size, 8, [=] FOURCORNER_DEVICE(int angle, int radius) {
    places(angle, radius) =
        algo::phasor(0.5 * angle / LogPolar::angles - 0.25) *
        (LogPolar::lowest * std::exp(LogPolar::step * static_cast<float>(radius)));
  });
}

template <class Executor>
void draw_log_polar(Executor& executor, Grid<Bin> bins, int width, Grid<Bin> places,
                    Grid<float> out) {
  executor.for_each(out.size, 8, [=] FOURCORNER_DEVICE(int angle, int radius) {
    if (radius >= LogPolar::radii) return void(out(angle, radius) = 0);
    const Bin at = places(angle, radius);
    const float frequency = std::sqrt(at.power());
    const float x = std::abs(at.re) * static_cast<float>(width);
    const float y = at.im * static_cast<float>(bins.size.height);
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(std::floor(y));
    const auto along_row = [&](int row) {
      return algo::mix(std::sqrt(bins.wrapped(left, row).power()),
                       std::sqrt(bins.wrapped(left + 1, row).power()), x - std::floor(x));
    };
    out(angle, radius) =
        frequency * algo::mix(along_row(top), along_row(top + 1), y - std::floor(y));
  });
}

/// Leaves in `frame` the spectrum of its correlation with `reference`. `sharpens` evens it out, and
/// drops what is the same all along a row.
template <class Executor>
void cross(Executor& executor, Grid<Bin> reference, Grid<Bin> frame, bool sharpens) {
  executor.for_each(frame.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Bin product = reference(x, y).conjugate() * frame(x, y);
    const float gain = !sharpens ? 1
                       : x < 3   ? 0
                                 : 1 / std::sqrt(std::sqrt(std::sqrt(product.power())) + 1e-20F);
    frame(x, y) = product * gain;
  });
}

/// A real array, and the spectra that it had for the reference and for the frame.
template <class Executor>
struct Correlator {
  Correlator(Executor& executor, Extent size)
      : fft(executor, size),
        values(size),
        reference(algo::half_spectrum(size)),
        frame(algo::half_spectrum(size)) {}

  void transform_to(const filter::GridBuffer<Executor, Bin>& bins) {
    fft.forward(values.grid().data, bins.grid().data);
  }
  void correlate(Executor& executor, bool sharpens) {
    cross(executor, reference.grid(), frame.grid(), sharpens);
    fft.inverse(frame.grid().data, values.grid().data);
  }

  typename Executor::template RealFft<float> fft;
  filter::GridBuffer<Executor, float> values;
  filter::GridBuffer<Executor, Bin> reference;
  filter::GridBuffer<Executor, Bin> frame;
};

/// How the frame may be turned: not at all, and by two peaks, each also upside down.
inline constexpr int max_turns = 5;

struct Search {
  Affine turns[max_turns];
  Guess guesses[max_turns * Peaks::count];
  Peaks peaks;
  filter::Mean contrasts[2];
};

template <class Executor>
void note_turns(Executor& executor, Grid<float> correlation, bool zooms, Point<double> middle,
                Search* search) {
  find_peaks(executor, correlation, &search->peaks, max_turns - 1,
             [=] FOURCORNER_DEVICE(int i, int) {
               const Point<double> at = place_of(correlation, search->peaks.index(i / 2));
               const double angle = algo::pi * (at.x / LogPolar::angles + 1 - i % 2);
               const double scale = zooms ? std::exp(-at.y * LogPolar::step) : 1;
               const double c = scale * std::cos(angle);
               const double s = scale * std::sin(angle);
               search->turns[i + 1] = search->turns[0] * Affine{c, -s, 0, s, c, 0}.about(middle);
             });
}

template <class Executor>
void note_shifts(Executor& executor, Grid<float> correlation, int level, int turn, Search* search) {
  find_peaks(
      executor, correlation, &search->peaks, Peaks::count, [=] FOURCORNER_DEVICE(int i, int) {
        const int index = search->peaks.index(i);
        const Affine shift = Affine::shift(place_of(correlation, index) * (1 << level));
        search->guesses[turn * Peaks::count + i] = {
            search->turns[turn] * shift, search->peaks.keys[i] != 0 ? correlation.data[index] : 0};
      });
}

template <class Executor>
void start_search(Executor& executor, Affine at_rest, Search* search) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int, int) { search->turns[0] = at_rest; });
}

/// The first of the `count` is no motion at all, and the others are the highest peaks that differ.
template <class Executor>
void pick_guesses(Executor& executor, Search* search, int turns, int level, Point<double> middle,
                  int count, Affine* picked) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int, int) {
    picked[0] = search->turns[0];
    for (int i = 1; i < count; ++i) {
      Guess* best = search->guesses;
      for (Guess* guess = best; guess < search->guesses + turns * Peaks::count; ++guess) {
        const Affine change = guess->transform.plus(picked[i - 1], -1);
        const Point<double> near = change(middle * 0.5);
        const Point<double> far = change(middle * 1.5);
        if (near.dot(near) + far.dot(far) < 2 << 2 * level) guess->height *= 0.01F;
        if (guess->height > best->height) best = guess;
      }
      picked[i] = best->transform;
    }
  });
}

/// Finds first guesses. It is planned for one size of the reference's thumbnail.
template <class Executor>
class CoarseSearch {
 public:
  static constexpr int max_guesses = 6;

  CoarseSearch(Executor& executor, Extent size)
      : executor_(executor),
        shifts_(executor,
                {algo::fast_length(size.width * 3 / 2), algo::fast_length(size.height * 3 / 2)}),
        laid_(Level::length(size)),
        details_(2 * size.area()) {}

  /// Returns the number of guesses that it wrote.
  int guess(AlignModel model, const Pyramid& reference, const Pyramid& frame, Affine* guesses) {
    const int top = reference.count - 1;
    const Level laid(laid_.data(), reference.levels[top].size);
    const Point<double> middle = middle_of(reference.levels[0].size);
    Search* const search = search_.data();
    start_search(executor_, Affine::shift(middle_of(frame.levels[0].size) - middle), search);
    const Detail own{{details_.data(), laid.size}, search->contrasts};
    const Detail other{{details_.data() + laid.size.area(), laid.size}, search->contrasts + 1};
    find_detail(executor_, reference.levels[top], own);
    const int turns = model == AlignModel::shift ? 1 : max_turns;
    for (int turn = 0; turn < turns; ++turn) {
      lay_over(executor_, frame, top, search->turns + turn, 1, laid);
      find_detail(executor_, laid, other);
      if (turn == 0) transform(own, other.values, shifts_.reference);
      transform(other, turn == 0 ? own.values : Grid<float>{}, shifts_.frame);
      if (turn == 0 && turns > 1) find_turns(model != AlignModel::rigid, middle);
      shifts_.correlate(executor_, false);
      note_shifts(executor_, shifts_.values.grid(), top, turn, search);
    }
    const int count = turns == 1 ? 1 + Peaks::count : max_guesses;
    pick_guesses(executor_, search, turns, top, middle, count, guesses);
    return count;
  }

 private:
  void transform(Detail detail, Grid<float> other, const filter::GridBuffer<Executor, Bin>& bins) {
    draw_detail(executor_, detail, other, shifts_.values.grid());
    shifts_.transform_to(bins);
  }

  void find_turns(bool zooms, Point<double> middle) {
    if (!turns_) {
      turns_ = std::make_unique<Correlator<Executor>>(executor_, LogPolar::size());
      place_log_polar(executor_, places_.grid());
    }
    const int width = shifts_.values.grid().size.width;
    draw_log_polar(executor_, shifts_.reference.grid(), width, places_.grid(),
                   turns_->values.grid());
    turns_->transform_to(turns_->reference);
    draw_log_polar(executor_, shifts_.frame.grid(), width, places_.grid(), turns_->values.grid());
    turns_->transform_to(turns_->frame);
    turns_->correlate(executor_, true);
    note_turns(executor_, turns_->values.grid(), zooms, middle, search_.data());
  }

  Executor& executor_;
  Correlator<Executor> shifts_;
  std::unique_ptr<Correlator<Executor>> turns_;
  filter::GridBuffer<Executor, Bin> places_{{LogPolar::angles, LogPolar::radii}};
  Buffer<Executor, float> laid_;
  Buffer<Executor, float> details_;
  Buffer<Executor, Search> search_{1};
};

}  // namespace fourcorner::motion
