#pragma once

#include <optional>

#include "filter/denoise/measure.hpp"
#include "filter/denoise/scales.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter::denoise {

/// How the noise's variance at each spot compares with that at the usual brightness.
template <class Executor>
void map_levels(Executor& executor, Grid<float> brightness, const Noise* noise,
                Grid<float> levels) {
  executor.for_each(levels.size, 9, [=] FOURCORNER_DEVICE(int x, int y) {
    const Extent last{levels.size.width - 1, levels.size.height - 1};
    levels(x, y) = noise->growth.level_at(smoothed(x, y, 0, last, brightness));
  });
}

template <class Executor>
void map_brightness(Executor& executor, Grid<float> picture, Grid<float> brightness) {
  executor.for_each(brightness.size, 16, [=] FOURCORNER_DEVICE(int x, int y) {
    brightness(x, y) = spot_mean(picture, x, y);
  });
}

template <class Executor>
class DenoiseOperator : public Operator {
 public:
  DenoiseOperator(Executor& executor, const Denoise& filter, const OperatorSetup& setup)
      : executor_(executor), canvas_(setup.size), judge_(filter) {}

  bool joins_colors() const override { return true; }
  void run(Channel in, Channel out, OperatorContext context) override {
    run_together({{in}, 1}, {{out}, 1}, {}, context);
  }

  void run_together(const Colors& in, const Colors& out, std::span<const Colors> window,
                    OperatorContext context) override {
    if (!meter_.has_patches()) {
      for (int i = 0; i < in.count; ++i) convert(executor_, in.each[i], out.each[i]);
      return;
    }
    parts_.reserve(canvas_.size.area() * in.count);
    const auto others = static_cast<int>(window.size());
    float* const other_parts = neighbours_.make_room(executor_, others);
    scales_.make_room(executor_, others > 0);
    const Units* const units = units_.data();
    measure_units(executor_, in.each[in.count / 2], sums_.data(), units_.data());
    for (int part = 0; part < in.count; ++part)
      read_part(executor_, in, part, units, canvas_, canvas_.plane(parts_.data(), part).data);
    const Changes changes{canvas_, parts_.data(), in.count, units, judge_.is_applied()};
    const Measured* const measured =
        meter_.measure(executor_, parts_.data(), in.count, context.holes);
    const auto move_others = [&](int part) {
      for (int i = 0; i < others; ++i)
        read_part(executor_, window[i], part, units, canvas_, canvas_.plane(other_parts, i).data);
      const WarpTiles job =
          neighbours_.move_onto(executor_, canvas_.plane(parts_.data(), part).data, part == 0);
      meter_.compare(executor_, job, part);
      return job;
    };
    // What is new in each frame is the best sign of noise.
    std::optional<WarpTiles> job;
    if (others > 0) job = move_others(0);
    const Noise* const noise = judge_.weigh(executor_, measured, in.count, units, context);
    executor_.unless_zero(judge_.is_applied(), [&] {
      map_brightness(executor_, canvas_.plane(parts_.data()), brightness_.grid());
      for (int part = 0; part < in.count; ++part) {
        const Grid<float> levels = levels_.grid();
        map_levels(executor_, brightness_.grid(), noise + part, levels);
        if (job && part > 0) job = move_others(part);
        const Moved moved = job ? neighbours_.judge(executor_, *job, part == 0, levels,
                                                    measured + part, noise + part)
                                : Moved{};
        scales_.clean(executor_, canvas_.plane(parts_.data(), part), moved, levels, noise + part,
                      part == 0);
      }
    });
    add_changes(executor_, in, changes, out);
  }

 private:
  Executor& executor_;
  Canvas canvas_;
  Meter<Executor> meter_{canvas_};
  Judge<Executor> judge_;
  Neighbours<Executor> neighbours_{canvas_};
  Scales<Executor> scales_{canvas_};
  Buffer<Executor, Mean> sums_{2};
  Buffer<Executor, Units> units_{1};
  Buffer<Executor, float> parts_;
  GridBuffer<Executor, float> brightness_{canvas_.spots};
  GridBuffer<Executor, float> levels_{canvas_.spots};
};

template <class Executor>
Factory<Executor> factory() {
  return {make_operator<Executor, Denoise, DenoiseOperator<Executor>>};
}

}  // namespace fourcorner::filter::denoise
