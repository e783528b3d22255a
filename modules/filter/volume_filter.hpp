#pragma once

#include "filter/edge_bands.hpp"
#include "filter/lucy_iteration.hpp"
#include "filter/volume_gain.hpp"

namespace fourcorner::filter {

/// Fills all but the box, from the box.
template <class Executor>
void fill_margin(Executor& executor, richardson_lucy::Box box, Border border, Grid<float> values) {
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

template <class Executor>
void take_margin(Executor& executor, richardson_lucy::Box box, Grid<float> from, Grid<float> to) {
  executor.for_each(to.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (!box.has(x, y)) to(x, y) = from(x, y);
  });
}

/// `convolve`, `wiener` or `richardson_lucy` in three dimensions.
template <class Executor>
class VolumeFilter final : public VolumeBackend {
 public:
  VolumeFilter(Executor& executor, BlockPlan plan)
      : executor_(executor),
        plan_(std::move(plan)),
        convolver_(executor, plan_.padded, placed_psf()) {
    if (lucy_ == nullptr) return;
    scratch_ = Array(flat_);
    if (lucy_->accelerate) before_ = Array(flat_);
    if (plan_.size == plan_.padded) return;
    coverage_ = Array(flat_);
    richardson_lucy::mark_observed(executor_, box_, coverage_.grid());
    convolve(coverage_.grid(), coverage_.grid(), {Use::correlate});
  }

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
    const bool has_margin = plan_.size != plan_.padded;
    extend(observed_.grid());
    if (lucy_ != nullptr) return iterate(sums, goes_on);
    VolumeGain gain{Use::convolve};
    if (const auto* wiener = std::get_if<Wiener>(&plan_.filter)) {
      gain = {Use::invert, static_cast<float>(wiener->noise)};
      // As in wiener.hpp.
      for (int i = 0; has_margin && plan_.border != Border::zero && i < projection_rounds; ++i) {
        if (!goes_on(i / (projection_rounds + 1.0))) return false;
        convolve(observed_.grid(), result_.grid(),
                 {Use::project, static_cast<float>(projection_noise)});
        take_margin(executor_, box_, result_.grid(), observed_.grid());
      }
    }
    convolve(observed_.grid(), result_.grid(), gain);
    executor_.wait();
    return true;
  }

 private:
  using Array = GridBuffer<Executor, float>;
  using Use = VolumeGain::Use;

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

  void extend(Grid<float> values) {
    // A margin of zeros could never be corrected, since each step multiplies.
    const bool mirrors =
        plan_.border == Border::wrap || (lucy_ != nullptr && plan_.border == Border::zero);
    if (plan_.size != plan_.padded)
      fill_margin(executor_, box_, mirrors ? Border::reflect : plan_.border, values);
  }

  void convolve(Grid<float> in, Grid<float> out, VolumeGain gain) {
    gain.scale = 1 / static_cast<float>(voxels_in(plan_.padded));
    convolver_.apply(in.data, out.data, gain);
  }

  bool iterate(const SampleSums& sums, const std::function<bool(double)>& goes_on) {
    const auto levels = richardson_lucy::Levels<float>::of(sums, lucy_->background);
    executor_.copy(&levels.lift, &levels_.data()->lift, sizeof levels / sizeof(float));
    const richardson_lucy::Arrays<float> arrays{
        observed_.grid(), result_.grid(), scratch_.grid(), scratch_.grid(), coverage_.grid(),
        before_.grid(),   box_,           levels_.data()};
    const auto blur = [&](Grid<float> in, Grid<float> out, bool is_adjoint) {
      convolve(in, out, {is_adjoint ? Use::correlate : Use::convolve});
    };
    richardson_lucy::start(executor_, *lucy_, arrays, blur);
    // The margin is so narrow that its start has seen the opposite face.
    extend(result_.grid());
    const bool finished =
        richardson_lucy::iterate(executor_, *lucy_, arrays, blur, [&](double share) {
          // Queued work cannot be stopped, but waiting leaves the device idle for a moment.
          if (++queued_ % 8 == 0) executor_.wait();
          return goes_on(share);
        });
    executor_.wait();
    return finished;
  }

  Executor& executor_;
  BlockPlan plan_;
  const RichardsonLucy* lucy_ = std::get_if<RichardsonLucy>(&plan_.filter);
  Extent flat_{plan_.padded[2], plan_.padded[1] * plan_.padded[0]};
  richardson_lucy::Box box_{{plan_.size[2], plan_.size[1]},
                            plan_.size[0],
                            plan_.padded[1],
                            static_cast<float>(plan_.flatness)};
  Array observed_{flat_};
  Array result_{flat_};
  Array scratch_;
  Array coverage_;
  Array before_;
  Buffer<Executor, richardson_lucy::Levels<float>> levels_{1};
  typename Executor::VolumeConvolver convolver_;
  unsigned queued_ = 0;
};

}  // namespace fourcorner::filter
