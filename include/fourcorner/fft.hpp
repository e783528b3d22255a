#pragma once

// The transforms under the filters, on cv::Mat: cuFFT on a GPU, FFTW otherwise.
// Real arrays have one channel and complex ones two. Mistakes throw Error.

#include <memory>
#include <opencv2/core/mat.hpp>

#include "fourcorner/error.hpp"
#include "fourcorner/fft_options.hpp"

namespace fourcorner {

/// Planned once and run many times, by one thread at a time.
///
/// An array's dimensions are the batch and then the shape. A batch of 1 is left out, except in
/// one dimension, where each row of a matrix is a transform.
class FftPlan {
 public:
  explicit FftPlan(const FftOptions& options);
  ~FftPlan();
  FftPlan(FftPlan&& other) noexcept;
  FftPlan& operator=(FftPlan&& other) noexcept;

  /// `input` is left as it is, unless it is also `output`. It may be a view with any strides.
  void execute(const cv::Mat& input, cv::Mat& output);

  /// Transforms `data` in its own memory. It is laid out as the complex side; the real side of a
  /// real transform is the first n values of each row of `data.reshape(1)`.
  void execute_in_place(cv::Mat& data);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Which part of a convolution to return: all of it, the part of `image`'s size with the kernel
/// centred at (width / 2, height / 2), or the part where the kernel lies wholly inside.
enum class ConvolutionPart { full, same, valid };

/// Linear 2D convolution of CV_32F or CV_64F arrays of one depth, with zeros outside them.
/// The result is complex if either of them is.
cv::Mat convolve(const cv::Mat& image, const cv::Mat& kernel,
                 ConvolutionPart part = ConvolutionPart::full,
                 BackendChoice backend = BackendChoice::automatic);

}  // namespace fourcorner
