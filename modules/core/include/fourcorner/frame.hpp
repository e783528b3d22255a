#pragma once

#include <chrono>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <opencv2/core/types.hpp>
#include <vector>

namespace fourcorner {

struct Frame {
  /// CV_8U, CV_16U, CV_32F or CV_64F; grey, grey with alpha, BGR or BGRA; any row stride.
  cv::Mat image{};
  std::int64_t index = 0;                            ///< Counts from 0 within its source.
  double time = 0;                                   ///< Seconds since the source's first frame.
  std::chrono::steady_clock::time_point captured{};  ///< Set by Pipeline, to measure latency.
};

/// A sinusoid that `deperiodic` removed.
struct Tone {
  float fx = 0;         ///< Cycles per pixel, from 0 to 0.5.
  float fy = 0;         ///< From -0.5 to 0.5.
  float amplitude = 0;  ///< In the input's units.
  int channel = 0;
};

struct Result {
  Frame input{};
  cv::Mat filtered{};  ///< Empty unless `output.save` has `filtered` or `overlay`.
  std::vector<cv::KeyPoint> keypoints{};
  std::vector<Tone> tones{};  ///< By channel, strongest first.
  cv::Mat spectrum{};  ///< Of the input, as an 8-bit picture; if `output.save` has `spectrum`.
};

/// Hands out images in the memory that the back end reads fastest: pinned, for CUDA. It is safe to
/// call from any thread, and the images stay valid after it is gone.
class ImageAllocator {
 public:
  virtual ~ImageAllocator() = default;
  virtual cv::Mat allocate(cv::Size size, int type) = 0;
};

}  // namespace fourcorner
