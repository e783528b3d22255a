#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "fourcorner/processor.hpp"
#include "fourcorner/settings.hpp"

namespace fourcorner::test {

/// Skips the test if there is no GPU, or fails it if FOURCORNER_REQUIRE_GPU is set.
void require_gpu();

/// Runs each test on both back ends.
class OnBackends : public testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override;

  Options options(const std::string& yaml = "") const;
  std::string backend_name() const;
  /// One processor serves the whole test, so its caches see changing sizes and settings.
  Result process(const cv::Mat& image, const Options& settings);
  Result process(const cv::Mat& image, const std::string& yaml) {
    return process(image, options(yaml));
  }
  /// Filters without rounding or clipping. `extra` holds further lines of YAML.
  cv::Mat filter(const cv::Mat& image, const std::string& filters, const std::string& extra = "");

 private:
  std::optional<Processor> processor_;
};

std::string backend_label(const testing::TestParamInfo<BackendChoice>& info);

}  // namespace fourcorner::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define FOURCORNER_ON_BOTH_BACKENDS(Suite)                                                    \
  class Suite : public OnBackends {};                                                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(BackendChoice::cpu, BackendChoice::cuda), \
                           backend_label)
// NOLINTEND(bugprone-macro-parentheses)
