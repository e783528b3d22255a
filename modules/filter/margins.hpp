#pragma once

// What lies round a picture: a letterbox, a scanner's black border, the corners of a round field.

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

/// A margin is a run of pixels from an edge that are all near the first, and none above `highest`.
struct MarginRule {
  double tolerance;
  double highest;
};

/// The lengths of the runs from both ends of a row or a column.
struct Runs {
  int first;
  int last;
};

struct MarginView {
  const Runs* rows;
  const Runs* columns;
  Extent size;

  FOURCORNER_HD bool in_row(int x, int y) const {
    return x < rows[y].first || x >= size.width - rows[y].last;
  }
  FOURCORNER_HD bool in_column(int x, int y) const {
    return y < columns[x].first || y >= size.height - columns[x].last;
  }
};

/// Counts the pixels of a line that keep to the rule, from `at(0)` on.
template <class Real, class At>
FOURCORNER_HD int run_length(const MarginRule& rule, int length, At at) {
  const auto tolerance = static_cast<Real>(rule.tolerance);
  const auto highest = static_cast<Real>(rule.highest);
  const Real first = at(0);
  // Several at a time, so that their loads overlap.
  constexpr int batch = 8;
  int run = 0;
  for (int taken = batch; taken == batch && run < length; run += taken) {
    taken = batch;
    FOURCORNER_UNROLL
    for (int i = batch - 1; i >= 0; --i) {
      const Real value = at(algo::lesser(run + i, length - 1));
      if (std::abs(value - first) > tolerance || value > highest) taken = i;
    }
  }
  return run;
}

/// `runs` holds the rows, and then the columns. Runs below `shortest` count as none.
/// `make_rule` is called in the executor.
template <class Executor, class MakeRule>
MarginView find_margins(Executor& executor, Channel in, MakeRule make_rule, int shortest,
                        Runs* runs) {
  const Extent size = in.size;
  executor.for_each({2 * (size.height + size.width), 1},
                    [=] FOURCORNER_DEVICE(int index, int /*y*/) {
                      const int lines = size.height + size.width;
                      const bool from_end = index >= lines;
                      const int line = index % lines;
                      const bool is_row = line < size.height;
                      const int length = is_row ? size.width : size.height;
                      const MarginRule rule = make_rule();
                      const int run = in_own_precision(in, [&](auto real) {
                        return run_length<decltype(real)>(rule, length, [&](int i) {
                          const int along = from_end ? length - 1 - i : i;
                          return is_row ? load<decltype(real)>(in, along, line)
                                        : load<decltype(real)>(in, line - size.height, along);
                        });
                      });
                      (from_end ? runs[line].last : runs[line].first) = run < shortest ? 0 : run;
                    });
  return {runs, runs + size.height, size};
}

}  // namespace fourcorner::filter
