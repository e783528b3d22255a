#pragma once

// Takes frames for a scene that shifts behind something that stays put. Without their mean they
// hold only the scene, so its shifts can be fitted whatever the rest looks like.

#include <complex>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace fourcorner::sequence {

using Spectrum = cv::Mat_<std::complex<float>>;

/// Returns the frequency of a spectrum's bin, in radians a pixel.
cv::Point2d frequency_at(cv::Size size, cv::Point bin);

/// How each frame's shift turns the phase of each bin.
class Phases {
 public:
  Phases(cv::Size size, const std::vector<cv::Point2d>& shifts);

  std::complex<float> at(int frame, cv::Point bin) const {
    return across_(frame, bin.x) * down_(frame, bin.y);
  }
  std::complex<float> mean_at(cv::Point bin) const;

 private:
  Spectrum across_;
  Spectrum down_;
};

struct MovingLayer {
  std::vector<cv::Point2d> shifts{};  ///< It is empty if nothing moves.
  /// Of what changes beyond the noise, it accounts for this share more than chance would.
  double explained = 0;
  double noise = 0;  ///< This is a bin's power.
};

/// `changes` are the frames' spectra, less their mean.
MovingLayer fit_moving_layer(const std::vector<Spectrum>& changes);

}  // namespace fourcorner::sequence
