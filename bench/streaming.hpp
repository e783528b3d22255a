#pragma once

#include "fourcorner/pipeline.hpp"
#include "fourcorner/settings.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {

/// Hands out the same few frames for ever, as a decoder that costs nothing would.
class Replay final : public Source {
 public:
  Replay(const std::vector<cv::Mat>& images, ImageAllocator& allocator) {
    for (const cv::Mat& image : images)
      image.copyTo(frames_.emplace_back(allocator.allocate(image.size(), image.type())));
  }

  bool read(Frame& frame, ImageAllocator& /*allocator*/) override {
    frame = {frames_[next_ % std::ssize(frames_)], next_};
    ++next_;
    return true;
  }

 private:
  std::vector<cv::Mat> frames_;
  std::int64_t next_ = 0;
};

/// `backend` may be "plain", which is CUDA without graphs.
inline Processor make_processor(const std::string& backend, Options options) {
  options.backend = backend == "cpu" ? BackendChoice::cpu : BackendChoice::cuda;
  Processor processor(options);
  if (backend == "cuda") processor.allow_graphs();
  return processor;
}

inline void stream(benchmark::State& state, const std::vector<cv::Mat>& frames,
                   Processor processor) {
  auto source = std::make_unique<Replay>(frames, processor);
  Pipeline pipeline(std::move(processor), std::move(source));
  // More than the queues hold, so that the timed frames are not done before the clock starts.
  for (int i = 0; i < 32; ++i) pipeline.next();
  const Result sample = pipeline.next().value_or(Result{});
  state.counters["corners"] = static_cast<double>(sample.keypoints.size());
  if (!sample.tracks.empty()) state.counters["tracks"] = static_cast<double>(sample.tracks.size());
  if (sample.alignment && !sample.alignment->found) throw std::runtime_error("not aligned");
  while (state.KeepRunning()) pipeline.next();
  state.counters["frames"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

}  // namespace fourcorner::bench
