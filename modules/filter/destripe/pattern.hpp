#pragma once

// A sensor's fixed pattern, which was measured in the mean of a recording. A frame only loses it.

#include "filter/destripe/picture.hpp"
#include "filter/known.hpp"

namespace fourcorner::filter::destripe {

/// What a column or a row adds to a value: `offset + gain * value`.
struct LineError {
  float offset;
  float gain;
};

/// `errors` has the columns, and then the rows.
template <class Executor, class Sample>
void remove_pattern(Executor& executor, Plane<Sample> in, const LineError* errors, Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const LineError column = errors[x];
    const LineError row = errors[in.size.width + y];
    const float error =
        column.offset + row.offset + (column.gain + row.gain) * static_cast<float>(in(x, y));
    store(out, x, y, static_cast<RealFor<Sample>>(in(x, y)) - (is_blank(in, x, y) ? 0 : error));
  });
}

template <class Executor>
class PatternOperator final : public Operator {
 public:
  /// `pattern` has a row of LineError for each channel.
  PatternOperator(Executor& executor, const cv::Mat& pattern)
      : executor_(executor),
        lines_(pattern.cols),
        errors_(executor.upload(
            std::vector(pattern.ptr<LineError>(), pattern.ptr<LineError>() + pattern.total()))) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    const LineError* const own = errors_.data() + context.channel * lines_;
    in.visit([&](auto plane) { remove_pattern(executor_, plane, own, out); });
  }

 private:
  Executor& executor_;
  std::ptrdiff_t lines_;
  Buffer<Executor, LineError> errors_;
};

}  // namespace fourcorner::filter::destripe
