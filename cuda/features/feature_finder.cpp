#include "cuda/features/feature_finder.hpp"

#include "algo/keypoints.hpp"
#include "filter/frame_filter.hpp"

namespace fourcorner::gpu {
namespace {

bool can_drop(const FeatureOptions& features) {
  return features.detector == Detector::orb || features.max_count > 0 || features.grid.cell > 0;
}

}  // namespace

void FeatureLists::add_downloads(const FeatureOptions& features, ListDownloads& downloads) const {
  const std::uint32_t* const count = &counts_.device_data()->keypoints;
  downloads.add(counts_.download());
  if (features.detector == Detector::fast) return downloads.add(corners_.download(count));
  downloads.add(points_.download(count));
  downloads.add(descriptors_.download(count));
  if (features.match.against != MatchTarget::none) downloads.add(matches_.download(count));
}

void FeatureLists::fill(const FeatureOptions& features, const Stream& stream, Result& result) {
  const FeatureCounts& counts = counts_.items(1, stream).front();
  if (can_drop(features)) result.dropped_keypoints = counts.dropped;
  if (features.detector == Detector::fast) {
    return algo::append_keypoints(corners_.items(counts.keypoints, stream), features.nonmax,
                                  result.keypoints);
  }
  algo::append_keypoints(points_.items(counts.keypoints, stream), pyramid_, result.keypoints);
  result.descriptors = algo::descriptor_matrix(descriptors_.items(counts.keypoints, stream));
  if (features.match.against != MatchTarget::none) {
    result.matches.pairs = algo::match_pairs(matches_.items(counts.keypoints, stream));
  }
}

FeatureFinder::Kept::Kept(const Stream& stream) : stream_(stream) {
  FOURCORNER_CHECK(cudaMemsetAsync(count_.data(), 0, sizeof(std::uint32_t), stream.get()));
}

void FeatureFinder::Kept::assign(const void* descriptors, const std::uint32_t* count,
                                 int capacity) {
  descriptors_.reserve(capacity);
  FOURCORNER_CHECK(
      cudaMemcpyAsync(count_.data(), count, sizeof *count, cudaMemcpyDefault, stream_.get()));
  if (capacity == 0) return;
  FOURCORNER_CHECK(cudaMemcpyAsync(descriptors_.data(), descriptors,
                                   capacity * sizeof(algo::Descriptor), cudaMemcpyDefault,
                                   stream_.get()));
}

void FeatureFinder::run(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
                        const std::shared_ptr<const Snapshot>& settings, FeatureLists& lists) {
  const FeatureOptions& features = settings->options.features;
  const algo::FastRule rule = algo::fast_rule(features, mask);
  if (can_drop(features)) {
    FOURCORNER_CHECK(
        cudaMemsetAsync(lists.counts_.device_data(), 0, sizeof(FeatureCounts), stream_.get()));
  }
  if (features.detector == Detector::fast) return find_fast(grey, rule, features, lists);
  find_orb(grey, rule, features, lists);
  if (features.match.against != MatchTarget::none) match(settings, lists);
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

void FeatureFinder::find_orb(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                             const FeatureOptions& features, FeatureLists& lists) {
  FeatureCounts* const counts = lists.counts_.device_data();
  const algo::Pyramid& pyramid = lists.pyramid_ = algo::Pyramid(grey.size, features);
  OrbLevels orb{pyramid.count, {}};
  for (int index = 0; index < pyramid.count; ++index) {
    Level& level = levels_[index];
    if (index > 0) {
      const algo::Image smaller =
          filter::image_in(level.pixels, pyramid.levels[index].size, 1, algo::Depth::u8);
      const auto plane = smaller.channel(0).as<std::uint8_t>();
      shrink(grey, plane, stream_);
      grey = plane;
    }
    const std::size_t most = FastDetector::max_corners(grey.size, rule);
    level.corners.reserve(most);
    level.short_list.reserve(most);
    level.responses.reserve(most);
    fast_.detect(grey, pyramid.rule_at(index, rule), features, level.corners.data(),
                 counts->found + index, &counts->dropped, stream_);
    orb.at[index] = {grey, pyramid.levels[index].quota, level.corners.data(),
                     level.short_list.data(), level.responses.data()};
  }
  rank_and_describe(orb, pyramid.max_points, lists.points_.reserve(pyramid.max_points),
                    lists.descriptors_.reserve(pyramid.max_points), counts, stream_);
}

void FeatureFinder::match(const std::shared_ptr<const Snapshot>& settings, FeatureLists& lists) {
  const MatchOptions& options = settings->options.features.match;
  const bool to_previous = options.against == MatchTarget::previous;
  if (!to_previous && reference_owner_ != settings) {
    const cv::Mat& descriptors = settings->reference_descriptors;
    // Copies from pageable memory have read their source by the time they return.
    const auto count = static_cast<std::uint32_t>(descriptors.rows);
    reference_.assign(descriptors.data, &count, descriptors.rows);
    reference_owner_ = settings;
  }
  const DescriptorList queries{lists.descriptors_.device_data(),
                               &lists.counts_.device_data()->keypoints, lists.pyramid_.max_points};
  const DescriptorList others = (to_previous ? previous_ : reference_).list();
  nearest_.reserve(queries.capacity + others.capacity);
  match_descriptors(queries, others, {options.cross_check, options.ratio}, nearest_.data(),
                    lists.matches_.reserve(queries.capacity), stream_);
  if (to_previous) previous_.assign(queries.items, queries.count, queries.capacity);
}

}  // namespace fourcorner::gpu
