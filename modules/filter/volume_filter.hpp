#pragma once

#include "filter/factory.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

/// Fills all but the box, from the box.
template <class Executor>
void fill_margin(Executor& executor, Box box, Border border, Grid<float> values) {
  const int rows = box.padded_rows;
  executor.for_each(values.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (box.has(x, y)) return;
    const int column = algo::padded_source(x, box.plane.width, values.size.width, border);
    const int row = algo::padded_source(y % rows, box.plane.height, rows, border);
    const int plane = algo::padded_source(y / rows, box.planes, values.size.height / rows, border);
    const bool blank = column == algo::outside || row == algo::outside || plane == algo::outside;
    values(x, y) = blank ? 0 : values(column, plane * rows + row);
  });
}

/// Any filter that has a PSF, in three dimensions.
template <class Executor>
class VolumeFilter final : public VolumeBackend {
 public:
  VolumeFilter(Executor& executor, BlockPlan plan)
      : executor_(executor),
        plan_(std::move(plan)),
        convolver_(executor, plan_.padded, placed_psf()),
        work_(factory_of<Executor>(plan_.filter).make_for_volume(executor, block())) {}

  // The planes of the padded block lie one below the other in these.
  Grid<float> observed() const { return observed_.grid(); }
  Grid<float> result() const { return result_.grid(); }
  const BlockPlan& plan() const { return plan_; }

  void put(int plane, const cv::Mat1f& rows) override {
    executor_.copy(rows[0], observed_.grid().row(plane * box_.padded_rows), rows.total());
  }

  void get(int plane, int top, cv::Mat1f& rows) override {
    executor_.copy(result_.grid().row(plane * box_.padded_rows + top), rows[0], rows.total());
  }

  bool run(const SampleSums& sums, const std::function<bool(double)>& goes_on) override {
    const bool finished = work_(sums, goes_on);
    executor_.wait();
    return finished;
  }

 private:
  using Array = GridBuffer<Executor, float>;

  /// With its centre at 0. One that is larger than the array wraps round and adds up.
  float* placed_psf() {
    const cv::Mat1f& psf = plan_.psf;
    const Lengths& padded = plan_.padded;
    const auto place = [&](int axis, int i) {
      return algo::modulo(i - psf.size[axis] / 2, padded[axis]);
    };
    fill(executor_, observed_.grid(), 0.F);
    for (int first = 0; first < std::min(psf.size[0], padded[0]); ++first) {
      cv::Mat1f plane(padded[1], padded[2], 0.F);
      for (int z = first; z < psf.size[0]; z += padded[0]) {
        for (int y = 0; y < psf.size[1]; ++y) {
          for (int x = 0; x < psf.size[2]; ++x) plane(place(1, y), place(2, x)) += psf(z, y, x);
        }
      }
      put(place(0, first), plane);
    }
    return observed_.grid().data;
  }

  VolumeBlock block() {
    const auto convolve = [this](Grid<float> in, Grid<float> out, VolumeGain gain) {
      gain.scale = 1 / static_cast<float>(voxels_in(plan_.padded));
      convolver_.apply(in.data, out.data, gain);
    };
    // A block that wraps has a margin only where it is a part of the volume.
    const auto extend = [this](Grid<float> values, Border border) {
      if (plan_.size != plan_.padded)
        fill_margin(executor_, box_, border == Border::wrap ? Border::reflect : border, values);
    };
    return {plan_, box_, observed_.grid(), result_.grid(), convolve, extend};
  }

  Executor& executor_;
  BlockPlan plan_;
  Extent flat_{plan_.padded[2], plan_.padded[1] * plan_.padded[0]};
  Box box_{{plan_.size[2], plan_.size[1]},
           plan_.size[0],
           plan_.padded[1],
           static_cast<float>(plan_.flatness)};
  Array observed_{flat_};
  Array result_{flat_};
  typename Executor::VolumeConvolver convolver_;
  VolumeOperator work_;
};

}  // namespace fourcorner::filter
