#include "motion/records.hpp"

#include <algorithm>

namespace fourcorner::motion {
namespace {

cv::Matx23d from_first_pixel(const Affine& transform) {
  const Affine m = transform.about({-0.5, -0.5});
  return {m.xx, m.xy, m.x0, m.yx, m.yy, m.y0};
}

}  // namespace

Affine from_edge(const cv::Matx23d& m) {
  return Affine{m(0, 0), m(0, 1), m(0, 2), m(1, 0), m(1, 1), m(1, 2)}.about({0.5, 0.5});
}

AlignRecord record_of(const Alignment& alignment) {
  AlignRecord record = alignment.details ? alignment.details->record : AlignRecord{};
  const cv::Matx23d none = cv::Matx23d::eye();
  const bool has_only_transform =
      !alignment.details && alignment.warp == none && alignment.transform != none;
  Moment& first = record.moments[0];
  first.found = alignment.found || has_only_transform ? 1 : 0;
  first.transform = from_edge(alignment.transform);
  first.warp = has_only_transform ? first.transform : from_edge(alignment.warp);
  std::tie(record.score, record.patches, record.inliers, record.zoom) =
      std::tie(alignment.score, alignment.patches, alignment.inliers, alignment.zoom);
  return record;
}

Alignment alignment_of(const AlignRecord& record) {
  const Moment& first = record.moments[0];
  const bool has_details = record.count > 1 || !record.picture.is_empty();
  return {.found = first.found != 0,
          .transform = from_first_pixel(first.found != 0 ? first.transform : Affine{}),
          .warp = from_first_pixel(first.warp),
          .zoom = record.zoom,
          .score = record.score,
          .patches = record.patches,
          .inliers = record.inliers,
          .details =
              has_details ? std::make_shared<const AlignDetails>(AlignDetails{record}) : nullptr};
}

int track_cell_side(const FeatureOptions& features) {
  return features.grid.cell > 0 ? features.grid.cell : 12;
}

int track_capacity(const FeatureOptions& features, algo::Extent frame) {
  if (features.max_count > 0) return features.max_count;
  const int side = track_cell_side(features);
  const algo::Extent cells{algo::ceil_div(frame.width, side), algo::ceil_div(frame.height, side)};
  // Tracks wander, so some cells come to hold several.
  const std::size_t each = features.grid.cell > 0 ? 2 * features.grid.per_cell : 4;
  return static_cast<int>(std::min<std::size_t>(cells.area() * each, 1 << 16));
}

std::vector<Track> tracks_of(std::span<const TrackRecord> records) {
  std::vector<Track> tracks;
  // Live and free slots lie at random, so they are sorted out without a branch.
  std::vector<int> slots(records.size() + 1);
  std::size_t count = 0;
  for (int slot = 0; slot < std::ssize(records); ++slot) {
    slots[count] = slot;
    count += records[slot].age >= 0 ? 1 : 0;
  }
  tracks.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const TrackRecord& record = records[slots[i]];
    Track& track = tracks[i];
    track.id = place_of(slots[i], record.serial);
    track.point = {record.x, record.y};
    track.age = record.age;
    // Further digits are noise, and would only make a long table longer.
    track.score = std::min(std::rint(record.score * 1000) / 1000, 1.F);
  }
  return tracks;
}

}  // namespace fourcorner::motion
