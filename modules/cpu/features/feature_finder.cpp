#include "cpu/features/feature_finder.hpp"

#include <opencv2/imgproc.hpp>

#include "algo/keypoints.hpp"
#include "algo/mat_view.hpp"
#include "cpu/features/selection.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {
namespace {

cv::Mat mat_of(algo::Plane<std::uint8_t> plane) {
  return {plane.size.height, plane.size.width, CV_8U, plane.data,
          static_cast<std::size_t>(plane.row_stride)};
}

void shrink(const cv::Mat& from, cv::Mat& to, algo::Extent size) {
  cv::resize(from, to, {size.width, size.height}, 0, 0, cv::INTER_LINEAR_EXACT);
}

constexpr algo::TestPair test_pairs[algo::descriptor_bits] = {
#include "algo/orb_pairs.inl"
};

/// Rows are rounded up to whole vectors. The extra columns lie well within the margin.
constexpr int blurred_stride = algo::round_up(algo::blurred_columns, 8);

/// Sets the point's angle if that is negative, and returns its descriptor.
algo::Descriptor describe(algo::Plane<std::uint8_t> level, algo::OrbPoint& point) {
  const std::uint8_t* const centre = &level(static_cast<int>(point.corner.x), point.corner.y());
  int moment_x = 0;
  int moment_y = 0;
  for (int y = -algo::centroid_radius; y <= algo::centroid_radius; ++y) {
    algo::add_row_moments(centre + y * level.row_stride, y, moment_x, moment_y);
  }
  if (point.angle < 0) point.angle = algo::centroid_angle(moment_x, moment_y);

  constexpr int middle_row = algo::blurred_rows / 2;
  float blurred[algo::blurred_rows][blurred_stride];
  for (int y = 0; y < algo::blurred_rows; ++y) {
    const std::uint8_t* const row = centre + (y - middle_row) * level.row_stride - algo::test_reach;
    for (int x = 0; x < blurred_stride; ++x) blurred[y][x] = algo::blur_line(row + x, 1);
  }
  const algo::Complex<float> rotation = algo::rotation_of(point.angle);
  const float* const patch_centre = &blurred[0][0] + middle_row * blurred_stride + algo::test_reach;
  algo::Descriptor descriptor{};
  for (int bit = 0; bit < algo::descriptor_bits; ++bit) {
    const bool passes = algo::passes_test(test_pairs[bit], rotation, patch_centre, blurred_stride);
    descriptor.words[bit / 32] |= static_cast<std::uint32_t>(passes) << (bit % 32);
  }
  return descriptor;
}

}  // namespace

void FeatureFinder::find(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
                         const FeatureOptions& features, Result& result) {
  const algo::FastRule rule = algo::fast_rule(features, mask);
  if (features.detector == Detector::fast) return find_fast(grey, rule, features, result);
  find_orb(grey, rule, features, result);
}

void FeatureFinder::find_corners(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                                 const FeatureOptions& features, Result& result) {
  fast_.detect(grey, rule, corners_);
  const std::size_t thinned = thin_by_grid(corners_, grey.size, features);
  // All corners count as dropped for now. The callers subtract those that they keep.
  result.dropped_keypoints += static_cast<std::int64_t>(thinned + corners_.size());
}

void FeatureFinder::find_fast(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                              const FeatureOptions& features, Result& result) {
  find_corners(grey, rule, features, result);
  if (features.max_count > 0) keep_strongest(corners_, features.max_count, Ties::first, score_of);
  algo::append_keypoints(corners_, rule.nonmax, result.keypoints);
  result.dropped_keypoints -= std::ssize(corners_);
}

void FeatureFinder::find_orb(algo::Plane<std::uint8_t> grey, algo::FastRule rule,
                             const FeatureOptions& features, Result& result) {
  const algo::Pyramid pyramid(grey.size, features);
  levels_[0] = mat_of(grey);
  rule.margin = algo::orb_margin;
  if (rule.mask.data != nullptr) cv::compare(mat_of(rule.mask), 0, masks_[0], cv::CMP_NE);
  points_.clear();
  for (int level = 0; level < pyramid.count; ++level) {
    const algo::Extent size = pyramid.levels[level].size;
    if (level > 0) {
      shrink(levels_[level - 1], levels_[level], size);
      if (rule.mask.data != nullptr) {
        shrink(masks_[level - 1], masks_[level], size);
        cv::threshold(masks_[level], masks_[level], 254, 255, cv::THRESH_BINARY);
        rule.mask = algo::bytes_of(masks_[level]);
      }
    }
    const auto image = algo::bytes_of(levels_[level]);
    find_corners(image, rule, features, result);
    rank_by_harris(image, level, pyramid.levels[level].quota);
    points_.insert(points_.end(), ranked_.begin(), ranked_.end());
  }

  describe_points();
  algo::append_keypoints(points_, pyramid, result.keypoints);
  result.descriptors = algo::descriptor_matrix(descriptors_);
  result.dropped_keypoints -= std::ssize(points_);
}

void FeatureFinder::describe_given(algo::Plane<std::uint8_t> grey, const FeatureOptions& features,
                                   const std::vector<cv::KeyPoint>& given, Result& result) {
  const algo::Pyramid pyramid(grey.size, features);
  points_ = algo::orb_points(given, pyramid);
  levels_[0] = mat_of(grey);
  for (int level = 1; level < pyramid.count; ++level)
    shrink(levels_[level - 1], levels_[level], pyramid.levels[level].size);
  describe_points();
  algo::append_keypoints(points_, pyramid, result.keypoints);
  result.descriptors = algo::descriptor_matrix(descriptors_);
}

std::span<const algo::Descriptor> FeatureFinder::describe_tracks(
    algo::Plane<std::uint8_t> grey, std::span<const motion::TrackRecord> tracks) {
  descriptors_.assign(tracks.size(), {});
  parallel_for(static_cast<int>(tracks.size()), threads_for(1000 * tracks.size()),
               [&](int i, int /*thread*/) {
                 const float x = std::rint(tracks[i].x);
                 const float y = std::rint(tracks[i].y);
                 if (tracks[i].age < 0 || !algo::is_within_margin(x, y, grey.size)) return;
                 algo::OrbPoint point{algo::Corner::at(static_cast<int>(x), static_cast<int>(y), 0),
                                      0, -1, 0};
                 descriptors_[i] = describe(grey, point);
               });
  return descriptors_;
}

void FeatureFinder::describe_points() {
  descriptors_.resize(points_.size());
  parallel_for(static_cast<int>(points_.size()), threads_for(1000 * points_.size()),
               [&](int i, int /*thread*/) {
                 const algo::Image level = algo::view_of(levels_[points_[i].level]);
                 descriptors_[i] = describe(level.channel(0).as<std::uint8_t>(), points_[i]);
               });
}

/// As in cv::ORB, FAST's score makes a short list of twice the quota, and Harris' measure decides.
void FeatureFinder::rank_by_harris(algo::Plane<std::uint8_t> image, int level, int quota) {
  keep_strongest(corners_, 2 * quota, Ties::all, score_of);
  ranked_.clear();
  for (const algo::Corner& corner : corners_) {
    const float response =
        algo::harris_response(&image(static_cast<int>(corner.x), corner.y()), image.row_stride);
    ranked_.push_back({corner, response, -1, level});
  }
  keep_strongest(ranked_, quota, Ties::first,
                 [](const algo::OrbPoint& point) { return point.response; });
}

}  // namespace fourcorner::cpu
