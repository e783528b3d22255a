#include "cpu/worker.hpp"

#include "algo/mat_view.hpp"

namespace fourcorner::cpu {

Result Worker::process(const Submission& submission) {
  const Options& options = submission.settings->options;
  const Frame& frame = submission.frame;
  Result result{.input = frame};
  memory_.layout = inspect(frame, options);
  memory_.input = algo::view_of(frame.image);
  memory_.mask = algo::bytes_of(frame.mask);
  memory_.window.clear();
  for (const Frame& other : window_of(frame)) memory_.window.push_back(algo::view_of(other.image));
  if (submission.tracks)
    tracks_.resize(motion::track_capacity(options.features, memory_.input.size));
  entries_.resize(filter::log_capacity(options, memory_.input.size, memory_.input.channels));
  log_.count = 0;
  std::tie(memory_.log, memory_.entries, memory_.alignment, memory_.tracks) =
      std::tuple(&log_, entries_.data(), &alignment_, tracks_.data());
  cv::Mat filtered;
  cv::Mat aligned;
  memory_.make_room(options, frame.type(), [&](graph::Made made, int type) {
    cv::Mat& image = made == graph::Made::filtered  ? filtered
                     : made == graph::Made::aligned ? aligned
                                                    : result.spectrum;
    return algo::view_of(image = allocator_.allocate(frame.size(), type));
  });

  std::uint32_t corners = 0;
  const auto find = [&](algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask) {
    frame.keypoints ? finder_.describe_given(grey, options.features, *frame.keypoints, result)
                    : finder_.find(grey, mask, options.features, result);
    corners = finder_.corners().size();
    return motion::CornerList{finder_.corners().data(), &corners, static_cast<int>(corners)};
  };
  graph_.run_alone(submission, memory_, find);
  graph_.run_in_sequence(submission, memory_, find);
  graph_.track(submission, memory_);
  graph::read_records(submission, log_, std::span(entries_).first(log_.count), alignment_, tracks_,
                      result);
  if (describes_tracks(options))
    graph::add_descriptors(finder_.describe_tracks(memory_.searched.grey, tracks_), result);

  if (!wants_filtered(options)) return result;
  result.filtered = aligned.empty() ? filtered : aligned;
  if (result.filtered.empty())
    frame.image.copyTo(result.filtered = allocator_.allocate(frame.size(), frame.type()));
  return result;
}

FrameLayout Worker::inspect(const Frame& frame, const Options& options) {
  FrameLayout layout(frame.info);
  std::uint32_t count = 0;
  // The frames of a window may have holes where this one has none.
  for (const bool lacks_nan : {window_of(frame).empty(), false}) {
    layout.lacks_nan = lacks_nan;
    graph_.inspect(options, layout, algo::view_of(frame.image), &count);
    if (count == 0) return layout;
  }
  throw_non_finite(count, options);
}

}  // namespace fourcorner::cpu
