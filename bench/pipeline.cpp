// Frames in host memory to keypoints in host memory, through the public interface.

#include "streaming.hpp"

namespace fourcorner::bench {
namespace {

const std::string lowpass_and_fast = "{color: gray, filters: lowpass, output: {save: keypoints}}";

void streaming(benchmark::State& state, const cv::Mat& image, const std::string& backend,
               const std::string& yaml = lowpass_and_fast) {
  stream(state, std::vector(8, image), make_processor(backend, parse_options(yaml)));
}

void one_at_a_time(benchmark::State& state, const cv::Mat& image, const std::string& backend) {
  Processor processor = make_processor(backend, parse_options(lowpass_and_fast));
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
