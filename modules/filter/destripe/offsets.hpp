#pragma once

// Offsets of whole lines, at a stated angle. The median of the differences between two neighbouring
// lines measures their step, and edges that do not run the full length leave it alone. The offsets
// are the least-squares fit to those steps, each trusted by how well its differences agree.

#include "filter/destripe/integrate.hpp"
#include "filter/destripe/lines.hpp"
#include "filter/destripe/picture.hpp"
#include "filter/known.hpp"

namespace fourcorner::filter::destripe {

struct Geometry {
  bool transposed;
  int lines;
  const StripeRow* rows;
  const int* family_rows;
  const RowRange* crossed;
};

/// Sums over all steps, weighted by their numbers of samples.
struct Typical {
  double count = 0;
  double step_squared = 0;
  double spread = 0;

  FOURCORNER_HD Typical operator+(const Typical& other) const {
    return {count + other.count, step_squared + other.step_squared, spread + other.spread};
  }
};

/// Each row of `differences` is one line's differences to the next line, filled up with NaN.
template <class Executor, class Sample>
void gather(Executor& executor, Plane<Sample> in, Holes holes, Geometry geometry,
            Grid<float> differences) {
  executor.for_each(differences.size, [=] FOURCORNER_DEVICE(int sample, int line) {
    const RowRange crossed = geometry.crossed[line];
    differences(sample, line) = NAN;
    if (sample >= crossed.count) return;
    const int along = geometry.family_rows[crossed.first + sample];
    const int across = line % geometry.lines - geometry.rows[along].shift;
    const int down = geometry.transposed ? 1 : 0;
    const int x = geometry.transposed ? along : across;
    const int y = geometry.transposed ? across : along;
    if (holes.at(x, y) || holes.at(x + 1 - down, y + down)) return;
    differences(sample, line) = static_cast<float>(in(x + 1 - down, y + down) - in(x, y));
  });
}

/// A step's weight is the stripes' variance over its own.
template <class Executor>
void weigh(Executor& executor, Grid<Quartiles> steps, double strength, Typical* typical,
           Grid<Link> links) {
  executor.reduce(
      steps.size,
      [=] FOURCORNER_DEVICE(int line, int family) {
        const Quartiles step = steps(line, family);
        const double count = step.count;
        return Typical{count, count * step.median * step.median, count * (step.upper - step.lower)};
      },
      typical);
  executor.for_each(steps.size, [=] FOURCORNER_DEVICE(int line, int family) {
    const Quartiles step = steps(line, family);
    links(line, family) = {step.median, 0};
    if (step.count == 0 || typical->step_squared == 0) return;
    const double stripe_variance = typical->step_squared / typical->count / 2;
    const double spread = algo::square<double>(step.upper - step.lower) +
                          algo::square(typical->spread / typical->count / 2);
    // Neighbouring samples are alike, so however long a line is, it counts as 200 at most.
    const double variance = spread * (1.0 / step.count + 1.0 / 200) + stripe_variance / 1000;
    links(line, family).weight =
        static_cast<float>(strength * strength * stripe_variance / variance);
  });
}

template <class Executor, class In, class Out>
void subtract(Executor& executor, Plane<In> in, Geometry geometry, Grid<float> offsets,
              bool spares_blanks, Plane<Out> out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const StripeRow row = geometry.rows[geometry.transposed ? x : y];
    const float offset = offsets((geometry.transposed ? y : x) + row.shift, row.family);
    algo::put_rounded(out, x, y, in(x, y) - (spares_blanks && is_blank(in, x, y) ? 0 : offset));
  });
}

template <class Executor>
void log_offsets(Executor& executor, Grid<float> offsets, Destripe filter, Mean* squares,
                 OperatorContext context) {
  const double angle = *filter.angle - 180 * std::floor(*filter.angle / 180);
  const double strength = filter.strength;
  executor.reduce(
      offsets.size,
      [=] FOURCORNER_DEVICE(int line, int family) {
        return Mean{algo::square<double>(offsets(line, family)), 1};
      },
      squares,
      [=] FOURCORNER_DEVICE() {
        context.report(Verdict{}, static_cast<int>(StripeModel::offset), angle,
                       std::sqrt(squares->value()), 0, strength);
      });
}

template <class Executor>
class OffsetOperator final : public Operator {
 public:
  OffsetOperator(Executor& executor, const Destripe& filter, Extent size, const Known* known)
      : executor_(executor),
        filter_(filter),
        spares_blanks_(known != nullptr),
        lines_(plan_stripe_lines(size, *filter.angle)) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    const Geometry geometry{lines_.transposed, lines_.lines.width, rows_.data(),
                            family_rows_.data(), crossed_.data()};
    in.visit([&](auto plane) {
      gather(executor_, plane, context.holes, geometry, differences_.grid());
    });
    executor_.row_quartiles(differences_.grid(), steps_.grid().data);
    weigh(executor_, steps_.grid(), filter_.strength, typical_.data(), links_.grid());
    integrate(executor_, links_.grid(), 60, strength_.data(), offsets_.grid());
    keep_fine(executor_, offsets_.grid(), 10, strength_.data(), fine_offsets_.grid());
    if (context.log != nullptr)
      log_offsets(executor_, fine_offsets_.grid(), filter_, squares_.data(), context);
    in.visit([&](auto from) {
      out.visit([&](auto to) {
        subtract(executor_, from, geometry, fine_offsets_.grid(), spares_blanks_, to);
      });
    });
  }

 private:
  Executor& executor_;
  Destripe filter_;
  bool spares_blanks_;
  Buffer<Executor, float> strength_ =
      executor_.upload(std::vector{static_cast<float>(filter_.strength)});
  StripeLines lines_;
  Buffer<Executor, StripeRow> rows_ = executor_.upload(lines_.rows);
  Buffer<Executor, int> family_rows_ = executor_.upload(lines_.family_rows);
  Buffer<Executor, RowRange> crossed_ = executor_.upload(lines_.crossed);
  GridBuffer<Executor, float> differences_{{lines_.samples, static_cast<int>(lines_.lines.area())}};
  GridBuffer<Executor, Quartiles> steps_{lines_.lines};
  GridBuffer<Executor, Link> links_{lines_.lines};
  GridBuffer<Executor, float> offsets_{lines_.lines};
  GridBuffer<Executor, float> fine_offsets_{lines_.lines};
  Buffer<Executor, Typical> typical_{1};
  Buffer<Executor, Mean> squares_{1};
};

}  // namespace fourcorner::filter::destripe
