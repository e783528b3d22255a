#include "engine/sequence/survey.hpp"

#include <fmt/format.h>

#include "engine/crop.hpp"

namespace fourcorner::sequence {

void AlignmentSurvey::check_leader(const Recording& recording, const AlignOptions& align) {
  if (align.channel < recording.lengths()[2]) return;
  throw InputError(fmt::format("align.channel is {}, but it has no such channel; they count from 0",
                               align.channel));
}

Options AlignmentSurvey::only_measuring(Options options) {
  return motion::only_measuring(std::move(options));
}

void AlignmentSurvey::add(PageId page, const Result& result) {
  if (leads(page))
    leaders_[page] = {result.alignment.value_or(Alignment{}), result.input.time,
                      result.input.size(), FrameLayout(result.input.info)};
}

void AlignmentSurvey::finish() {
  std::map<int, std::vector<motion::Waypoint>> paths;
  // The results of one size keep one size, whichever position they are of.
  std::map<std::pair<int, int>, std::vector<motion::Waypoint>> by_size;
  for (auto& [page, frame] : leaders_) {
    const motion::Waypoint point{&frame.alignment, frame.time, frame.size, frame.layout};
    const cv::Size size = recording_->kind() == Recording::Kind::series ? cv::Size() : frame.size;
    if (align_.smooth > 0) paths[recording_->place_of(page).sequence].push_back(point);
    if (align_.crop) by_size[{size.width, size.height}].push_back(point);
  }
  for (const auto& [sequence, path] : paths) motion::steady(path, align_.smooth);
  for (const auto& [size, frames] : by_size) {
    const cv::Rect part = shared_part(frames);
    for (const motion::Waypoint& each : frames) each.alignment->crop = part;
  }
}

Alignment AlignmentSurvey::alignment_of(PageId page) const {
  const auto found =
      leaders_.find(recording_->moved(page, &StackPlace::channel, align_.channel).value_or(page));
  return found != leaders_.end() ? found->second.alignment : Alignment{};
}

}  // namespace fourcorner::sequence
