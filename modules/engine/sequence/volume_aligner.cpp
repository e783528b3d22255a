#include "engine/sequence/volume_aligner.hpp"

#include "core/frame_rules.hpp"
#include "engine/backends.hpp"
#include "engine/processor_access.hpp"

namespace fourcorner::sequence {
namespace {

struct DepthShift {
  double dz = 0;
  float score = 0;
};

/// Fits a parabola to the best of the correlations.
DepthShift peak_of(const std::vector<float>& scores) {
  const auto best = std::ranges::max_element(scores);
  // Planes that are all alike, or a volume that has left, show no depth.
  if (best == scores.begin() || best == scores.end() - 1 || *best < 1.02 * std::ranges::min(scores))
    return {};
  const auto whole = best - scores.begin() - std::ssize(scores) / 2;
  return {
      static_cast<double>(whole) + (best[1] - best[-1]) / (2 * (2 * best[0] - best[1] - best[-1])),
      *best};
}

Options for_projections(const Options& options, const Frame& example) {
  return {.backend = example.on_device() ? BackendChoice::cuda : BackendChoice::cpu,
          .features = {.detector = Detector::none, .mask = options.features.mask},
          .output = {.save = {Product::transforms}},
          .device = options.device,
          .region = options.region,
          .align = {options.align.model, options.align.against, options.align.reference,
                    options.align.smooth}};
}

}  // namespace

algo::VolumeHoles holes_of(const Missing& missing, const ImageInfo& info) {
  return {true, static_cast<float>(no_data_of(missing, info)),
          missing.rule == MissingRule::automatic};
}

VolumeAligner::VolumeAligner(const Options& options, const NamedImages& images,
                             const Frame& example)
    : missing_(options.missing),
      against_(options.align.against),
      processor_(ProcessorAccess::make(for_projections(options, example), images)),
      motion_(make_volume_motion(options.device, example)) {}

Alignment VolumeAligner::measure(int planes,
                                 const std::function<std::optional<Frame>(int)>& fetch) {
  std::optional<Frame> first;
  int count = 0;
  for (; count < planes; ++count) {
    const std::optional<Frame> frame = fetch(count);
    if (!frame) break;
    check_frame(*frame);
    if (frame->size() != first.value_or(*frame).size())
      throw InputError("its pages differ in size, so they are not the planes of a volume");
    if (!first) first = frame;
    motion_->add(*frame, count, planes, holes_of(missing_, frame->info));
  }
  if (!first) return {.dz = 0};
  Frame projection = motion_->projection();
  projection.time = first->time;
  projection.starts_sequence = std::exchange(is_first_, false);
  if (projection.starts_sequence) std::tie(has_reference_, last_dz_) = std::tuple(false, 0);
  processor_.submit(std::move(projection));
  Alignment alignment = processor_.collect().alignment.value_or(Alignment{});
  alignment.dz = alignment.found ? depth_of(alignment.transform, count) : 0;
  return alignment;
}

double VolumeAligner::depth_of(const cv::Matx23d& transform, int planes) {
  const std::vector<float> scores = motion_->compare(transform);
  const bool starts = !has_reference_ || scores.empty();
  const DepthShift shift = starts ? DepthShift{} : peak_of(scores);
  if (shift.score > 0) last_dz_ = reference_dz_ + shift.dz;
  best_score_ = std::max(best_score_, shift.score);
  const bool has_faded = shift.score < 0.75 * best_score_ || 4 * std::abs(shift.dz) > planes;
  if (starts || against_ == AlignTarget::previous ||
      (against_ == AlignTarget::automatic && has_faded)) {
    motion_->adopt();
    std::tie(has_reference_, reference_dz_, best_score_) = std::tuple(true, last_dz_, 0);
  }
  return last_dz_;
}

}  // namespace fourcorner::sequence
