#include "inputs.hpp"

#include <filesystem>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace fourcorner::bench {
namespace {

cv::Mat photo(const std::string& name) {
  const char* folder = std::getenv("FOURCORNER_TEST_DATA");
  const auto path =
      std::filesystem::path(folder != nullptr ? folder : "../shared/data") / "photos" / name;
  if (!std::filesystem::exists(path))
    throw std::runtime_error("no " + path.string() + "; set FOURCORNER_TEST_DATA");
  return cv::imread(path);
}

cv::Mat tiled(const cv::Mat& tile, cv::Size size) {
  return cv::repeat(tile, size.height / tile.rows + 1,
                    size.width / tile.cols + 1)(cv::Rect({}, size))
      .clone();
}

cv::Mat grey(const cv::Mat& bgr) {
  cv::Mat converted;
  cv::cvtColor(bgr, converted, cv::COLOR_BGR2GRAY);
  return converted;
}

}  // namespace

cv::Mat sparse_bgr(cv::Size size) {
  static const cv::Mat canyon = photo("canyon_3072x2048.jpg")(cv::Rect({576, 484}, full_hd));
  return tiled(canyon, size);
}

cv::Mat sparse(cv::Size size) { return grey(sparse_bgr(size)); }
cv::Mat dense(cv::Size size) { return grey(tiled(photo("kodim08.png"), size)); }

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& body) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(benchmark::kMicrosecond);
}

}  // namespace fourcorner::bench
