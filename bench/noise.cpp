// `denoise` from host to host, on a noisy pan. The frames have their windows, as those of a file
// do.

#include <opencv2/imgproc.hpp>

#include "core/backend.hpp"
#include "streaming.hpp"

namespace fourcorner::bench {
namespace {

class NoisyPan final : public Source {
 public:
  NoisyPan(cv::Size size, int channels, int reach, ImageAllocator& allocator) : reach_(reach) {
    const cv::Mat photo = channels == 1 ? sparse(size) : sparse_bgr(size);
    for (int i = 0; i < 16; ++i) {
      cv::Mat moved;
      cv::warpAffine(photo, moved, cv::Matx23d(1, 0, 4.6 * i, 0, 1, 1.9 * i), size, cv::INTER_CUBIC,
                     cv::BORDER_REFLECT);
      cv::Mat noise(size, CV_16SC(channels));
      cv::RNG(i + 1).fill(noise, cv::RNG::NORMAL, 0, 15);
      frames_.push_back({allocator.allocate(size, photo.type())});
      cv::add(moved, noise, frames_.back().image, cv::noArray(), CV_8U);
    }
  }

  bool read(Frame& frame, ImageAllocator& /*allocator*/) override {
    const std::int64_t own = reach_ + next_ % (std::ssize(frames_) - reach_ - reach_);
    const auto context = std::make_shared<FrameContext>(FrameContext{.before = reach_});
    for (int step = -reach_; step <= reach_; ++step) {
      if (step != 0) context->window.push_back(frames_[own + step]);
    }
    frame = {frames_[own].image, next_++};
    frame.context = context;
    return true;
  }

 private:
  int reach_;
  std::vector<Frame> frames_;
  std::int64_t next_ = 0;
};

void denoise(benchmark::State& state, cv::Size size, int channels, int reach, const char* backend) {
  Processor processor = make_processor(backend, {.filters = {Denoise{.frames = reach}},
                                                 .features = {.detector = Detector::none},
                                                 .output = {.save = {Product::filtered}}});
  auto source = std::make_unique<NoisyPan>(size, channels, reach, processor);
  Pipeline pipeline(std::move(processor), std::move(source));
  for (int i = 0; i < 32; ++i) {
    if (pipeline.next().value_or(Result{}).findings.empty()) throw std::runtime_error("no noise");
  }
  while (state.KeepRunning()) pipeline.next();
  state.counters["frames"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

const bool registered = [] {
  for (const char* backend : {"cuda", "cpu"}) {
    for (const NamedSize& frame : frame_sizes) {
      for (const int channels : {1, 3}) {
        for (const int reach : {0, 3}) {
          add(std::string("noise/") + (reach == 0 ? "alone/" : "in_time/") +
                  (channels == 1 ? "grey/" : "colour/") + frame.name + "/" + backend,
              [=](auto& state) { denoise(state, frame.size, channels, reach, backend); })
              ->UseRealTime();
        }
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
