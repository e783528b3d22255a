#include "engine/crop.hpp"

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"
#include "fourcorner/error.hpp"
#include "motion/records.hpp"

namespace fourcorner {
namespace {

/// The first and the last column of a row that are filled.
struct Span {
  double first;
  double last;

  /// Keeps the columns x at which `slope` x + `offset` lies from 0 to `end`.
  void narrow(double slope, double offset, double end) {
    if (slope == 0) {
      if (offset < 0 || offset > end) last = -1;
      return;
    }
    first = std::max(first, std::min(-offset / slope, (end - offset) / slope));
    last = std::min(last, std::max(-offset / slope, (end - offset) / slope));
  }
};

/// A mosaic, a video's colour planes and its fields each repeat after some pixels.
cv::Size step_of(const FrameLayout& layout) {
  const int side = layout.is_mosaic || layout.is_video ? 2 : 1;
  return {side, layout.has_fields ? 4 : side};
}

}  // namespace

cv::Rect shared_part(const std::vector<motion::Waypoint>& frames) {
  std::vector<Span> rows(frames.front().size.height, {0, max_frame_side});
  for (const motion::Waypoint& frame : frames) {
    rows.resize(std::min<std::size_t>(rows.size(), frame.size.height));
    const motion::AlignRecord record = motion::record_of(*frame.alignment);
    for (int y = 0; y < std::ssize(rows); ++y) {
      const motion::Affine& warp =
          record.moments[(y ^ frame.layout.first_field) & (record.count - 1)].warp;
      const motion::Point<double> start = warp({0.5, y + 0.5});
      rows[y].narrow(1, 0.5, frame.size.width);
      rows[y].narrow(warp.xx, start.x, frame.size.width);
      rows[y].narrow(warp.yx, start.y, frame.size.height);
    }
  }
  const cv::Size step = step_of(frames.front().layout);
  cv::Rect best;
  for (int top = 0; top < std::ssize(rows); top += step.height) {
    Span all = rows[top];
    for (int y = top; y < std::ssize(rows); ++y) {
      all = {std::max(all.first, rows[y].first), std::min(all.last, rows[y].last)};
      if (all.first > all.last) break;
      const int left = algo::round_up(cvCeil(all.first), step.width);
      const cv::Rect part(left, top, (cvFloor(all.last) + 1 - left) / step.width * step.width,
                          (y + 1 - top) / step.height * step.height);
      if (part.area() > best.area()) best = part;
    }
  }
  return best;
}

void mask_to_crop(Frame& frame, bool detects) {
  const cv::Rect part = frame.alignment ? frame.alignment->crop : cv::Rect();
  if (part.empty()) return;
  if ((part & cv::Rect({}, frame.size())) != part)
    throw InputError("the alignment's crop does not lie within the frame");
  if (!detects) return;
  cv::Mat1b mask(frame.size(), 0);
  frame.mask.empty() ? void(mask(part) = 255) : frame.mask(part).copyTo(mask(part));
  frame.mask = mask;
}

void crop_result(Result& result, bool moves_other_keypoints) {
  const cv::Size whole = result.input.size();
  const cv::Rect part = result.alignment ? result.alignment->crop : cv::Rect();
  if (part.empty() || part.size() == whole) return;
  if (!result.filtered.empty()) result.filtered = result.filtered(part).clone();
  if (DeviceImage& image = result.device_filtered; image.data != nullptr) {
    image.data = cv::Mat(whole, image.type, const_cast<void*>(image.data), image.step)(part).data;
    image.size = part.size();
  }
  const cv::Point2f corner = part.tl();
  for (cv::KeyPoint& point : result.keypoints) point.pt -= corner;
  if (moves_other_keypoints) {
    for (cv::KeyPoint& point : result.matches.other_keypoints) point.pt -= corner;
  }
  for (Track& track : result.tracks) {
    track.point -= corner;
    for (cv::Point2f& point : track.tail) point -= corner;
  }
  result.info.uncropped = whole;
  result.info.warp = result.info.warp * cv::Matx33d(1, 0, part.x, 0, 1, part.y, 0, 0, 1);
}

}  // namespace fourcorner
