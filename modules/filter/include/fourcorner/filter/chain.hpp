#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fourcorner/filter/linear_stage.hpp"

namespace fourcorner::filter {

/// All of `options.filters`, planned for one frame size. Nothing is rounded between stages.
template <class Executor, class Real>
class Chain final : public Stage {
 public:
  Chain(Executor& executor, const Options& options, Extent size) {
    stages_.push_back(std::make_unique<LinearStage<Executor, Real>>(
        executor, plan_linear(options.filters, size, options.border)));
    for (std::size_t i = 0; i < between_.size() && i + 1 < stages_.size(); ++i) {
      between_[i] = GridBuffer<Executor, Real>(size);
    }
  }

  void run(Channel in, Channel out) override {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const Channel result = i + 1 == stages_.size() ? out : between_[i % 2].channel();
      stages_[i]->run(in, result);
      in = result;
    }
  }

 private:
  std::vector<std::unique_ptr<Stage>> stages_;
  std::array<GridBuffer<Executor, Real>, 2> between_;
};

}  // namespace fourcorner::filter
