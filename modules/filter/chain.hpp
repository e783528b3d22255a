#pragma once

#include <algorithm>
#include <array>

#include "filter/known.hpp"
#include "filter/linear.hpp"

namespace fourcorner::filter {

/// All of `options.filters`, planned for one frame size. Nothing is rounded between operators.
template <class Executor>
class Chain {
 public:
  Chain(Executor& executor, const Options& options, Extent size)
      : executor_(executor), size_(size), is_double_(options.precision == Precision::float64) {
    const std::vector<Filter>& filters = options.filters;
    for (auto next = filters.begin(); next != filters.end();) {
      const auto end = std::max(std::find_if_not(next, filters.end(), is_linear), next + 1);
      if (other_frames(*next).has_window()) windowed_ = steps_.size();
      const auto known = next->known;
      const bool is_idle = known && !known->applies_to();
      steps_.push_back(
          {is_idle ? nullptr : make({{next, end}, size, options.border, options.precision}),
           index_of(*next), known});
      next = end;
    }
    for (std::size_t i = 0; i < between_.size() && i + 1 < steps_.size(); ++i) room_in(between_[i]);
  }

  /// Takes `count` interleaved channels of a frame of the window through the filters before the one
  /// that asked for it. All of the window comes before the frame's own `run`.
  void take_neighbour(std::size_t index, Channel in, int count, OperatorContext context) {
    context.log = nullptr;
    measure(windowed_, in, count, context);
    for (int color = 0; color < count; ++color) {
      window_[color].resize(index + 1);
      window_[color][index] = room_in(window_storage_[{index, color}]);
      run_steps(windowed_, in.next(color), window_[color][index], context.next(color));
    }
  }

  /// `in` and `out` are the first of `count` interleaved channels.
  void run(Channel in, Channel out, int count, OperatorContext context) {
    measure(steps_.size(), in, count, context);
    if (steps_.size() == 1 && context.window.count == 0 && !steps_.front().known) {
      context.filter = steps_.front().filter;
      return steps_.front().work->run_colors(in, out, count, context);
    }
    for (int color = 0; color < count; ++color) {
      context.window.frames = window_[color].data();
      run_steps(steps_.size(), in.next(color), out.next(color), context.next(color));
    }
  }

 private:
  struct Step {
    std::unique_ptr<Operator> work;
    int filter;
    std::shared_ptr<const Known> known;
  };

  std::unique_ptr<Operator> make(const OperatorSetup& setup) {
    for (const Filter& filter : setup.filters) {
      const auto own = factory_of<Executor>(filter).make;
      if (auto made = own != nullptr ? own(executor_, setup) : nullptr) return made;
    }
    const LinearPlan plan =
        plan_linear({setup.filters.begin(), setup.filters.end()}, size_, setup.border);
    if (is_double_) return std::make_unique<LinearOperator<Executor, double>>(executor_, plan);
    return std::make_unique<LinearOperator<Executor, float>>(executor_, plan);
  }

  Channel room_in(Buffer<Executor, std::byte>& storage) const {
    storage.reserve(size_.area() * (is_double_ ? sizeof(double) : sizeof(float)));
    return is_double_ ? Channel::of(Grid<double>{reinterpret_cast<double*>(storage.data()), size_})
                      : Channel::of(Grid<float>{reinterpret_cast<float*>(storage.data()), size_});
  }

  void measure(std::size_t steps, Channel in, int count, OperatorContext context) {
    for (std::size_t i = 0; i < steps; ++i) {
      context.filter = steps_[i].filter;
      if (!steps_[i].known) steps_[i].work->measure(in, count, context);
    }
  }

  void run_steps(std::size_t steps, Channel in, Channel out, OperatorContext context) {
    if (steps == 0) convert(executor_, in, out);
    for (std::size_t i = 0; i < steps; ++i) {
      const Channel result = i + 1 == steps ? out : room_in(between_[i % 2]);
      const Step& step = steps_[i];
      OperatorContext own = context;
      own.filter = step.filter;
      if (step.known) own.log = nullptr;
      for (std::size_t later = i + 1; later < steps && own.claimed.kind == nullptr; ++later) {
        if (steps_[later].work) own.claimed = steps_[later].work->claim();
      }
      if (step.known && !step.known->applies_to(context.channel)) {
        convert(executor_, in, result);
      } else {
        step.work->run(in, result, own);
      }
      in = result;
    }
  }

  Executor& executor_;
  Extent size_;
  bool is_double_;
  std::vector<Step> steps_;
  std::size_t windowed_ = 0;
  std::array<Buffer<Executor, std::byte>, 2> between_;
  std::array<std::vector<Channel>, 3> window_;  ///< There is one for each colour.
  std::map<std::pair<std::size_t, int>, Buffer<Executor, std::byte>> window_storage_;
};

}  // namespace fourcorner::filter
