#include "cpu/backend.hpp"

#include <utility>

#include "algo/mat_view.hpp"
#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"
#include "cpu/executor.hpp"
#include "cpu/feature_finder.hpp"
#include "filter/frame_filter.hpp"
#include "filter/tones.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::cpu {
namespace {

/// Works on one frame at a time, with all cores, inside `collect`.
class CpuBackend final : public Backend {
 public:
  BackendChoice kind() const override { return BackendChoice::cpu; }
  std::string device_name() const override { return describe_processor(); }
  ImageAllocator& allocator() override { return pool_; }
  std::size_t capacity() const override { return 1; }

  void submit(Frame frame, std::shared_ptr<const Snapshot> settings) override {
    if (frame.on_device()) throw InputError("a frame in device memory needs the CUDA back end");
    frame_ = std::move(frame);
    settings_ = std::move(settings);
  }

  Result collect() override {
    Result result{.input = std::exchange(frame_, {})};
    const Options& options = settings_->options;
    const cv::Mat& input = result.input.image;

    findings_ = {};
    filter_.inspect(algo::view_of(input), &findings_);
    if (findings_.non_finite_samples > 0) throw_non_finite(findings_.non_finite_samples);
    const cv::Mat filtered = filter_frame(input, options);
    if (wants_filtered(options)) result.filtered = filtered;
    if (filter::finds_tones(options)) result.tones = filter::tones_of(tones_);
    if (options.output.saves(Product::spectrum)) {
      result.spectrum = pool_.allocate(input.size(), CV_8U);
      filter_.draw_spectrum(algo::view_of(input), algo::view_of(result.spectrum));
    }
    if (options.features.detector != Detector::none) find_features(filtered, options, result);
    return result;
  }

 private:
  cv::Mat filter_frame(const cv::Mat& input, const Options& options) {
    const bool changes = changes_pixels(input.type(), options);
    if (!changes && !wants_filtered(options)) return input;
    cv::Mat filtered = pool_.allocate(input.size(), filtered_type(input.type(), options));
    if (changes) {
      filter_.apply(options, algo::view_of(input), algo::view_of(filtered), &tones_);
    } else {
      input.copyTo(filtered);
    }
    return filtered;
  }

  void find_features(const cv::Mat& filtered, const Options& options, Result& result) {
    const algo::Image grey = filter_.detection_image(
        options, algo::depth_of_type(result.input.image.type()), algo::view_of(filtered), grey_);
    features_.run(grey.channel(0).as<std::uint8_t>(), *settings_, result);
  }

  FramePool pool_;
  Executor executor_;
  filter::FrameFilter<Executor> filter_{executor_};
  filter::Findings findings_{};
  filter::ToneLog tones_{};
  Buffer<std::byte> grey_;
  FeatureFinder features_;
  Frame frame_;
  std::shared_ptr<const Snapshot> settings_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<CpuBackend>(); }

std::string describe_processor() {
  const int threads = omp_get_max_threads();
  return std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
         vector_instructions();
}

}  // namespace fourcorner::cpu
