#pragma once

#include <optional>

#include "filter/destripe/dead_lines.hpp"
#include "filter/destripe/decide.hpp"
#include "filter/destripe/fixed.hpp"
#include "filter/destripe/offsets.hpp"
#include "filter/destripe/pattern.hpp"
#include "filter/destripe/picture.hpp"
#include "filter/destripe/streaks.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter::destripe {

/// Adds the change to the input itself, so that an image without stripes comes out bit for bit.
template <class Executor>
void write_result(Executor& executor, Channel in, Grid<float> image, const UnitScale* scale,
                  Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    in_own_precision(in, [&](auto value) {
      using Real = decltype(value);
      value = load<Real>(in, x, y);
      const Real change = image(x, y) - scale->map(value);
      store(out, x, y, std::isfinite(change) ? value + change * scale->range : value);
    });
  });
}

/// What one half of the search took, as sums of squares.
struct Removed {
  double fixed;
  double streaks;
};

template <class Executor>
void log_dead_lines(Executor& executor, const Mended* change, Thresholds thresholds, Workspace work,
                    OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    if (change->confidence < thresholds.reported) return;
    const float rms = std::sqrt(change->squares / static_cast<float>(work.image.size.area()));
    context.report(thresholds.judge(change->confidence), static_cast<int>(StripeModel::dead),
                   work.transposed ? 0 : 90, rms * work.scale->range, change->lines, 1);
  });
}

template <class Executor>
void log_stripes(Executor& executor, const Decision* decision, Thresholds thresholds,
                 const Response* response, const Removed* removed, Workspace work,
                 OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const Verdict verdict = decision->verdict;
    if (verdict.confidence < thresholds.reported) return;
    const auto add = [&](StripeModel model, double squares) {
      const double rms = std::sqrt(squares / static_cast<double>(work.image.size.area()));
      context.report(verdict, static_cast<int>(model), work.slant->angle(work.transposed),
                     verdict.is_applied != 0 ? rms * work.scale->range : 0, 0, decision->strength);
    };
    const bool multiplies = verdict.is_applied != 0 && response->contrast(work.scale->low) > 0.3F;
    if (decision->has_fixed != 0)
      add(multiplies ? StripeModel::gain : StripeModel::offset, removed->fixed);
    if (decision->has_streaks != 0) add(StripeModel::streak, removed->streaks);
  });
}

/// Finds stripes and removes them.
template <class Executor>
class DestripeOperator final : public Operator {
 public:
  DestripeOperator(Executor& executor, const Destripe& filter, Extent size)
      : executor_(executor), filter_(filter), size_(size) {
    const bool is_stated = filter.angle && filter.model != StripeModel::automatic;
    if (is_stated || is_too_small()) return;
    graph_paper_.emplace(size);
    if (filter.model == StripeModel::dead) return;
    finder_.emplace(executor, size);
    judge_.emplace(executor, filter, size);
  }

  /// Colours that each decided alone would paint coloured bands where they disagree.
  void measure(Channel in, int count, OperatorContext context) override {
    is_joint_ = count > 1 && judge_;
    if (!is_joint_) return;
    const Grid<float> mean = workspace(false).weights;
    take_mean(executor_, in, count, mean);
    load(Channel::of(mean), context.holes);
    survey(Channel::of(mean), context.holes);
    for_each_side(false, [&](const Workspace& work) { weigh(work, nullptr, joint_.data()); });
  }

