#include "engine/sequence/frame_survey.hpp"

#include "core/products.hpp"
#include "engine/processor_access.hpp"
#include "engine/sequence/dependencies.hpp"

namespace fourcorner::sequence {
namespace {

constexpr int frames_for_range = 7;

/// Tracks hold their range themselves, from frame to frame.
bool wants_range(const Options& options, int type) {
  return detects(options) && !tracks(options) && detection_range(type, options).automatic() &&
         (writes_any(options, false) || options.output.saves(Product::overlay));
}

}  // namespace

int FrameSurvey::frames_wanted(const Options& options, int type) {
  return std::max(other_frames(options).surveyed,
                  wants_range(options, type) ? frames_for_range : 0);
}

void FrameSurvey::add(Frame frame) {
  const int type = frame.type();
  if (!processor_) {
    Options own = only_filtering(options_, options_.filters);
    if (!wants_range(options_, type)) own.output.save = {};
    // Work on the GPU from another thread would upset the recording of a run's graphs.
    if (other_frames(options_).surveyed == 0 && !frame.on_device())
      own.backend = BackendChoice::cpu;
    processor_.emplace(ProcessorAccess::make(own, images_));
  }
  // A frame without a context would start a survey of its own.
  if (!frame.context) frame.context = std::make_shared<FrameContext>();
  frame.mask.release();
  processor_->submit(std::move(frame));
  const Result result = processor_->collect();
  findings_.push_back(result.findings);
  levels_.push_back(
      result.filtered.empty()
          ? Levels{}
          : levels_of(result.filtered(region_in(options_.region, result.input.size())),
                      no_data_of(options_.missing, result.input.info)));
  if (std::ssize(findings_) <= frames_wanted(options_, type)) return;
  findings_.erase(findings_.begin());
  levels_.erase(levels_.begin());
}

std::shared_ptr<const Surveyed> FrameSurvey::settle() {
  Surveyed surveyed{.calm_range = calm_range(levels_)};
  for (const Filter& each : options_.filters) {
    if (filter::other_frames(each).surveyed == 0 || findings_.empty()) continue;
    const filter::Descriptor& own = filter::descriptor_of(each);
    const std::string kind = own.finding({}, {}).kind;
    std::vector<std::vector<Finding>> findings = findings_;
    for (std::vector<Finding>& frame : findings)
      std::erase_if(frame, [&](const Finding& found) { return found.kind != kind; });
    surveyed.filters.emplace_back(each, own.settle(each, findings));
  }
  return surveyed == Surveyed{} ? nullptr : std::make_shared<Surveyed>(std::move(surveyed));
}

void FrameSurvey::clear() {
  findings_.clear();
  levels_.clear();
}

}  // namespace fourcorner::sequence
