#include <opencv2/imgcodecs.hpp>
#include <sstream>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"

namespace fourcorner::io {
namespace {

bool has_bmp_info_header(const std::string& bytes) {
  return bytes.starts_with("BM") && read_number(bytes, 14, 4, false) >= 40;
}

ImageInfo info_of(const std::string& bytes) {
  if (!has_bmp_info_header(bytes)) return {};
  const auto field = [&](std::size_t at) {
    return static_cast<std::int32_t>(read_number(bytes, at, 4, false));
  };
  return {from_pixels_a_metre(field(38), field(42))};
}

/// OpenCV allocates before it says how large an image is, so the common headers are read here.
void check_declared_size(const std::string& bytes) {
  if (has_bmp_info_header(bytes)) {
    const auto side = [&](std::size_t at) {
      return std::abs(std::int64_t{static_cast<std::int32_t>(read_number(bytes, at, 4, false))});
    };
    check_frame_size(side(18), side(22));
  } else if (bytes.starts_with('P') && bytes.size() > 2 && bytes[1] >= '1' && bytes[1] <= '6') {
    std::istringstream header(bytes.substr(2, 4096));
    std::int64_t sides[2] = {};
    for (std::int64_t& side : sides) {
      while ((header >> std::ws).peek() == '#') header.ignore(4096, '\n');
      header >> side;
    }
    if (header) check_frame_size(sides[0], sides[1]);
  }
}

}  // namespace

Frame read_with_opencv(const std::filesystem::path& path, ImageAllocator& allocator) {
  if (!cv::haveImageReader(path)) throw InputError("not an image in a format that can be read");
  std::string bytes = InputFile(path).read(INT_MAX);
  check_declared_size(bytes);
  cv::Mat decoded;
  try {
    decoded = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                           cv::IMREAD_UNCHANGED);
  } catch (const cv::Exception& error) {
    throw InputError("the image cannot be decoded: " + error.err);
  }
  if (decoded.empty()) throw InputError("the file is damaged or cut short");
  check_frame_size(decoded.cols, decoded.rows);
  cv::Mat image = allocator.allocate(decoded.size(),
                                     CV_MAKETYPE(frame_depth(decoded.depth()), decoded.channels()));
  decoded.convertTo(image, image.depth());
  Frame frame{.image = image};
  frame.info = info_of(bytes);
  return frame;
}

}  // namespace fourcorner::io
