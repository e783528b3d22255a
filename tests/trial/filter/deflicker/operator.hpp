#pragma once

#include "filter/factory.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter::deflicker {

struct Deflicker {
  static constexpr std::string_view type = "deflicker";
  int radius = 2;
  int survey = 0;
  double level = 0;

  bool operator==(const Deflicker&) const = default;
};

/// `sums` has the frame's own, and then those of its `others`.
template <class Executor>
void relight(Executor& executor, Channel in, Channel out, const double* sums, int others,
             double level, OperatorContext context) {
  const auto area = static_cast<double>(in.size.area());
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    double all = 0;
    for (int i = 0; i <= others; ++i) all += sums[i];
    const double gain = sums[0] > 0 ? (level > 0 ? level * area : all / (others + 1)) / sums[0] : 1;
    store(out, x, y, gain * load(in, x, y));
    if (x == 0 && y == 0) context.report(Verdict{}, sums[0] / area, gain);
  });
}

template <class Executor>
class DeflickerOperator : public Operator {
 public:
  DeflickerOperator(Executor& executor, const Deflicker& filter, const OperatorSetup& /*setup*/)
      : executor_(executor), level_(filter.level), sums_(2 * filter.radius + 1) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    const Window& window = context.window;
    sum(executor_, in, sums_.data());
    for (int i = 0; i < window.count; ++i) sum(executor_, window.frames[i], sums_.data() + 1 + i);
    relight(executor_, in, out, sums_.data(), window.count, level_, context);
  }

 private:
  Executor& executor_;
  double level_;
  Buffer<Executor, double> sums_;
};

template <class Executor>
Factory<Executor> factory() {
  return {make_operator<Executor, Deflicker, DeflickerOperator<Executor>>};
}

}  // namespace fourcorner::filter::deflicker
