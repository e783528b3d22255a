#include "engine/volume/block_io.hpp"

#include <cfloat>
#include <opencv2/core.hpp>

#include "algo/basics.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

bool can_have_holes(const Subject& subject) {
  return (subject.has_nan_holes && subject.in.sample_depth >= CV_32F) ||
         !std::isnan(subject.no_data);
}

bool is_hole(const Subject& subject, float value) {
  return std::isnan(value) ? subject.has_nan_holes : value == static_cast<float>(subject.no_data);
}

/// A row that is all holes repeats the one above.
void bridge_holes(const Subject& subject, cv::Mat1f& rows) {
  for (int y = 0; y < rows.rows; ++y) {
    float* const row = rows[y];
    for (int first = 0, end = 0; first < rows.cols; first = end + 1) {
      for (end = first; end < rows.cols && is_hole(subject, row[end]);) ++end;
      for (int x = first; x < end; ++x) {
        if (first == 0 && end == rows.cols) {
          row[x] = y > 0 ? rows(y - 1, x) : 0;
          continue;
        }
        row[x] = std::lerp(row[first > 0 ? first - 1 : end], row[end < rows.cols ? end : first - 1],
                           static_cast<float>(x - first + 1) / static_cast<float>(end - first + 1));
      }
    }
  }
}

/// Calls `action(from, to)` with the runs that `count` samples from `start` on make of a circle.
template <class Action>
void for_each_run(int start, int count, int period, Action action) {
  for (int done = 0; done < count;) {
    const int from = algo::modulo(start + done, period);
    const int length = std::min(count - done, period - from);
    action(cv::Range(from, from + length), cv::Range(done, done + length));
    done += length;
  }
}

}  // namespace

void start_plane(const Subject& subject, int plane, SampleSums& sums) {
  const cv::Mat samples = subject.in.read(plane, {0, subject.in.size[1]});
  cv::Mat converted;
  samples.convertTo(converted, subject.out.sample_depth);
  subject.out.write(plane, 0, converted);

  cv::Mat values = samples(subject.region);
  if (can_have_holes(subject)) {
    cv::Mat1f bridged;
    values.convertTo(bridged, CV_32F);
    bridge_holes(subject, bridged);
    values = bridged;
  }
  if (!cv::checkRange(values, true, nullptr, -FLT_MAX, FLT_MAX)) {
    throw InputError(std::string("the volume holds ") + (subject.has_nan_holes ? "" : "NaN or ") +
                     "infinity; replace it with numbers first");
  }
  double low = 0;
  double high = 0;
  cv::minMaxIdx(values, &low, &high);
  sums = {std::min(sums.low, low), std::max(sums.high, high), sums.sum + cv::sum(values)[0],
          sums.count + static_cast<double>(values.total()),
          sums.negatives + (low < 0 ? cv::countNonZero(values < 0) : 0)};
}

void load_block(const Subject& subject, const BlockPlan& plan, const BlockPlace& place,
                VolumeBackend& backend) {
  const cv::Rect& region = subject.region;
  const cv::Mat1f padded(plan.size[1], plan.padded[2], 0.F);
  cv::Mat1f own = padded.colRange(0, plan.size[2]);
  for (int z = 0; z < plan.size[0]; ++z) {
    const int plane = algo::modulo(place[0].start + z, subject.in.size[0]);
    for_each_run(place[1].start, own.rows, region.height, [&](cv::Range rows, cv::Range to_rows) {
      const cv::Mat band = subject.in.read(plane, rows + region.y);
      for_each_run(place[2].start, own.cols, region.width, [&](cv::Range columns, cv::Range to) {
        band.colRange(columns + region.x).convertTo(own(to_rows, to), CV_32F);
      });
    });
    if (can_have_holes(subject)) bridge_holes(subject, own);
    backend.put(z, padded);
  }
}

void store_block(const Subject& subject, const BlockPlan& plan, const BlockPlace& place,
                 VolumeBackend& backend) {
  const cv::Range rows = place[1].kept + subject.region.y;
  cv::Mat1f padded(rows.size(), plan.padded[2]);
  cv::Mat1f own = padded.colRange(place[2].kept - place[2].start);
  cv::Mat1f before;
  for (int plane = place[0].kept.start; plane < place[0].kept.end; ++plane) {
    backend.get(plane - place[0].start, place[1].kept.start - place[1].start, padded);
    const cv::Mat band = subject.out.read(plane, rows);
    cv::Mat part = band.colRange(place[2].kept + subject.region.x);
    if (can_have_holes(subject)) {
      part.convertTo(before, CV_32F);
      own.forEach([&](float& value, const int* at) {
        if (is_hole(subject, before(at[0], at[1]))) value = before(at[0], at[1]);
      });
    }
    own.convertTo(part, part.depth());
    subject.out.write(plane, rows.start, band);
  }
}

}  // namespace fourcorner
