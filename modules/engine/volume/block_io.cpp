#include "engine/volume/block_io.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "algo/bridge.hpp"
#include "core/frame_rules.hpp"
#include "engine/sequence/tiler.hpp"

namespace fourcorner {
namespace {

algo::VolumeHoles holes_of(const VolumeScope& scope) {
  return {scope.has_nan_holes, static_cast<float>(scope.no_data), scope.has_fill_holes};
}

/// A row that is all holes repeats the one above, or the first with data. Returns false without
/// any.
bool bridge_holes(const VolumeScope& scope, cv::Mat1f& rows) {
  int first = -1;
  for (int y = 0; y < rows.rows; ++y) {
    if (algo::bridge_row(rows[y], rows.cols, holes_of(scope))) {
      first = first < 0 ? y : first;
    } else if (first >= 0) {
      rows.row(y - 1).copyTo(rows.row(y));
    }
  }
  for (int y = 0; y < first; ++y) rows.row(first).copyTo(rows.row(y));
  if (first < 0) rows = 0;
  return first >= 0;
}

bool can_have_holes(int depth, const VolumeScope& scope) {
  return (scope.has_nan_holes && depth >= CV_32F) || !std::isnan(scope.no_data);
}

}  // namespace

bool add_plane(const cv::Mat& samples, const VolumeScope& scope, SampleSums& sums) {
  cv::Mat values = samples(scope.region);
  if (can_have_holes(samples.depth(), scope)) {
    cv::Mat1f bridged;
    values.convertTo(bridged, CV_32F);
    if (!bridge_holes(scope, bridged)) return false;
    values = bridged;
  }
  if (values.depth() > CV_16U &&
      !cv::checkRange(values, true, nullptr, -algo::largest_filtered_float,
                      algo::largest_filtered_float))
    throw_non_finite_volume(scope.has_nan_holes);
  add_samples(values, {}, sums);
  return true;
}

HostBlockIo::HostBlockIo(const Planes& in, Planes& out, const VolumeScope& scope,
                         const BlockPlan& plan, VolumeBackend& backend, bool has_whole_rows)
    : in_(in),
      out_(out),
      scope_(scope),
      can_have_holes_(can_have_holes(in.sample_depth, scope)),
      replaces_all_(has_whole_rows && !can_have_holes_ &&
                    scope.region.size() == cv::Size(in.size[2], in.size[1])),
      plan_(plan),
      backend_(backend) {}

std::optional<SampleSums> HostBlockIo::start(const std::function<bool()>& goes_on) {
  SampleSums sums;
  planes_with_data_.clear();
  for (int plane = 0; plane < in_.size[0]; ++plane) {
    if (!goes_on()) return {};
    start_plane(plane, sums);
  }
  return sums;
}

void HostBlockIo::start_plane(int plane, SampleSums& sums) {
  const cv::Mat samples = in_.read(plane, {0, in_.size[1]});
  if (!replaces_all_) out_.write(plane, 0, in_depth(samples, out_.sample_depth));
  if (add_plane(samples, scope_, sums)) planes_with_data_.push_back(plane);
}

/// A plane that is all holes is filled as such a row is.
int HostBlockIo::stand_in_for(int plane) const {
  if (planes_with_data_.empty()) return plane;
  const auto later = std::ranges::upper_bound(planes_with_data_, plane);
  return later == planes_with_data_.begin() ? *later : later[-1];
}

void HostBlockIo::load(const BlockPlace& place) {
  const cv::Rect& region = scope_.region;
  const cv::Mat1f padded(plan_.size[1], plan_.padded[2], 0.F);
  cv::Mat1f own = padded.colRange(0, plan_.size[2]);
  for (int z = 0; z < plan_.size[0]; ++z) {
    const int plane = stand_in_for(algo::modulo(place[0].start + z, in_.size[0]));
    for_each_run(place[1].start, own.rows, region.height, [&](cv::Range rows, cv::Range to_rows) {
      const cv::Mat band = in_.read(plane, rows + region.y);
      for_each_run(place[2].start, own.cols, region.width, [&](cv::Range columns, cv::Range to) {
        band.colRange(columns + region.x).convertTo(own(to_rows, to), CV_32F);
      });
    });
    if (can_have_holes_) bridge_holes(scope_, own);
    backend_.put(z, padded);
  }
}

void HostBlockIo::store(const BlockPlace& place) {
  const cv::Range rows = place[1].kept + scope_.region.y;
  cv::Mat1f padded(rows.size(), plan_.padded[2]);
  cv::Mat1f own = padded.colRange(place[2].kept - place[2].start);
  cv::Mat1f before;
  for (int plane = place[0].kept.start; plane < place[0].kept.end; ++plane) {
    backend_.get(plane - place[0].start, place[1].kept.start - place[1].start, padded);
    if (replaces_all_) {
      out_.write(plane, rows.start, in_depth(own, out_.sample_depth));
      continue;
    }
    const cv::Mat band = out_.read(plane, rows);
    cv::Mat part = band.colRange(place[2].kept + scope_.region.x);
    if (can_have_holes_) {
      part.convertTo(before, CV_32F);
      own.forEach([&](float& value, const int* at) {
        if (holes_of(scope_)(before(at[0], at[1]))) value = before(at[0], at[1]);
      });
    }
    own.convertTo(part, part.depth());
    out_.write(plane, rows.start, band);
  }
}

}  // namespace fourcorner
