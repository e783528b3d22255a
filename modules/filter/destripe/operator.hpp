#pragma once

#include <optional>

#include "filter/destripe/dead_lines.hpp"
#include "filter/destripe/direction.hpp"
#include "filter/destripe/evidence.hpp"
#include "filter/destripe/fixed.hpp"
#include "filter/destripe/offsets.hpp"
#include "filter/destripe/streaks.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter::destripe {

/// Whether a pixel is a corner of a block of equal ones. Such parts are clipped or blank: they say
/// nothing of the stripes, and must not get any.
template <class Sample>
FOURCORNER_HD bool is_blank(Plane<Sample> in, int x, int y) {
  constexpr int side = 5;
  const Sample value = in(x, y);
  for (int corner = 0; corner < 4; ++corner) {
    const int left = algo::clamp(x - corner % 2 * (side - 1), 0, in.size.width - side);
    const int top = algo::clamp(y - corner / 2 * (side - 1), 0, in.size.height - side);
    bool is_flat = in(left, top) == value && in(left + side - 1, top + side - 1) == value;
    for (int i = 1; is_flat && i < side * side; ++i)
      is_flat = in(left + i % side, top + i / side) == value;
    if (is_flat) return true;
  }
  return false;
}

template <class Executor, class Sample>
void load_image(Executor& executor, Plane<Sample> in, Holes holes, const UnitScale* scale,
                Grid<float> image) {
  executor.for_each(in.size, 4, [=] FOURCORNER_DEVICE(int x, int y) {
    image(x, y) = holes.at(x, y) || is_blank(in, x, y) ? NAN : scale->map(in(x, y));
  });
}

/// Adds the change to the input itself, so that an image without stripes comes out bit for bit.
template <class Executor>
void write_result(Executor& executor, Channel in, Grid<float> image, const UnitScale* scale,
                  Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const double value = load(in, x, y);
    const float change = image(x, y) - scale->map(value);
    store(out, x, y, std::isfinite(change) ? value + double{change} * scale->range : value);
  });
}

/// A thread takes a short run down a column, which suits both a cache and a warp.
template <class Executor>
void transpose(Executor& executor, Grid<float> from, Grid<float> to) {
  constexpr int run = 16;
  executor.for_each({to.size.width, algo::ceil_div(to.size.height, run)}, run,
                    [=] FOURCORNER_DEVICE(int x, int index) {
                      const int end = algo::lesser((index + 1) * run, to.size.height);
                      for (int y = index * run; y < end; ++y) to(x, y) = from(y, x);
                    });
}

/// What one half of the search took, as sums of squares.
struct Removed {
  double fixed;
  double streaks;
};

template <class Executor>
void log_dead_lines(Executor& executor, const Change* change, Workspace work,
                    OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    if (change->lines == 0) return;
    const float rms = std::sqrt(change->squares / static_cast<float>(work.image.size.area()));
    context.report(static_cast<int>(StripeModel::dead), work.transposed ? 0 : 90,
                   rms * work.scale->range, change->lines);
  });
}

template <class Executor>
void log_stripes(Executor& executor, const StripeShares* shares, const Response* response,
                 const Removed* removed, Workspace work, OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const auto add = [&](StripeModel model, float certainty, double squares) {
      const double rms = std::sqrt(squares / static_cast<double>(work.image.size.area()));
      // A change that is too small to see is no finding, least of all a doubtful one.
      if (rms < (certainty < 0.5F ? 1e-3 : 1e-4)) return;
      context.report(static_cast<int>(model), work.slant->angle(work.transposed),
                     rms * work.scale->range);
    };
    if (shares->has_fixed != 0) {
      add(response->contrast(work.scale->low) > 0.3F ? StripeModel::gain : StripeModel::offset,
          shares->fixed, removed->fixed);
    }
    if (shares->has_streaks != 0) add(StripeModel::streak, shares->streaks, removed->streaks);
  });
}

/// Finds stripes and removes them. Each frame stands alone, so it gives the same result wherever in
/// a video it is.
template <class Executor>
class DestripeOperator final : public Operator {
 public:
  DestripeOperator(Executor& executor, const Destripe& filter, Extent size)
      : executor_(executor), filter_(filter), size_(size) {
    if (!filter.angle && filter.model != StripeModel::dead && !is_too_small())
      finder_.emplace(executor, size);
  }

