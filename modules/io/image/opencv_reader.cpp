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

std::int64_t bmp_field(const std::string& bytes, std::size_t at) {
  return static_cast<std::int32_t>(read_number(bytes, at, 4, false));
}

ImageInfo info_of(const std::string& bytes) {
  if (!has_bmp_info_header(bytes)) return {};
  return {from_pixels_a_metre(bmp_field(bytes, 38), bmp_field(bytes, 42))};
}

/// Of a BMP without compression; otherwise 0.
std::uint64_t checked_bmp_length(const std::string& bytes) {
  const std::int64_t width = std::abs(bmp_field(bytes, 18));
  const std::int64_t height = std::abs(bmp_field(bytes, 22));
  check_frame_size(width, height);
  const std::uint64_t compression = read_number(bytes, 30, 4, false);
  if (compression != 0 && compression != 3) return 0;
  const std::uint64_t row_bytes = (width * read_number(bytes, 28, 2, false) + 31) / 32 * 4;
  return read_number(bytes, 10, 4, false) + row_bytes * height;
}

/// The least that a PNM file with this header can have.
std::uint64_t checked_pnm_length(const std::string& bytes) {
  const int kind = bytes[1] - '0';
  std::string text = bytes.substr(2, 4096);
  std::replace(text.begin(), text.end(), '\r', '\n');
  std::istringstream header(text);
  const auto next_number = [&] {
    while ((header >> std::ws).peek() == '#') header.ignore(4096, '\n');
    std::int64_t number = 0;
    header >> number;
    return number;
  };
  const std::int64_t width = next_number();
  const std::int64_t height = next_number();
  if (!header) return 0;
  check_frame_size(width, height);
  const bool is_deep = kind % 3 != 1 && next_number() > 255;
  const std::int64_t samples = kind == 4 ? (width + 7) / 8 : width * (kind % 3 == 0 ? 3 : 1);
  return 3 + std::max<std::int64_t>(header.tellg(), 0) + height * samples * (is_deep ? 2 : 1);
}

/// OpenCV allocates before it says how large an image is, and prints when a file ends early. So the
/// common headers are read here.
void check_header(const std::string& bytes) {
  const bool is_pnm =
      bytes.starts_with('P') && bytes.size() > 2 && bytes[1] >= '1' && bytes[1] <= '6';
  const std::uint64_t length = has_bmp_info_header(bytes) ? checked_bmp_length(bytes)
                               : is_pnm                   ? checked_pnm_length(bytes)
                                                          : 0;
  if (length > bytes.size()) throw InputError(cut_short);
}

}  // namespace

Frame read_with_opencv(const std::filesystem::path& path, ImageAllocator& allocator) {
  if (!cv::haveImageReader(path)) throw InputError("not an image in a format that can be read");
  std::string bytes = InputFile(path).read(INT_MAX);
  check_header(bytes);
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
