#pragma once

#include <array>
#include <memory>
#include <vector>

#include "filter/deperiodic/operator.hpp"
#include "filter/descreen/operator.hpp"
#include "filter/destripe/offsets.hpp"
#include "filter/destripe/operator.hpp"
#include "filter/flatten.hpp"
#include "filter/linear.hpp"
#include "filter/richardson_lucy.hpp"
#include "filter/wiener.hpp"

namespace fourcorner::filter {

/// All of `options.filters`, planned for one frame size. Nothing is rounded between operators.
template <class Executor, class Real>
class Chain final : public Operator {
 public:
  Chain(Executor& executor, const Options& options, Extent size) {
    const std::vector<Filter> filters = in_working_order(options.filters);
    for (auto next = filters.begin(); next != filters.end();) {
      const auto linear_end = std::find_if_not(next, filters.end(), is_linear);
      if (linear_end == next) {
        operators_.push_back(nonlinear_operator(executor, *next++, size, options.border));
      } else {
        operators_.push_back(
            linear_operator(executor, plan_linear({next, linear_end}, size, options.border)));
        next = linear_end;
      }
    }
    for (std::size_t i = 0; i < between_.size() && i + 1 < operators_.size(); ++i) {
      between_[i] = GridBuffer<Executor, Real>(size);
    }
  }

  void measure(Channel in, int count, OperatorContext context) override {
    for (const auto& each : operators_) each->measure(in, count, context);
  }

  void run(Channel in, Channel out, OperatorContext context) override {
    for (std::size_t i = 0; i < operators_.size(); ++i) {
      const Channel result = i + 1 == operators_.size() ? out : between_[i % 2].channel();
      operators_[i]->run(in, result, context);
      in = result;
    }
  }

  void run_colors(Channel in, Channel out, int count, OperatorContext context) override {
    if (operators_.size() == 1) return operators_.front()->run_colors(in, out, count, context);
    Operator::run_colors(in, out, count, context);
  }

 private:
  /// Straight before `descreen`, `deperiodic` would notch the text to be rid of a screen.
  static std::vector<Filter> in_working_order(std::vector<Filter> filters) {
    for (std::size_t i = 0; i + 1 < filters.size(); ++i) {
      if (std::holds_alternative<Deperiodic>(filters[i]) &&
          std::holds_alternative<Descreen>(filters[i + 1]))
        std::swap(filters[i], filters[i + 1]);
    }
    return filters;
  }

  static std::unique_ptr<Operator> linear_operator(Executor& executor, const LinearPlan& plan) {
    if (plan.estimates_margin)
      return std::make_unique<WienerOperator<Executor, Real>>(executor, plan);
    return std::make_unique<LinearOperator<Executor, Real>>(executor, plan);
  }

  static std::unique_ptr<Operator> nonlinear_operator(Executor& executor, const Filter& filter,
                                                      Extent size, Border border) {
    if (const auto* each = std::get_if<RichardsonLucy>(&filter)) {
      return std::make_unique<RichardsonLucyOperator<Executor, Real>>(executor, *each, size,
                                                                      border);
    }
    if (const auto* each = std::get_if<Flatten>(&filter)) {
      return std::make_unique<FlattenOperator<Executor, Real>>(executor, *each, size, border);
    }
    if (const auto* each = std::get_if<Destripe>(&filter)) {
      if (each->model == StripeModel::offset && !each->find_angle)
        return std::make_unique<destripe::OffsetOperator<Executor>>(executor, *each, size);
      return std::make_unique<destripe::DestripeOperator<Executor>>(executor, *each, size);
    }
    if (const auto* each = std::get_if<Descreen>(&filter))
      return std::make_unique<descreen::DescreenOperator<Executor>>(executor, *each, size);
    return std::make_unique<deperiodic::DeperiodicOperator<Executor>>(
        executor, std::get<Deperiodic>(filter), size);
  }

  std::vector<std::unique_ptr<Operator>> operators_;
  std::array<GridBuffer<Executor, Real>, 2> between_;
};

}  // namespace fourcorner::filter
