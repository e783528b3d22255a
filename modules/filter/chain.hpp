#pragma once

#include <array>
#include <memory>
#include <vector>

#include "filter/deperiodic/stage.hpp"
#include "filter/destripe_stage.hpp"
#include "filter/flatten_stage.hpp"
#include "filter/linear_stage.hpp"
#include "filter/richardson_lucy_stage.hpp"
#include "filter/wiener_stage.hpp"

namespace fourcorner::filter {

/// All of `options.filters`, planned for one frame size. Nothing is rounded between stages.
template <class Executor, class Real>
class Chain final : public Stage {
 public:
  Chain(Executor& executor, const Options& options, Extent size) {
    const std::vector<Filter>& filters = options.filters;
    for (auto next = filters.begin(); next != filters.end();) {
      const auto linear_end = std::find_if_not(next, filters.end(), is_linear);
      if (linear_end == next) {
        stages_.push_back(nonlinear_stage(executor, *next++, size, options.border));
      } else {
        stages_.push_back(
            linear_stage(executor, plan_linear({next, linear_end}, size, options.border)));
        next = linear_end;
      }
    }
    for (std::size_t i = 0; i < between_.size() && i + 1 < stages_.size(); ++i) {
      between_[i] = GridBuffer<Executor, Real>(size);
    }
  }

  void run(Channel in, Channel out, StageContext context) override {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const Channel result = i + 1 == stages_.size() ? out : between_[i % 2].channel();
      stages_[i]->run(in, result, context);
      in = result;
    }
  }

  void run_colors(Channel in, Channel out, int count, ToneLog* tones) override {
    if (stages_.size() == 1) return stages_.front()->run_colors(in, out, count, tones);
    Stage::run_colors(in, out, count, tones);
  }

 private:
  static std::unique_ptr<Stage> linear_stage(Executor& executor, const LinearPlan& plan) {
    if (plan.estimates_margin) return std::make_unique<WienerStage<Executor, Real>>(executor, plan);
    return std::make_unique<LinearStage<Executor, Real>>(executor, plan);
  }

  static std::unique_ptr<Stage> nonlinear_stage(Executor& executor, const Filter& filter,
                                                Extent size, Border border) {
    if (const auto* each = std::get_if<RichardsonLucy>(&filter)) {
      return std::make_unique<RichardsonLucyStage<Executor, Real>>(executor, *each, size, border);
    }
    if (const auto* each = std::get_if<Flatten>(&filter)) {
      return std::make_unique<FlattenStage<Executor, Real>>(executor, *each, size, border);
    }
    if (const auto* each = std::get_if<Destripe>(&filter)) {
      return std::make_unique<DestripeStage<Executor>>(executor, *each, size);
    }
    return std::make_unique<deperiodic::DeperiodicStage<Executor>>(
        executor, std::get<Deperiodic>(filter), size);
  }

  std::vector<std::unique_ptr<Stage>> stages_;
  std::array<GridBuffer<Executor, Real>, 2> between_;
};

}  // namespace fourcorner::filter
