#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace fourcorner::app::viewer {

/// An image and its halvings, so that showing any part costs the same whatever its size.
class Pyramid {
 public:
  /// Means keep fine patterns from turning into moire. Maxima keep a spectrum's peaks.
  enum class Halving { mean, maximum };

  Pyramid() = default;
  explicit Pyramid(const cv::Mat& image, Halving halving = Halving::mean);

  const cv::Mat& image() const { return levels_.front(); }
  /// Returns the `visible` part of the image, stretched over `whole`. A `depth` of -1 keeps it.
  cv::Mat resampled(cv::Rect2d whole, cv::Rect visible, int depth = -1) const;

 private:
  std::vector<cv::Mat> levels_;
  Halving halving_ = Halving::mean;
};

}  // namespace fourcorner::app::viewer
