#include "support/backends.hpp"

#include "engine/backends.hpp"

namespace fourcorner::test {

void require_gpu() {
  try {
    describe_gpus();
  } catch (const DeviceError& error) {
    if (std::getenv("FOURCORNER_REQUIRE_GPU") != nullptr) FAIL() << "no GPU: " << error.what();
    GTEST_SKIP() << "no GPU: " << error.what();
  }
}

void OnBackends::SetUp() {
  if (GetParam() == BackendChoice::cuda) require_gpu();
}

Options OnBackends::options(const std::string& yaml) const {
  Options parsed = parse_options(yaml);
  parsed.backend = GetParam();
  return parsed;
}

std::string OnBackends::backend_name() const { return backend_label({GetParam(), 0}); }

Result OnBackends::process(const cv::Mat& image, const Options& settings) {
  if (!processor_) processor_.emplace(options());
  processor_->set_options(settings);
  return processor_->process(image);
}

cv::Mat OnBackends::filter(const cv::Mat& image, const std::string& filters,
                           const std::string& extra) {
  return process(image, "features: {detector: none}\noutput: {depth: float}\nfilters: [" + filters +
                            "]\n" + extra)
      .filtered;
}

std::string backend_label(const testing::TestParamInfo<BackendChoice>& info) {
  return info.param == BackendChoice::cuda ? "cuda" : "cpu";
}

}  // namespace fourcorner::test
