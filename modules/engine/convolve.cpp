#include <opencv2/core.hpp>

#include "algo/fft_size.hpp"
#include "fourcorner/fft.hpp"

namespace fourcorner {
namespace {

void check_operands(const cv::Mat& image, const cv::Mat& kernel) {
  for (const cv::Mat* array : {&image, &kernel}) {
    if (array->empty() || array->dims != 2 || array->channels() > 2 ||
        (array->depth() != CV_32F && array->depth() != CV_64F)) {
      throw Error("convolve takes 2D arrays of CV_32F or CV_64F, with one channel or two");
    }
    if (!cv::checkRange(*array)) throw InputError("convolve cannot take NaN or infinity");
  }
  if (image.depth() != kernel.depth()) throw Error("convolve takes two arrays of the same depth");
}

cv::Rect part_of(cv::Size image, cv::Size kernel, ConvolutionPart part) {
  const cv::Size overhang = kernel - cv::Size(1, 1);
  if (part == ConvolutionPart::full) return {{}, image + overhang};
  if (part == ConvolutionPart::same) return {{kernel.width / 2, kernel.height / 2}, image};
  if (kernel.width > image.width || kernel.height > image.height) {
    throw Error("a kernel that is larger than the image has no valid part");
  }
  return {cv::Point(overhang), image - overhang};
}

}  // namespace

cv::Mat convolve(const cv::Mat& image, const cv::Mat& kernel, ConvolutionPart part,
                 BackendChoice backend) {
  check_operands(image, kernel);
  const cv::Rect wanted = part_of(image.size(), kernel.size(), part);
  const int channels = std::max(image.channels(), kernel.channels());
  FftOptions options{.kind = channels == 1 ? FftKind::real_to_complex : FftKind::forward,
                     .shape = {algo::fast_length(image.rows + kernel.rows - 1),
                               algo::fast_length(image.cols + kernel.cols - 1)},
                     .precision = image.depth() == CV_64F ? Precision::float64 : Precision::float32,
                     .backend = backend};
  FftPlan forward(options);
  const auto spectrum_of = [&](const cv::Mat& array) {
    cv::Mat padded =
        cv::Mat::zeros(options.shape[0], options.shape[1], CV_MAKETYPE(array.depth(), channels));
    cv::Mat corner = padded(cv::Rect({}, array.size()));
    constexpr int same_channels[] = {0, 0, 1, 1};
    cv::mixChannels(&array, 1, &corner, 1, same_channels, array.channels());
    forward.execute(padded, padded);
    return padded;
  };
  cv::Mat product;
  cv::mulSpectrums(spectrum_of(image), spectrum_of(kernel), product, 0);

  options.kind = channels == 1 ? FftKind::complex_to_real : FftKind::inverse;
  options.scaling = FftScaling::by_length;
  FftPlan(options).execute(product, product);
  return product(wanted).clone();
}

}  // namespace fourcorner
