#pragma once

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "core/messages.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner::io {

/// Scales `from` into `to`. Interlaced fields are scaled one by one, so that they do not mix.
inline void scale_fields(const cv::Mat& from, bool has_fields, const cv::Mat& to) {
  const int fields = has_fields && from.rows % 2 == 0 && to.rows % 2 == 0 ? 2 : 1;
  for (int field = 0; field < fields; ++field) {
    const auto field_of = [&](const cv::Mat& image) {
      return cv::Mat(image.rows / fields, image.cols, image.type(), image.data + field * image.step,
                     fields * image.step);
    };
    const cv::Mat scaled = field_of(to);
    cv::resize(field_of(from), scaled, scaled.size(), 0, 0,
               from.total() > to.total() ? cv::INTER_AREA : cv::INTER_CUBIC);
  }
}

/// Scales a video's frame to the size of its first, as players do.
inline void scale_to_first(Frame& frame, cv::Size size, ImageAllocator& allocator,
                           Warnings& warnings) {
  if (frame.size() == size) return;
  const cv::Mat& from = frame.image;
  warnings.add(codes::converted,
               fmt::format("the frames of size {}x{} are scaled to the first size, {}x{}",
                           from.cols, from.rows, size.width, size.height));
  const cv::Mat to = allocator.allocate(size, from.type());
  scale_fields(from, frame.info.field_order != FieldOrder::progressive, to);
  frame.image = to;
}

}  // namespace fourcorner::io
