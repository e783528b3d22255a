#include "support/images.hpp"

#include <filesystem>
#include <opencv2/features2d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "fourcorner/source.hpp"

namespace fourcorner::test {

cv::Mat noise(cv::Size size, int type, int seed) {
  cv::Mat image(size, type);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, image.depth() == CV_16U ? 65536 : 256);
  return image;
}

cv::Mat scene(cv::Size size, int seed) {
  cv::RNG random(seed);
  cv::Mat image(size, CV_8U, cv::Scalar(120));
  for (int shape = 0; shape < 4 + size.area() / 1500; ++shape) {
    const cv::Point centre(random.uniform(0, size.width), random.uniform(0, size.height));
    const int reach = random.uniform(6, 50);
    std::vector<cv::Point> corners(3);
    for (cv::Point& corner : corners) {
      corner = centre + cv::Point(random.uniform(-reach, reach), random.uniform(-reach, reach));
    }
    cv::fillConvexPoly(image, corners, random.uniform(45, 200), cv::LINE_AA);
  }
  return image + noise(size, CV_8U, seed) / 48;
}

cv::Mat wave(cv::Size size, double fx, double fy, double amplitude, double phase) {
  cv::Mat1d image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      image(y, x) = amplitude * std::cos(2 * CV_PI * (fx * x + fy * y) + phase);
    }
  }
  return image;
}

double amplitude_of(const cv::Mat& image, double fx, double fy) {
  const cv::Mat values = as_depth(grey(image), CV_64F) - cv::mean(grey(image));
  return std::hypot(values.dot(wave(image.size(), fx, fy)),
                    values.dot(wave(image.size(), fx, fy, 1, CV_PI / 2))) *
         2 / static_cast<double>(image.total());
}

cv::Mat with_pattern(const cv::Mat& image, const cv::Mat& pattern) {
  cv::Mat in_each_channel;
  cv::merge(std::vector(image.channels(), pattern), in_each_channel);
  return as_depth(as_depth(image, CV_64F) + in_each_channel, image.depth());
}

cv::Mat three_tones(cv::Size size, double phase) {
  return wave(size, 0.1137, 0.0713, 16, phase) + wave(size, -0.0419, 0.1931, 10, 1 - phase) +
         wave(size, 0.3171, 0.2293, 8, 2 + 3 * phase);
}

cv::Mat with_less_contrast(const cv::Mat& image) {
  cv::Mat reduced;
  image.convertTo(reduced, -1, 0.72, 35);
  return reduced;
}

cv::Mat read_image(const std::string& path) {
  cv::Mat image = cv::imread(path, cv::IMREAD_UNCHANGED);
  if (image.empty()) throw std::runtime_error("cannot read " + path);
  return image;
}

std::vector<Frame> read_frames(const std::string& input) {
  struct Heap final : ImageAllocator {
    cv::Mat allocate(cv::Size size, int type) override { return cv::Mat(size, type); }
  } heap;
  const auto source = open_source(input);
  std::vector<Frame> frames;
  for (Frame frame; source->read(frame, heap);) frames.push_back(frame);
  return frames;
}

void write_image(const std::string& path, const cv::Mat& image) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  if (!cv::imwrite(path, image)) throw std::runtime_error("cannot write " + path);
}

cv::Mat grey(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat converted;
  cv::cvtColor(image, converted, cv::COLOR_BGR2GRAY);
  return converted;
}

cv::Mat as_depth(const cv::Mat& image, int depth) {
  cv::Mat converted;
  image.convertTo(converted, depth);
  return converted;
}

double max_difference(const cv::Mat& a, const cv::Mat& b) {
  if (a.size() != b.size() || a.channels() != b.channels()) return INFINITY;
  const cv::Mat difference = as_depth(a, CV_64F) - as_depth(b, CV_64F);
  return cv::checkRange(difference) ? cv::norm(difference, cv::NORM_INF) : INFINITY;
}

double psnr(const cv::Mat& a, const cv::Mat& b) {
  return cv::PSNR(as_depth(a, CV_64F), as_depth(b, CV_64F), 255);
}

testing::AssertionResult same_pixels(const cv::Mat& a, const cv::Mat& b) {
  if (a.size() != b.size() || a.type() != b.type()) {
    return testing::AssertionFailure()
           << a.size() << " " << cv::typeToString(a.type()) << " against " << b.size() << " "
           << cv::typeToString(b.type());
  }
  const double difference = a.empty() ? 0 : max_difference(a, b);
  if (difference == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "pixels differ by up to " << difference;
}

testing::AssertionResult same_keypoints(const std::vector<cv::KeyPoint>& a,
                                        const std::vector<cv::KeyPoint>& b) {
  if (a.size() != b.size()) {
    return testing::AssertionFailure() << a.size() << " keypoints against " << b.size();
  }
  const auto fields = [](const cv::KeyPoint& point) {
    return std::tuple(point.pt.x, point.pt.y, point.size, point.angle, point.response, point.octave,
                      point.class_id);
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (fields(a[i]) == fields(b[i])) continue;
    return testing::AssertionFailure()
           << "keypoint " << i << " is " << testing::PrintToString(fields(a[i])) << " against "
           << testing::PrintToString(fields(b[i]));
  }
  return testing::AssertionSuccess();
}

std::vector<std::tuple<int, int, float>> tuples_of(const std::vector<cv::DMatch>& pairs) {
  std::vector<std::tuple<int, int, float>> fields;
  fields.reserve(pairs.size());
  for (const cv::DMatch& pair : pairs)
    fields.emplace_back(pair.queryIdx, pair.trainIdx, pair.distance);
  return fields;
}

std::vector<cv::KeyPoint> opencv_fast(const cv::Mat& image, int threshold, bool nonmax) {
  std::vector<cv::KeyPoint> keypoints;
  cv::FAST(grey(image), keypoints, threshold, nonmax);
  return keypoints;
}

cv::Mat staves(cv::Size size, int margin) {
  cv::Mat1b page(size, 235);
  cv::RNG random(1);
  for (int top = 40; top < size.height - 60; top += 96) {
    for (int line = 0; line < 5; ++line)
      page.row(top + 9 * line).colRange(margin, size.width - margin) = 25;
    for (int x = margin + 20; x < size.width - margin; x += random.uniform(12, 40))
      cv::circle(page, {x, top + random.uniform(0, 9) * 9 / 2}, 4, 25, cv::FILLED);
  }
  cv::GaussianBlur(page, page, {}, 0.6);
  return page + noise(size) / 40;
}

}  // namespace fourcorner::test
