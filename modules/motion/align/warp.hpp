#pragma once

// Draws the aligned frame, at its own depth.

#include "filter/holes.hpp"
#include "motion/align/taps.hpp"
#include "motion/records.hpp"

namespace fourcorner::motion {

/// Gives Catmull-Rom weights for a `softness` of 0, and linear ones for 1. Both hand a whole
/// shift's samples back as they are.
template <class Values, class Real>
FOURCORNER_HD Taps<Values> cubic_weights(const Values& t, Real softness) {
  const Values u = 1 - t;
  const Values bend = t * u * (1 - softness) / 2;
  return {{-bend * u, u + bend * (2 - 3 * t), t + bend * (2 - 3 * u), -bend * t}};
}

/// How much of a frame's light lies beside black. The cubic's undershoot would be cut off there,
/// and single photons would be rounded away, and both change the counts.
struct Sparseness {
  float beside_black = 0;
  float all = 0;

  FOURCORNER_HD Sparseness operator+(Sparseness b) const {
    return {beside_black + b.beside_black, all + b.all};
  }
  FOURCORNER_HD float softness() const {
    return algo::ramp(beside_black / (all + 1), 0.01F, 0.04F);
  }
};

template <class Executor>
void measure_sparseness(Executor& executor, algo::Channel in, int channels,
                        Sparseness* sparseness) {
  const int every = 1 + in.size.height / 64;
  executor.reduce(
      {in.size.width, algo::ceil_div(in.size.height, every)},
      [=] FOURCORNER_DEVICE(int x, int row) {
        Sparseness own;
        for (int i = 0; i < channels; ++i) {
          const auto value = filter::load<float>(in.next(i), x, row * every);
          const bool is_beside =
              filter::load<float>(in.next(i), algo::lesser(x + 2, in.size.width - 1),
                                  row * every) == 0;
          own = own + Sparseness{is_beside ? value : 0, value};
        }
        return own;
      },
      sparseness);
}

struct Warping {
  const AlignRecord* record;  ///< Its warps map the result to the frame.
  int channels;
  algo::Extent
      lattice;  ///< A 2 keeps even and odd columns or rows apart, as of fields or a mosaic.
  int first_field;
  Interpolation interpolation;
  const Sparseness* sparseness;  ///< It is null unless the samples are counts.
  filter::Holes holes;
  double no_data;  ///< It is NaN if no value marks a hole.
  double black;
  void* moves;  ///< It has room for two `Affine`s, which will say how far each pixel moves.
};

/// A place on a line, where the first pixel's centre is at 0. Its whole part is kept apart, so that
/// single precision will do however large the frame is.
template <class Real>
struct Place {
  FOURCORNER_HD Place(int pixel, Real move)
      : whole(pixel + static_cast<int>(std::floor(move))), share(move - std::floor(move)) {}

  int whole;
  Real share;
};

/// The four samples around a place on a line, of those that are `step` apart from `phase` on.
template <class Real>
struct Footprint {
  FOURCORNER_HD Footprint(Place<Real> place, int phase, int step, int begin, int end)
      : share(step == 1 ? place.share
                        : (static_cast<Real>((place.whole - phase) & 1) + place.share) / 2) {
    const int shift = step - 1;
    const int before = (place.whole - phase) >> shift;
    FOURCORNER_UNROLL
    for (int i = 0; i < 4; ++i)
      at[i] = algo::clamp(before - 1 + i, (begin - phase + shift) >> shift,
                          (end - 1 - phase) >> shift) *
                  step +
              phase;
  }
  FOURCORNER_HD int nearest() const { return 2 * share < 1 ? at[1] : at[2]; }

  int at[4];
  Real share;
};

/// Calls `draw(strip, first)` until it has covered `count` samples. The last strip steps back to
/// fit.
template <class Strip, class Real, class Draw>
FOURCORNER_HD void in_strips(int count, Draw draw) {
  if constexpr (Strip::length > 1 && std::is_same_v<Real, float>) {
    if (count >= Strip::length) {
      for (int i = 0; i < count; i += Strip::length)
        draw(Strip{}, algo::lesser(i, count - Strip::length));
      return;
    }
  }
  for (int i = 0; i < count; ++i) draw(OneSample<Real>{}, i);
}

/// Draws pixels of the result. It holds what a run of them in one row shares.
template <class Sample, class Strip>
class RowWarp {
 public:
  using Real = filter::RealFor<Sample>;

