#pragma once

#include <opencv2/core/mat.hpp>

#include "algo/image_view.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner::algo {

inline Depth depth_of_type(int cv_type) {
  switch (CV_MAT_DEPTH(cv_type)) {
    case CV_8U: return Depth::u8;
    case CV_16U: return Depth::u16;
    case CV_32F: return Depth::f32;
    default: return Depth::f64;
  }
}

inline Image view_of(const cv::Mat& mat) {
  return {mat.data, {mat.cols, mat.rows}, mat.step[0], mat.channels(), depth_of_type(mat.type())};
}

/// Returns the frame's pixels, in whichever memory they lie.
inline Image pixels_of(const Frame& frame) {
  if (!frame.on_device()) return view_of(frame.image);
  const DeviceImage& image = frame.device_image;
  return view_of(cv::Mat(image.size, image.type, const_cast<void*>(image.data), image.step));
}

/// The plane's `data` is null if the matrix is empty.
inline Plane<std::uint8_t> bytes_of(const cv::Mat& mat) {
  return {mat.empty() ? nullptr : mat.data,
          {mat.cols, mat.rows},
          static_cast<std::ptrdiff_t>(mat.step[0])};
}

}  // namespace fourcorner::algo
