// Frames in host memory to keypoints in host memory, through the public interface.

#include "fourcorner/pipeline.hpp"

#include "fourcorner/settings.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

/// Hands out the same few frames for ever, as a decoder that costs nothing would.
class Replay final : public Source {
 public:
  Replay(const cv::Mat& image, ImageAllocator& allocator) {
    for (cv::Mat& frame : frames_)
      image.copyTo(frame = allocator.allocate(image.size(), image.type()));
  }

  bool read(Frame& frame, ImageAllocator& /*allocator*/) override {
    frame = {frames_[next_ % std::ssize(frames_)], next_};
    ++next_;
    return true;
  }

 private:
  std::array<cv::Mat, 8> frames_;
  std::int64_t next_ = 0;
};

const std::string lowpass_and_fast = "{color: gray, filters: lowpass, output: {save: keypoints}}";

/// `backend` may be "plain", which is CUDA without graphs.
Processor make_processor(const std::string& backend, const std::string& yaml = lowpass_and_fast) {
  Processor processor(parse_options(yaml, {backend == "cpu" ? "backend=cpu" : "backend=cuda"}));
  if (backend == "cuda") processor.allow_graphs();
  return processor;
}

void streaming(benchmark::State& state, const cv::Mat& image, const std::string& backend,
               const std::string& yaml = lowpass_and_fast) {
  Processor processor = make_processor(backend, yaml);
  auto source = std::make_unique<Replay>(image, processor);
  Pipeline pipeline(std::move(processor), std::move(source));
  // More than the queues hold, so that the timed frames are not done before the clock starts.
  for (int i = 0; i < 32; ++i)
    state.counters["corners"] = static_cast<double>(pipeline.next()->keypoints.size());
  while (state.KeepRunning()) pipeline.next();
  state.counters["frames"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

void one_at_a_time(benchmark::State& state, const cv::Mat& image, const std::string& backend) {
  Processor processor = make_processor(backend);
  cv::Mat frame = processor.allocate(image.size(), image.type());
  image.copyTo(frame);
  for (int i = 0; i < 8; ++i) processor.process(frame);
  while (state.KeepRunning()) processor.process(frame);
}

[[maybe_unused]] const bool registered = [] {
  for (const std::string backend : {"cpu", "cuda", "plain"}) {
    for (const NamedSize& frame : frame_sizes) {
      const std::string suffix = "/" + frame.name + "/" + backend;
      for (const NamedInput& input : {corner_inputs[0], corner_inputs[1], {"bgr", sparse_bgr}}) {
        add("pipeline/" + input.name + suffix, [=](auto& state) {
          streaming(state, input.make(frame.size), backend);
        })->UseRealTime();
      }
      add("pipeline/orb" + suffix, [=](auto& state) {
        streaming(state, dense(frame.size), backend,
                  "{features: {detector: orb}, output: {save: keypoints}}");
      })->UseRealTime();
      add("pipeline/deperiodic" + suffix, [=](auto& state) {
        streaming(state, interfered(frame.size), backend, "filters: deperiodic");
      })->UseRealTime();
      add("latency" + suffix, [=](auto& state) {
        one_at_a_time(state, sparse(frame.size), backend);
      })->UseRealTime();
    }
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