  FOURCORNER_HD RowWarp(const algo::Plane<Sample>& in, const Warping& job, Sample outside, int y)
      : in_(in),
        job_(job),
        y_(y),
        outside_(outside),
        move_(static_cast<const BasicAffine<Real>*>(
            job.moves)[(y ^ job.first_field) & (job.record->count - 1)]),
        box_(job.record->picture.is_empty() ? Box{0, 0, in.size.width, in.size.height}
                                            : job.record->picture),
        sparse_(job.sparseness != nullptr ? job.sparseness->softness() : 0),
        softness_(job.interpolation == Interpolation::linear ? 1 : sparse_) {}

  /// Returns how many of `most` pixels it has drawn.
  FOURCORNER_HD int draw(int x, int most, Sample* out) const {
    if (!box_.has(x, y_)) {
      for (int channel = 0; channel < job_.channels; ++channel)
        out[channel] = (&in_(x, y_))[channel];
      return 1;
    }
    const Point<Real> centre{static_cast<Real>(x) + Real{0.5}, static_cast<Real>(y_) + Real{0.5}};
    const Point<Real> move = move_(centre);
    if (!(move.x >= -centre.x && move.x <= static_cast<Real>(in_.size.width) - centre.x &&
          move.y >= -centre.y && move.y <= static_cast<Real>(in_.size.height) - centre.y)) {
      for (int channel = 0; channel < job_.channels; ++channel) out[channel] = outside_;
      return 1;
    }
    const Place<Real> across(x, move.x);
    const Place<Real> down(y_, move.y);
    const bool is_plain = job_.lattice.area() == 1 && job_.holes.marks.data == nullptr &&
                          job_.interpolation != Interpolation::nearest &&
                          job_.channels == in_.pixel_stride;
    if (is_plain && across.whole > box_.left && down.whole > box_.top &&
        across.whole < box_.right - 2 && down.whole < box_.bottom - 2) {
      const int room = box_.right - algo::greater(x, across.whole + 2);
      return draw_run(x,
                      {across.whole,
                       down.whole,
                       {across.share, down.share},
                       {move_.xx, move_.yx},
                       most == 1 ? 1 : algo::lesser(most, room)},
                      out);
    }
    const algo::Extent lattice = job_.lattice;
    draw_anywhere({across, x & (lattice.width - 1), lattice.width, box_.left, box_.right},
                  {down, y_ & (lattice.height - 1), lattice.height, box_.top, box_.bottom},
                  algo::dither_at(x, y_), out);
    return 1;
  }

 private:
  /// It takes the samples of all channels as they come, which keeps them side by side.
  FOURCORNER_HD int draw_run(int x, const Run<Real> run, Sample* out) const {
    const Sample* const corner = &in_(run.x - 1, run.y - 1);
    const int channels = job_.channels;
    const float pixels_a_sample = 1 / static_cast<float>(channels);
    const std::ptrdiff_t stride = in_.row_stride;
    const Real softness = softness_;
    const float sparse = sparse_;
    const int y = y_;
    in_strips<Strip, Real>(run.length * channels, [&](auto strip, int i) FOURCORNER_INLINE {
      using Values = typename decltype(strip)::Values;
      const Values pixel = Strip::length == 1
                               ? Values{}
                               : strip.whole_part((strip.counted_from(i) + 0.5F) * pixels_a_sample);
      const Point<Values> share = run.share(pixel);
      Values sum = weighted(strip, corner + i, channels, stride, cubic_weights(share.x, softness),
                            cubic_weights(share.y, softness));
      if (sparse != 0) {
        sum += sparse * strip.each(pixel, [&](int own) FOURCORNER_INLINE {
          return algo::dither_at(x + own, y);
        });
      }
      strip.store(sum, out + i);
    });
    return run.length;
  }

