#pragma once

// Lighting multiplies the scene, so in the logarithm it adds, and a high-pass takes it away.

#include "filter/hole_fill.hpp"
#include "filter/linear.hpp"
#include "filter/margins.hpp"

namespace fourcorner::filter::flatten {

/// Added before the logarithm, to keep black finite: one level of 255, above any negative values.
FOURCORNER_HD double pedestal(const Summary& summary) {
  const double lift = algo::greater(-summary.low, 0.0);
  return summary.high + lift > 0 ? lift + (summary.high + lift) / 255 : lift + 1;
}

/// Counts of pixels.
struct BorderCounts {
  int border = 0;
  int dark_within = 0;

  FOURCORNER_HD BorderCounts operator+(const BorderCounts& b) const {
    return {border + b.border, dark_within + b.dark_within};
  }
};

/// What every pixel needs of the whole picture.
template <class Real>
struct Levels {
  Real pedestal;
  Real black;
  Real mean_lighting;
};

struct BorderScratch {
  BorderCounts counts;
  int is_border;  ///< Not 0 if the marked pixels are a border.
  int unlit;      ///< How many pixels say nothing of the lighting.
};

FOURCORNER_HD MarginRule black_rule(const Summary& summary, double area) {
  return {INFINITY, algo::mix(algo::lesser(summary.low, 0.0), summary.sum / area, 0.3)};
}

/// Marks the holes, and the black that reaches in from the edges, such as a scanner's lid or the
/// corners round a microscope's field. Between stars or cells, black is the picture, and stays.
template <class Executor, class Real>
void mark_unlit(Executor& executor, Channel in, Holes holes, const Summary* summary,
                const Levels<Real>* levels, Runs* runs, BorderScratch* scratch,
                Grid<std::uint8_t> marks) {
  const auto area = static_cast<double>(in.size.area());
  const MarginView margins = find_margins(
      executor, in, [=] FOURCORNER_DEVICE() { return black_rule(*summary, area); }, 1, runs);
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        // A few pixels more, for the blurred rim.
        constexpr int rim = 2;
        const Runs row = margins.rows[y];
        const Runs column = margins.columns[x];
        const auto covers = [](int run, int distance) { return run > 0 && distance < run + rim; };
        marks(x, y) = covers(row.first, x) || covers(row.last, in.size.width - 1 - x) ||
                      covers(column.first, y) || covers(column.last, in.size.height - 1 - y);
        // Black that only one direction reaches lies between things.
        const bool is_outer = margins.in_row(x, y) && margins.in_column(x, y);
        return BorderCounts{marks(x, y), !is_outer && load<Real>(in, x, y) <= levels->black};
      },
      &scratch->counts);
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const double picture = area - scratch->counts.border;
    scratch->is_border = picture > 0.1 * area && scratch->counts.dark_within < 0.35 * picture;
  });
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        return int{marks(x, y) = holes.at(x, y) || (scratch->is_border != 0 && marks(x, y) != 0)};
      },
      &scratch->unlit);
}

template <class Executor, class Real>
void average_lit(Executor& executor, Grid<Real> lighting, Holes unlit, Mean* mean,
                 Levels<Real>* levels) {
  executor.reduce(
      lighting.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        return unlit.at(x, y) ? PartMean<Real>{} : PartMean<Real>{lighting(x, y), 1};
      },
      mean, [=] FOURCORNER_DEVICE() { levels->mean_lighting = static_cast<Real>(mean->value()); });
}

template <class Executor, class Real>
void take_logarithm(Executor& executor, Grid<Real> image, const Summary* summary,
                    Levels<Real>* levels) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    levels->pedestal = static_cast<Real>(pedestal(*summary));
    levels->black =
        static_cast<Real>(black_rule(*summary, static_cast<double>(image.size.area())).highest);
  });
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    image(x, y) = std::log(image(x, y) + levels->pedestal);
  });
}

/// Ink is so dark in the logarithm that it would pass for shade, and get a halo.
template <class Executor, class Real>
void lift_ink(Executor& executor, Grid<Real> logarithm, Grid<Real> lighting) {
  executor.for_each(logarithm.size, [=] FOURCORNER_DEVICE(int x, int y) {
    logarithm(x, y) = algo::greater(logarithm(x, y), lighting(x, y) - static_cast<Real>(0.25));
  });
}

template <class Executor, class Real>
void relight(Executor& executor, Grid<Real> logarithm, Grid<Real> lighting,
             const Levels<Real>* levels) {
  executor.for_each(logarithm.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Real even = logarithm(x, y) - lighting(x, y) + levels->mean_lighting;
    logarithm(x, y) = std::exp(even) - levels->pedestal;
  });
}

template <class Executor, class Real>
class FlattenOperator final : public Operator {
 public:
  // Zeros outside would read as darkness there, and brighten the edges.
  FlattenOperator(Executor& executor, const Flatten& filter, const OperatorSetup& setup)
      : executor_(executor),
        blur_(executor, plan_linear({Blur{filter.sigma}}, setup.size,
                                    setup.border == Border::zero ? Border::reflect : setup.border)),
        image_(setup.size),
        lighting_(setup.size),
        lifted_(setup.size),
        unlit_(setup.size),
        runs_(std::size_t{1} * setup.size.width + setup.size.height) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    summarise(executor_, in, summary_.data());
    convert(executor_, in, image_.channel());
    take_logarithm(executor_, image_.grid(), summary_.data(), levels_.data());
    const Holes unlit{unlit_.grid()};
    mark_unlit(executor_, in, context.holes, summary_.data(), levels_.data(), runs_.data(),
               border_.data(), unlit.marks);
    fill_.fill(executor_, image_.channel(), unlit, &border_.data()->unlit, lifted_.channel());
    blur_.run(lifted_.channel(), lighting_.channel(), context);
    lift_ink(executor_, lifted_.grid(), lighting_.grid());
    blur_.run(lifted_.channel(), lighting_.channel(), context);
    average_lit(executor_, lighting_.grid(), unlit, mean_lighting_.data(), levels_.data());
    relight(executor_, image_.grid(), lighting_.grid(), levels_.data());
    convert(executor_, image_.channel(), out);
  }

 private:
  Executor& executor_;
  LinearOperator<Executor, Real> blur_;
  GridBuffer<Executor, Real> image_;
  GridBuffer<Executor, Real> lighting_;
  GridBuffer<Executor, Real> lifted_;
  GridBuffer<Executor, std::uint8_t> unlit_;
  Buffer<Executor, Runs> runs_;
  HoleFill<Executor> fill_;
  Buffer<Executor, BorderScratch> border_{1};
  Buffer<Executor, Summary> summary_{1};
  Buffer<Executor, Mean> mean_lighting_{1};
  Buffer<Executor, Levels<Real>> levels_{1};
};

template <class Executor>
Factory<Executor> factory() {
  return {make_operator<Executor, Flatten, FlattenOperator<Executor, float>,
                        FlattenOperator<Executor, double>>};
}

}  // namespace fourcorner::filter::flatten
