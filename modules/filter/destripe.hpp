#pragma once

// Stripes are offsets of whole lines. The median of the differences between two neighbouring lines
// measures their step, and edges that do not run the full length leave it alone. The offsets are
// the least-squares fit to those steps, each trusted by how well its differences agree.

#include "filter/pixel_ops.hpp"
#include "filter/stripe_lines.hpp"

namespace fourcorner::filter {
namespace destripe {

struct Geometry {
  bool transposed;
  int across;
  int lines;
  const StripeRow* rows;
  Grid<const int> family_rows;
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

/// Each row of `differences` is one line's differences to the next line; NaN outside the image.
template <class Executor, class Sample>
void gather(Executor& executor, Plane<Sample> in, Geometry geometry, Grid<float> differences) {
  executor.for_each(differences.size, [=] FOURCORNER_DEVICE(int sample, int line) {
    const int row = geometry.family_rows(sample, line / geometry.lines);
    const int x = row < 0 ? -1 : line % geometry.lines - geometry.rows[row].shift;
    if (x < 0 || x + 1 >= geometry.across) {
      differences(sample, line) = NAN;
    } else if (geometry.transposed) {
      differences(sample, line) = static_cast<float>(in(row, x + 1) - in(row, x));
    } else {
      differences(sample, line) = static_cast<float>(in(x + 1, row) - in(x, row));
    }
  });
}

/// A step's weight is the stripes' variance over its own.
template <class Executor>
void weigh(Executor& executor, Grid<Quartiles> steps, double strength, Typical* typical,
           Grid<float> weights) {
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
    weights(line, family) = 0;
    if (step.count == 0 || typical->step_squared == 0) return;
    const double stripe_variance = typical->step_squared / typical->count / 2;
    const double spread = algo::square<double>(step.upper - step.lower) +
                          algo::square(typical->spread / typical->count / 2);
    // Neighbouring samples are alike, so however long a line is, it counts as 200 at most.
    const double variance = spread * (1.0 / step.count + 1.0 / 200) + stripe_variance / 1000;
    weights(line, family) = static_cast<float>(strength * strength * stripe_variance / variance);
  });
}

/// Minimises the sum of weight (next offset - offset - step)^2 + offset^2. Each line runs the
/// tridiagonal elimination towards itself from both sides, as far as matters, so all run at once.
template <class Executor>
void solve(Executor& executor, Grid<Quartiles> steps, Grid<float> weights, int reach,
           Grid<float> offsets) {
  executor.for_each(offsets.size, [=] FOURCORNER_DEVICE(int line, int family) {
    float total_weight = 1;
    float total = 0;
    for (int side = -1; side <= 1; side += 2) {
      // What the lines so far say of the next one's offset, and how firmly.
      float weight = 0;
      float belief = 0;
      for (int distance = reach; distance > 0; --distance) {
        const int index = side < 0 ? line - distance : line + distance - 1;
        if (index < 0 || index >= offsets.size.width) continue;
        const float own = weight + 1;
        belief = belief * weight / own - static_cast<float>(side) * steps(index, family).median;
        weight = own * weights(index, family) / (own + weights(index, family));
      }
      total_weight += weight;
      total += weight * belief;
    }
    offsets(line, family) = total / total_weight;
  });
}

/// Slow changes across the lines are the picture's own, so they are taken out of the offsets.
template <class Executor>
void keep_fine(Executor& executor, Grid<float> offsets, float sigma, Grid<float> fine) {
  executor.for_each(offsets.size, [=] FOURCORNER_DEVICE(int line, int family) {
    const int reach = static_cast<int>(3 * sigma);
    float total_weight = 0;
    float total = 0;
    for (int other = algo::greater(line - reach, 0);
         other <= line + reach && other < offsets.size.width; ++other) {
      const float weight = std::exp(-0.5F * algo::square(static_cast<float>(other - line) / sigma));
      total_weight += weight;
      total += weight * offsets(other, family);
    }
    fine(line, family) = offsets(line, family) - total / total_weight;
  });
}

template <class Executor, class In, class Out>
void subtract(Executor& executor, Plane<In> in, Geometry geometry, Grid<float> offsets,
              Plane<Out> out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const StripeRow row = geometry.rows[geometry.transposed ? x : y];
    out(x, y) = algo::to_sample<Out>(
        in(x, y) - offsets((geometry.transposed ? y : x) + row.shift, row.family));
  });
}

}  // namespace destripe

template <class Executor>
class DestripeOperator final : public Operator {
 public:
  DestripeOperator(Executor& executor, const Destripe& filter, Extent size)
      : executor_(executor),
        strength_(filter.strength),
        lines_(plan_stripe_lines(size, filter.angle)) {}

  void run(Channel in, Channel out, OperatorContext /*context*/) override {
    const destripe::Geometry geometry{lines_.transposed,
                                      lines_.transposed ? in.size.height : in.size.width,
                                      lines_.lines.width,
                                      rows_.data(),
                                      {family_rows_.data(), {lines_.samples, lines_.lines.height}}};
    const auto widest_stripe = static_cast<float>(10 * strength_);
    in.visit(
        [&](auto plane) { destripe::gather(executor_, plane, geometry, differences_.grid()); });
    executor_.row_quartiles(differences_.grid(), steps_.grid().data);
    destripe::weigh(executor_, steps_.grid(), strength_, typical_.data(), weights_.grid());
    destripe::solve(executor_, steps_.grid(), weights_.grid(), static_cast<int>(6 * widest_stripe),
                    offsets_.grid());
    destripe::keep_fine(executor_, offsets_.grid(), widest_stripe, fine_offsets_.grid());
    in.visit([&](auto from) {
      out.visit([&](auto to) {
        destripe::subtract(executor_, from, geometry, fine_offsets_.grid(), to);
      });
    });
  }

 private:
  Executor& executor_;
  double strength_;
  StripeLines lines_;
  Buffer<Executor, StripeRow> rows_ = executor_.upload(lines_.rows);
  Buffer<Executor, int> family_rows_ = executor_.upload(lines_.family_rows);
  GridBuffer<Executor, float> differences_{{lines_.samples, static_cast<int>(lines_.lines.area())}};
  GridBuffer<Executor, Quartiles> steps_{lines_.lines};
  GridBuffer<Executor, float> weights_{lines_.lines};
  GridBuffer<Executor, float> offsets_{lines_.lines};
  GridBuffer<Executor, float> fine_offsets_{lines_.lines};
  Buffer<Executor, destripe::Typical> typical_{1};
};

}  // namespace fourcorner::filter