  FOURCORNER_HD void draw_anywhere(const Footprint<Real>& columns, const Footprint<Real>& rows,
                                   float dither, Sample* out) const {
    bool takes_nearest = job_.interpolation == Interpolation::nearest;
    if (job_.holes.marks.data != nullptr) {
      FOURCORNER_UNROLL
      for (int i = 0; i < 16; ++i)
        takes_nearest |= job_.holes.marks(columns.at[i % 4], rows.at[i / 4]) != 0;
    }
    if (takes_nearest) {
      const Sample* const nearest = &in_(columns.nearest(), rows.nearest());
      for (int channel = 0; channel < job_.channels; ++channel) out[channel] = nearest[channel];
      return;
    }
    const Taps<Real> across = cubic_weights(columns.share, softness_);
    const Taps<Real> down = cubic_weights(rows.share, softness_);
    for (int channel = 0; channel < job_.channels; ++channel) {
      Sample square[16];
      FOURCORNER_UNROLL
      for (int i = 0; i < 16; ++i) square[i] = (&in_(columns.at[i % 4], rows.at[i / 4]))[channel];
      out[channel] = algo::to_sample<Sample>(
          weighted(OneSample<Real>{}, square, 1, 4, across, down) + sparse_ * dither);
    }
    if (job_.holes.marks.data != nullptr && out[0] == job_.no_data)
      out[0] = static_cast<Sample>(filter::beside(job_.no_data, algo::depth_of<Sample>));
  }

  algo::Plane<Sample> in_;
  Warping job_;
  int y_;
  Sample outside_;
  BasicAffine<Real> move_;
  Box box_;
  float sparse_;
  float softness_;
};

template <class Executor, class Sample>
void warp_channels(Executor& executor, algo::Plane<Sample> in, Warping job,
                   algo::Plane<Sample> out) {
  using Real = filter::RealFor<Sample>;
  executor.for_each({2, 1}, [=] FOURCORNER_DEVICE(int moment, int /*y*/) {
    const Affine move = job.record->moments[moment].warp.plus({}, -1);
    static_cast<BasicAffine<Real>*>(job.moves)[moment] = move.template rounded<Real>();
  });
  const auto outside = algo::to_sample<Sample>(std::isnan(job.no_data) ? job.black : job.no_data);
  constexpr int run = Executor::pixels_in_turn;
  executor.for_each_run({algo::ceil_div(in.size.width, run), in.size.height}, 4 * run,
                        [=] FOURCORNER_DEVICE(int piece, int y) {
                          const RowWarp<Sample, typename Executor::Strip> row(in, job, outside, y);
                          const int end = algo::lesser((piece + 1) * run, in.size.width);
                          for (int x = piece * run; x < end;)
                            x += row.draw(x, run == 1 ? 1 : end - x, &out(x, y));
                        });
}

/// The frame's own edges need no margin, since no detector looks past them.
template <class Executor>
void draw_rim_mask(Executor& executor, const AlignRecord* record, float reach,
                   algo::Plane<std::uint8_t> given, algo::Plane<std::uint8_t> mask) {
  executor.for_each(mask.size, 4, [=] FOURCORNER_DEVICE(int x, int y) {
    const BasicAffine<float> warp = record->moments[0].warp.rounded();
    const Spot end{static_cast<float>(mask.size.width), static_cast<float>(mask.size.height)};
    bool is_clear = given.data == nullptr || given(x, y) != 0;
    FOURCORNER_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const Spot from =
          warp({algo::clamp(static_cast<float>(x) + 0.5F + (corner % 2 == 0 ? -reach : reach), 0.5F,
                            end.x - 0.5F),
                algo::clamp(static_cast<float>(y) + 0.5F + (corner < 2 ? -reach : reach), 0.5F,
                            end.y - 0.5F)});
      is_clear = is_clear && from.x >= 0 && from.y >= 0 && from.x <= end.x && from.y <= end.y;
    }
    mask(x, y) = is_clear ? 255 : 0;
  });
}

}  // namespace fourcorner::motion
