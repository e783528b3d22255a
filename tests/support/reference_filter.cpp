#include "support/reference_filter.hpp"

#include <cmath>
#include <map>

#include "support/images.hpp"

namespace fourcorner::test {
namespace {

Gain gaussian(double cutoff) {
  return
      [=](double fx, double fy) { return std::pow(2, -std::pow(std::hypot(fx, fy) / cutoff, 2)); };
}

Gain butterworth(double cutoff, int order) {
  return [=](double fx, double fy) {
    return 1 / (1 + std::pow(std::hypot(fx, fy) / cutoff, 2 * order));
  };
}

Gain ideal(double cutoff) {
  return [=](double fx, double fy) { return std::hypot(fx, fy) <= cutoff ? 1.0 : 0.0; };
}

Gain blur(double sigma) {
  return [=](double fx, double fy) {
    return std::exp(-2 * std::pow(CV_PI * sigma * std::hypot(fx, fy), 2));
  };
}

Gain sharpen(double sigma, double amount) {
  return [=](double fx, double fy) { return 1 + amount * (1 - blur(sigma)(fx, fy)); };
}

Gain notch(double x, double y, double radius) {
  return [=](double fx, double fy) {
    return (1 - gaussian(radius)(fx - x, fy - y)) * (1 - gaussian(radius)(fx + x, fy + y));
  };
}

Gain one_minus(const Gain& gain) {
  return [=](double fx, double fy) { return 1 - gain(fx, fy); };
}

Gain times(const Gain& a, const Gain& b) {
  return [=](double fx, double fy) { return a(fx, fy) * b(fx, fy); };
}

cv::Mat circular_filter(const cv::Mat& image, const Gain& gain) {
  const auto frequency = [](int bin, int length) {
    return (bin > length / 2 ? bin - length : bin) / double(length);
  };
  cv::Mat2d spectrum;
  cv::dft(image, spectrum, cv::DFT_COMPLEX_OUTPUT);
  for (int y = 0; y < spectrum.rows; ++y) {
    for (int x = 0; x < spectrum.cols; ++x) {
      spectrum(y, x) *= gain(frequency(x, spectrum.cols), frequency(y, spectrum.rows));
    }
  }
  cv::idft(spectrum, spectrum, cv::DFT_SCALE);
  cv::Mat real;
  cv::extractChannel(spectrum, real, 0);
  return real;
}

}  // namespace

const std::vector<FilterCase>& filter_cases() {
  static const std::vector<FilterCase> cases{
      {"{type: lowpass, cutoff: 0.25}", gaussian(0.25)},
      {"{type: lowpass, period: 25}", gaussian(0.04)},
      {"{type: lowpass, shape: butterworth, cutoff: 0.25}", butterworth(0.25, 2)},
      {"{type: lowpass, shape: butterworth, cutoff: 0.05, order: 1}", butterworth(0.05, 1)},
      {"{type: lowpass, shape: butterworth, cutoff: 0.1, order: 8}", butterworth(0.1, 8)},
      {"{type: lowpass, shape: ideal, cutoff: 0.2}", ideal(0.2), false, false},
      {"{type: highpass, cutoff: 0.03}", one_minus(gaussian(0.03)), true},
      {"{type: highpass, shape: butterworth, cutoff: 0.1, keep_mean: false}",
       one_minus(butterworth(0.1, 2))},
      {"{type: highpass, shape: ideal, cutoff: 0.2}", one_minus(ideal(0.2)), true, false},
      {"{type: bandpass, low: 0.05, high: 0.2}", times(one_minus(gaussian(0.05)), gaussian(0.2)),
       true},
      {"{type: bandstop, shape: butterworth, order: 3, low: 0.08, high: 0.15}",
       one_minus(times(one_minus(butterworth(0.08, 3)), butterworth(0.15, 3)))},
      {"{type: blur, sigma: 0.7}", blur(0.7)},
      {"{type: blur, sigma: 12}", blur(12)},
      {"{type: sharpen, sigma: 1.5, amount: 2}", sharpen(1.5, 2)},
      {"{type: notch, fx: 0.125, fy: -0.0625, radius: 0.02}", notch(0.125, -0.0625, 0.02)},
      {"{type: notch, fx: 0.2, fy: 0.1}, {type: sharpen}, {type: highpass, cutoff: 0.02}",
       times(times(notch(0.2, 0.1, 0.01), sharpen(1, 1)), one_minus(gaussian(0.02))), true},
  };
  return cases;
}

cv::Mat reference_kernel(const Gain& gain, int side) {
  cv::Mat1d impulse(side, side, 0.0);
  impulse(0, 0) = 1;
  return circular_filter(impulse, gain);
}

cv::Mat shifted_right(const cv::Mat& image, const std::string& border) {
  cv::Mat wider;
  cv::copyMakeBorder(image, wider, 0, 0, 1, 0, opencv_border(border));
  return wider.colRange(0, image.cols);
}

int opencv_border(const std::string& border) {
  static const std::map<std::string, int> modes{{"reflect", cv::BORDER_REFLECT},
                                                {"replicate", cv::BORDER_REPLICATE},
                                                {"wrap", cv::BORDER_WRAP},
                                                {"zero", cv::BORDER_CONSTANT}};
  return modes.at(border);
}

cv::Mat reference_filter(const cv::Mat& image, const FilterCase& filter, const std::string& border,
                         int margin) {
  // Wrapped and mirrored images are periodic, so for them one period is the endless extension.
  cv::Point before(0, 0);
  cv::Size size = border == "reflect" ? image.size() * 2 : image.size();
  if (border == "replicate" || border == "zero") {
    before = {margin, margin};
    size = {cv::getOptimalDFTSize(image.cols + 2 * margin),
            cv::getOptimalDFTSize(image.rows + 2 * margin)};
  }
  cv::Mat extended;
  cv::copyMakeBorder(as_depth(image, CV_64F), extended, before.y,
                     size.height - image.rows - before.y, before.x,
                     size.width - image.cols - before.x, opencv_border(border));
  const cv::Mat filtered = circular_filter(extended, filter.gain)(cv::Rect(before, image.size()));
  return filtered + (filter.keeps_mean ? cv::mean(image)[0] : 0);
}

}  // namespace fourcorner::test
