#include "cuda/features/feature_finder.hpp"

#include <utility>

#include "algo/keypoints.hpp"
#include "filter/frame_filter.hpp"

namespace fourcorner::gpu {
namespace {

bool can_drop(const FeatureOptions& features) {
  return features.detector == Detector::orb || features.max_count > 0 || features.grid.cell > 0;
}

algo::Plane<std::uint8_t> plane_in(DeviceBuffer<std::byte>& buffer, algo::Extent size) {
  return filter::image_in(buffer, size, 1, algo::Depth::u8).channel(0).as<std::uint8_t>();
}

}  // namespace

void FeatureLists::add_downloads(const FeatureOptions& features, ListDownloads& downloads) const {
  const std::uint32_t* const count = &counts_.device_data()->keypoints;
  downloads.add(counts_.download());
  if (features.detector == Detector::fast) return downloads.add(corners_.download(count));
  downloads.add(points_.download(count));
  downloads.add(descriptors_.download(count));
  if (has_matches_) downloads.add(matches_.download(count));
}

void FeatureLists::fill(const FeatureOptions& features, const Stream& stream, Result& result,
                        ListKeypoints* later) {
  const FeatureCounts& counts = counts_.items(1, stream).front();
  if (can_drop(features)) result.dropped_keypoints = counts.dropped;
  if (features.detector == Detector::fast) {
    const std::span<const algo::Corner> corners = corners_.items(counts.keypoints, stream);
    if (later == nullptr) return algo::append_keypoints(corners, features.nonmax, result.keypoints);
    *later = [kept = std::vector(corners.begin(), corners.end()),
              nonmax = features.nonmax](std::vector<cv::KeyPoint>& keypoints) {
      algo::append_keypoints(kept, nonmax, keypoints);
    };
    return;
  }
  algo::append_keypoints(points_.items(counts.keypoints, stream), pyramid_, result.keypoints);
  result.descriptors = algo::descriptor_matrix(descriptors_.items(counts.keypoints, stream));
  if (has_matches_)
    result.matches.pairs = algo::match_pairs(matches_.items(counts.keypoints, stream));
}

void FeatureFinder::find(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
                         const FeatureOptions& features, FeatureLists& lists) {
  const algo::FastRule rule = algo::fast_rule(features, mask);
  if (can_drop(features)) {
    FOURCORNER_CHECK(
        cudaMemsetAsync(lists.counts_.device_data(), 0, sizeof(FeatureCounts), stream_.get()));
  }
  if (features.detector == Detector::fast) return find_fast(grey, rule, features, lists);
  find_orb(grey, rule, features, lists);
}

void FeatureFinder::describe(algo::Plane<std::uint8_t> grey, const FeatureOptions& features,
                             const std::vector<cv::KeyPoint>& given, FeatureLists& lists) {
  FeatureCounts* const counts = lists.counts_.device_data();
  FOURCORNER_CHECK(cudaMemsetAsync(counts, 0, sizeof(FeatureCounts), stream_.get()));
  algo::Pyramid& pyramid = lists.pyramid_ = algo::Pyramid(grey.size, features);
  const std::vector<algo::OrbPoint> points = algo::orb_points(given, pyramid);
  pyramid.max_points = std::max(pyramid.max_points, static_cast<int>(points.size()));
  OrbLevels orb{pyramid.count, {}};
  orb.at[0].image = grey;
  for (int index = 1; index < pyramid.count; ++index) {
    orb.at[index].image = plane_in(levels_[index].pixels, pyramid.levels[index].size);
    shrink(orb.at[index - 1].image, orb.at[index].image, stream_);
  }
  algo::OrbPoint* const on_device = lists.points_.reserve(pyramid.max_points);
  // A copy from plain memory has left it by the time that the call returns.
  stream_.copy(points.data(), on_device, points.size() * sizeof(algo::OrbPoint));
  describe_given(orb, static_cast<int>(points.size()), on_device,
                 lists.descriptors_.reserve(pyramid.max_points), counts, stream_);
}

void FeatureFinder::find_fast(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                              const FeatureOptions& features, FeatureLists& lists) {
  FeatureCounts* const counts = lists.counts_.device_data();
  const std::size_t most = FastDetector::max_corners(grey.size, rule);
  if (features.max_count == 0) {
    return fast_.detect(grey, rule, features, lists.corners_.reserve(most), &counts->keypoints,
                        &counts->dropped, stream_);
  }
  DeviceBuffer<algo::Corner>& all = levels_[0].corners;
  all.reserve(most);
  fast_.detect(grey, rule, features, all.data(), counts->found, &counts->dropped, stream_);
  keep_strongest(all.data(), features.max_count, lists.corners_.reserve(features.max_count), counts,
                 stream_);
}

void FeatureFinder::find_orb(algo::Plane<std::uint8_t> grey, algo::FastRule rule,
                             const FeatureOptions& features, FeatureLists& lists) {
  FeatureCounts* const counts = lists.counts_.device_data();
  const algo::Pyramid& pyramid = lists.pyramid_ = algo::Pyramid(grey.size, features);
  rule.margin = algo::orb_margin;
  OrbLevels orb{pyramid.count, {}};
  for (int index = 0; index < pyramid.count; ++index) {
    Level& level = levels_[index];
    if (index > 0) {
      const algo::Extent size = pyramid.levels[index].size;
      const auto smaller = plane_in(level.pixels, size);
      shrink(std::exchange(grey, smaller), smaller, stream_);
      if (rule.mask.data != nullptr) {
        const auto mask = plane_in(level.mask, size);
        shrink_mask(std::exchange(rule.mask, mask), mask, stream_);
      }
    }
    const std::size_t most = FastDetector::max_corners(grey.size, rule);
    level.corners.reserve(most);
    level.short_list.reserve(most);
    level.responses.reserve(most);
    fast_.detect(grey, rule, features, level.corners.data(), counts->found + index,
                 &counts->dropped, stream_);
    orb.at[index] = {grey, pyramid.levels[index].quota, level.corners.data(),
                     level.short_list.data(), level.responses.data()};
  }
  rank_and_describe(orb, pyramid.max_points, lists.points_.reserve(pyramid.max_points),
                    lists.descriptors_.reserve(pyramid.max_points), counts, stream_);
}

}  // namespace fourcorner::gpu