  void run(Channel in, Channel out, OperatorContext context) override {
    if (is_too_small()) return convert(executor_, in, out);
    range_.measure(executor_, in, context.holes);
    const Grid<float> image = workspace(false).image;
    in.visit(
        [&](auto plane) { load_image(executor_, plane, context.holes, range_.scale(), image); });
    if (finder_) finder_->find(executor_, image, workspace(false).steps, directions_.data());
    for (const bool transposed : {false, true}) {
      if (filter_.angle && transposed != stated_.transposed) continue;
      if (transposed) transpose(executor_, image, workspace(true).image);
      clean(in, workspace(transposed), context);
      if (transposed) transpose(executor_, workspace(true).image, image);
    }
    write_result(executor_, in, image, range_.scale(), out);
  }

 private:
  struct StatedAngle {
    explicit StatedAngle(double degrees) {
      const double dx = std::cos(degrees * algo::pi / 180);
      const double dy = std::sin(degrees * algo::pi / 180);
      transposed = std::abs(dx) > std::abs(dy);
      slope = static_cast<float>(transposed ? -dy / dx : -dx / dy);
      if (std::abs(slope) < 1e-9F) slope = 0;
    }
    bool transposed;
    float slope;
  };

  bool is_too_small() const { return algo::lesser(size_.width, size_.height) < 3 * streak_rows; }

  /// While the image is transposed, its upright self is not needed, and serves as scratch.
  Workspace workspace(bool transposed) const {
    const Extent size = turned(size_, transposed);
    const int side = transposed ? 1 : 0;
    return {{planes_[side].data(), size},
            {planes_[1 - side].data(), size},
            {planes_[2].data(), size},
            transposed,
            &directions_.data()[side].slant,
            range_.scale(),
            typical_step_.data()};
  }

  void clean(Channel in, const Workspace& work, OperatorContext context) {
    const StripeModel model = filter_.model;
    const bool is_automatic = model == StripeModel::automatic;
    if ((is_automatic || model == StripeModel::dead) && (!filter_.angle || stated_.slope == 0)) {
      dead_lines_.mend(executor_, {work.image, work.transposed, in, context.holes, work.scale},
                       work.steps);
      log_dead_lines(executor_, dead_lines_.change(), work, context);
    }
    if (model == StripeModel::dead) return;
    StripeShares* const shares = shares_.data();
    Removed* const removed = removed_.data();
    executor_.unless_zero(&directions_.data()[work.transposed ? 1 : 0].is_worth_a_look, [&] {
      if (is_automatic || !filter_.angle)
        evidence_.weigh(executor_, work.image, work.transposed, work.slant, work.scale, model,
                        shares);
      executor_.unless_zero(&shares->has_fixed, [&] {
        fixed_.remove(executor_, work, &shares->fixed, &removed->fixed);
      });
      executor_.unless_zero(&shares->has_streaks, [&] {
        streaks_.remove(executor_, work, &shares->streaks, &removed->streaks);
      });
      log_stripes(executor_, shares, fixed_.response(), removed, work, context);
    });
  }

  /// What the search would find, for settings that leave it nothing to do.
  std::vector<Direction> stated_directions() const {
    return {2, {{stated_.slope, turned(size_, stated_.transposed)}, 0, 1}};
  }
  std::vector<StripeShares> stated_shares() const {
    return {filter_.model == StripeModel::streak ? StripeShares{0, 1, 0, 1}
                                                 : StripeShares{1, 0, 1, 0}};
  }

  Executor& executor_;
  Destripe filter_;
  Extent size_;
  StatedAngle stated_{filter_.angle.value_or(90)};
  Buffer<Executor, float> planes_[3] = {Buffer<Executor, float>(size_.area()),
                                        Buffer<Executor, float>(size_.area()),
                                        Buffer<Executor, float>(size_.area())};
  RobustRange<Executor> range_;
  std::optional<DirectionFinder<Executor>> finder_;
  Buffer<Executor, Direction> directions_ = executor_.upload(stated_directions());
  Buffer<Executor, StripeShares> shares_ = executor_.upload(stated_shares());
  Buffer<Executor, Mean> typical_step_{1};
  Buffer<Executor, Removed> removed_{1};
  DeadLines<Executor> dead_lines_{size_};
  Evidence<Executor> evidence_{size_};
  FixedStripes<Executor> fixed_{size_, filter_};
  Streaks<Executor> streaks_{size_, filter_};
};

template <class Executor>
std::unique_ptr<Operator> make(Executor& executor, const OperatorSetup& setup) {
  const auto& filter = setup.own<Destripe>();
  if (filter.model == StripeModel::offset && filter.angle)
    return std::make_unique<OffsetOperator<Executor>>(executor, filter, setup.size);
  return std::make_unique<DestripeOperator<Executor>>(executor, filter, setup.size);
}

template <class Executor>
Factory<Executor> factory() {
  return {make<Executor>};
}

}  // namespace fourcorner::filter::destripe