  void run(Channel in, Channel out, OperatorContext context) override {
    if (is_too_small()) return convert(executor_, in, out);
    load(in, context.holes);
    if (!is_joint_) survey(in, context.holes);
    for_each_side(true, [&](const Workspace& work) { clean(in, work, context); });
    write_result(executor_, in, workspace(false).image, range_.scale(), out);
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

  void load(Channel in, Holes holes) {
    range_.measure(executor_, in, holes);
    in.visit([&](auto plane) {
      load_image(executor_, plane, holes, range_.scale(), workspace(false).image);
    });
  }

  /// It finds what all colours share.
  void survey(Channel in, Holes holes) {
    const Grid<float> image = workspace(false).image;
    if (graph_paper_)
      graph_paper_->look_for(executor_, {image, false, in, holes, range_.scale()}, trust_.data());
    if (finder_)
      finder_->find(executor_, image, filter_.angle ? stated_.slope : NAN, directions_.data());
  }

  template <class Action>
  void for_each_side(bool changes, Action action) {
    if (!filter_.angle || !stated_.transposed) action(workspace(false));
    if (filter_.angle && !stated_.transposed) return;
    transpose(executor_, workspace(false).image, workspace(true).image);
    action(workspace(true));
    if (changes) transpose(executor_, workspace(true).image, workspace(false).image);
  }

  /// Both lists have a decision for each side.
  void weigh(const Workspace& work, const Decision* joint, Decision* decisions) {
    const int side = work.transposed ? 1 : 0;
    judge_->weigh(executor_, work, directions_.data() + side, trust_.data(),
                  joint != nullptr ? joint + side : nullptr, decisions + side);
  }

  void clean(Channel in, const Workspace& work, OperatorContext context) {
    const StripeModel model = filter_.model;
    const Thresholds thresholds = Thresholds::at(filter_.sensitivity);
    if ((model == StripeModel::automatic || model == StripeModel::dead) &&
        (!filter_.angle || stated_.slope == 0)) {
      dead_lines_.mend(executor_, {work.image, work.transposed, in, context.holes, work.scale},
                       trust_.data(), thresholds.applied, work.steps);
      log_dead_lines(executor_, dead_lines_.change(), thresholds, work, context);
    }
    if (model == StripeModel::dead) return;
    if (judge_) weigh(work, is_joint_ ? joint_.data() : nullptr, decisions_.data());
    const int side = work.transposed ? 1 : 0;
    Decision* const decision = decisions_.data() + side;
    Removed* const removed = removed_.data();
    executor_.unless_zero(&decision->verdict.is_applied, [&] {
      executor_.unless_zero(&decision->has_fixed, [&] {
        fixed_.remove(executor_, work, &decision->strength, &removed->fixed);
      });
      executor_.unless_zero(&decision->has_streaks, [&] {
        streaks_.remove(executor_, work, &decision->strength, &removed->streaks);
      });
    });
    log_stripes(executor_, decision, thresholds, fixed_.response(), removed, work, context);
  }

  /// What the search would find, for settings that leave it nothing to do.
  std::vector<Direction> stated_directions() const {
    return {2, {{stated_.slope, turned(size_, stated_.transposed)}, 0, 0, 1}};
  }
  std::vector<Decision> stated_decisions() const {
    const int fades = filter_.model == StripeModel::streak ? 1 : 0;
    return {2, {{}, 1 - fades, fades, static_cast<float>(filter_.strength)}};
  }

  Executor& executor_;
  Destripe filter_;
  Extent size_;
  StatedAngle stated_{filter_.angle.value_or(90)};
  Buffer<Executor, float> planes_[3] = {
      Buffer<Executor, float>(size_.area()), Buffer<Executor, float>(size_.area()),
      Buffer<Executor, float>(algo::greater(size_.area(), Measure<Executor>::scratch_for(size_)))};
  RobustRange<Executor> range_;
  std::optional<GraphPaper<Executor>> graph_paper_;
  std::optional<DirectionFinder<Executor>> finder_;
  std::optional<Judge<Executor>> judge_;
  bool is_joint_ = false;
  Buffer<Executor, Trust> trust_ = executor_.upload(std::vector<Trust>(1));
  Buffer<Executor, Direction> directions_ = executor_.upload(stated_directions());
  Buffer<Executor, Decision> decisions_ = executor_.upload(stated_decisions());
  Buffer<Executor, Decision> joint_{2};
  Buffer<Executor, Mean> typical_step_{1};
  Buffer<Executor, Removed> removed_{1};
  DeadLines<Executor> dead_lines_{size_};
  FixedStripes<Executor> fixed_{size_, filter_.model};
  Streaks<Executor> streaks_{size_};
};

template <class Executor>
std::unique_ptr<Operator> make(Executor& executor, const OperatorSetup& setup) {
  const auto& filter = setup.own<Destripe>();
  const Known* const known = setup.filters.front().known.get();
  if (known != nullptr && !known->pattern.empty())
    return std::make_unique<PatternOperator<Executor>>(executor, known->pattern);
  if (filter.model == StripeModel::offset && filter.angle)
    return std::make_unique<OffsetOperator<Executor>>(executor, filter, setup.size, known);
  return std::make_unique<DestripeOperator<Executor>>(executor, filter, setup.size);
}

template <class Executor>
Factory<Executor> factory() {
  return {make<Executor>};
}

}  // namespace fourcorner::filter::destripe
