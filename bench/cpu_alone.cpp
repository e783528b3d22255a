// The CPU back end's filters and detectors, each alone, from a cv::Mat to its result.

#include "cpu/features/matcher.hpp"
#include "fourcorner/processor.hpp"
#include "fourcorner/settings.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

void process(benchmark::State& state, const cv::Mat& image, const Options& options) {
  Processor processor(options);
  const std::size_t corners = processor.process(image).keypoints.size();
  while (state.KeepRunning()) processor.process(image);
  if (corners > 0) state.counters["corners"] = static_cast<double>(corners);
}

void process(benchmark::State& state, const cv::Mat& image, const std::string& yaml) {
  process(state, image, parse_options(yaml, {"backend=cpu"}));
}

void matching(benchmark::State& state) {
  const cv::Mat queries = random_descriptors();
  const cv::Mat others = random_descriptors();
  while (state.KeepRunning()) cpu::match_descriptors(queries, others, {true, 0.8});
}

[[maybe_unused]] const bool registered = [] {
  for (const NamedSize& frame : frame_sizes) {
    add("filter/" + frame.name + "/cpu", [=](auto& state) {
      process(state, sparse(frame.size), "{filters: lowpass, features: {detector: none}}");
    })->UseRealTime();
    for (const NamedInput& input : corner_inputs) {
      add("orb/" + input.name + "/" + frame.name + "/cpu", [=](auto& state) {
        process(state, input.make(frame.size),
                "{features: {detector: orb}, output: {save: keypoints}}");
      })->UseRealTime();
      add("fast/" + input.name + "/" + frame.name + "/cpu", [=](auto& state) {
        process(state, input.make(frame.size), "output: {save: keypoints}");
      })->UseRealTime();
    }
    for (const NamedFilter& each : every_filter()) {
      add("each/" + each.name + "/" + frame.name + "/cpu", [=](auto& state) {
        const cv::Mat image = each.make_input(frame.size);
        process(state, image, each.options_for(image));
      })->UseRealTime();
    }
  }
  add("match/cpu", matching)->UseRealTime();
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
