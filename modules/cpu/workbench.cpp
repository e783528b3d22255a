#include "cpu/workbench.hpp"

#include "algo/mat_view.hpp"
#include "core/frame_rules.hpp"
#include "filter/report.hpp"

namespace fourcorner::cpu {

Result Workbench::process(Submission& submission) {
  const Options& options = submission.settings->options;
  Result result{.input = std::move(submission.frame)};
  const cv::Mat& input = result.input.image;
  const FrameLayout layout = inspect(result.input, options);
  cv::Mat filtered = filter_frame(input, layout, options);
  if (submission.align) filtered = align(submission, filtered, result);
  if (wants_filtered(options)) result.filtered = filtered;
  if (filter::keeps_log(options)) filter::report(log_, options, result);
  if (options.output.saves(Product::spectrum)) {
    result.spectrum = allocator_.allocate(input.size(), CV_8U);
    filter_.draw_spectrum(options, layout, algo::view_of(input), algo::view_of(result.spectrum));
  }
  if (options.features.detector != Detector::none)
    find_features(submission, layout, filtered, result);
  return result;
}

FrameLayout Workbench::inspect(const Frame& frame, const Options& options) {
  FrameLayout layout(frame.info);
  for (const bool lacks_nan : {true, false}) {
    layout.lacks_nan = lacks_nan;
    findings_ = {};
    filter_.inspect(options, layout, algo::view_of(frame.image), &findings_);
    if (findings_.non_finite_samples == 0) return layout;
  }
  throw_non_finite(findings_.non_finite_samples, options);
}

cv::Mat Workbench::filter_frame(const cv::Mat& input, FrameLayout layout, const Options& options) {
  const bool changes = changes_pixels(input.type(), options);
  if (!changes && (!wants_filtered(options) || aligns(options))) return input;
  cv::Mat filtered = allocator_.allocate(input.size(), filtered_type(input.type(), options));
  if (changes) {
    filter_.apply(options, layout, algo::view_of(input), algo::view_of(filtered), &log_);
  } else {
    input.copyTo(filtered);
  }
  return filtered;
}

cv::Mat Workbench::align(const Submission& submission, const cv::Mat& filtered, Result& result) {
  const Frame& frame = result.input;
  cv::Mat aligned;
  if (warps(submission.settings->options))
    aligned = allocator_.allocate(filtered.size(), filtered.type());
  motion::AlignRecord record;
  motion_.align(submission.settings,
                {algo::view_of(frame.image), algo::view_of(filtered), FrameLayout(frame.info),
                 algo::bytes_of(frame.mask), frame.time},
                frame.alignment, *submission.align, &record, algo::view_of(aligned));
  result.alignment = motion::alignment_of(record);
  return aligned;
}

void Workbench::find_features(const Submission& submission, FrameLayout layout,
                              const cv::Mat& filtered, Result& result) {
  const Options& options = submission.settings->options;
  const algo::Image holed = algo::view_of(aligns(options) ? filtered : result.input.image);
  // That was known of the input only.
  if (aligns(options)) layout.lacks_nan = false;
  const auto grey = filter_
                        .detection_image(options, detection_range(result.input.type(), options),
                                         layout, holed, algo::view_of(filtered), grey_)
                        .channel(0)
                        .as<std::uint8_t>();
  const algo::Plane<std::uint8_t> mask =
      filter_.detection_mask(options, layout, holed, algo::bytes_of(result.input.mask), mask_);
  finder_.find(grey, mask, options.features, result);
  if (!submission.tracks) return;
  const auto count = static_cast<std::uint32_t>(finder_.corners().size());
  track_records_.resize(motion::track_capacity(options.features, grey.size));
  motion_.track(options.features,
                {grey, mask, {finder_.corners().data(), &count, static_cast<int>(count)}},
                *submission.tracks, track_records_.data());
  result.tracks = motion::tracks_of(track_records_);
}

}  // namespace fourcorner::cpu
