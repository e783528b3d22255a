#include "engine/named_image.hpp"

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"

namespace fourcorner {

const cv::Mat& NamedImage::single() const {
  if (channels.size() != 1 || channels.front().size() != 1)
    throw InputError("expected a single image, not a stack or a video");
  return channels.front().front();
}

NamedImages images_from(ImageLookup lookup) {
  return [lookup = std::move(lookup)](const std::string& path, Named /*kind*/) {
    const cv::Mat image = lookup ? lookup(path) : cv::Mat();
    if (image.empty()) throw InputError("there is no such image");
    std::vector<cv::Mat> planes;
    if (image.dims != 3) planes.push_back(image);
    for (int z = 0; image.dims == 3 && z < image.size[0]; ++z)
      planes.push_back(image.row(z).clone().reshape(0, {image.size[1], image.size[2]}));
    check_frame({.image = planes.front()});
    return NamedImage{{planes}};
  };
}

cv::Mat1d brightness(const cv::Mat& image) {
  cv::Mat1d sum(image.size(), 0.0);
  cv::Mat channel;
  for (int index = 0; index < (image.channels() < 3 ? 1 : 3); ++index) {
    cv::extractChannel(image, channel, index);
    cv::add(sum, channel, sum, cv::noArray(), CV_64F);
  }
  return sum;
}

cv::Mat1f grey_of(const cv::Mat& image) {
  cv::Mat1f weights(1, image.channels(), 0.F);
  weights(0) = 1;
  if (image.channels() >= 3)
    cv::Mat1f({1, 3}, {0.114F, 0.587F, 0.299F}).copyTo(weights.colRange(0, 3));
  cv::Mat values;
  image.convertTo(values, CV_32F);
  cv::transform(values, values, weights);
  return values;
}

}  // namespace fourcorner
