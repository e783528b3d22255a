#include <opencv2/core.hpp>
#include <sstream>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/file_tags.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"
#include "io/image/tiff_file.hpp"
#include "io/plugins.hpp"

namespace fourcorner::io {
namespace {

bool has_bmp_info_header(const std::string& bytes) {
  return bytes.starts_with("BM") && read_number(bytes, 14, 4, false) >= 40;
}

std::int64_t bmp_field(const std::string& bytes, std::size_t at) {
  return static_cast<std::int32_t>(read_number(bytes, at, 4, false));
}

ImageInfo info_of(const std::string& bytes) {
  ImageInfo info;
  FileTags tags;
  if (has_bmp_info_header(bytes)) {
    info.resolution = from_pixels_a_metre(bmp_field(bytes, 38), bmp_field(bytes, 42));
    constexpr std::int64_t header_with_profile = 124;
    if (bmp_field(bytes, 14) >= header_with_profile && bmp_field(bytes, 130) > 0)
      tags.icc_profile = bytes.substr(
          std::min<std::size_t>(14 + bmp_field(bytes, 126), bytes.size()), bmp_field(bytes, 130));
  } else if (!bytes.starts_with('P') && !bytes.starts_with("BM")) {
    tags.warnings.left_behind(unread_tags);
  }
  info.tags = std::make_shared<FileTags>(std::move(tags));
  return info;
}

/// Returns the length that an uncompressed BMP must have, or 0 for a compressed one.
std::uint64_t checked_bmp_length(const std::string& bytes) {
  const std::int64_t width = std::abs(bmp_field(bytes, 18));
  const std::int64_t height = std::abs(bmp_field(bytes, 22));
  check_frame_size(width, height);
  const std::uint64_t compression = read_number(bytes, 30, 4, false);
  if (compression != 0 && compression != 3) return 0;
  const std::uint64_t row_bytes = (width * read_number(bytes, 28, 2, false) + 31) / 32 * 4;
  return read_number(bytes, 10, 4, false) + row_bytes * height;
}

/// Returns the least length of a PNM file with this header, and sets the place of its maxval.
std::uint64_t checked_pnm_length(const std::string& bytes, std::size_t& maxval_at) {
  const int kind = bytes[1] - '0';
  std::string text = bytes.substr(2, 4096);
  std::replace(text.begin(), text.end(), '\r', '\n');
  std::istringstream header(text);
  std::size_t last_at = 0;
  const auto next_number = [&] {
    while ((header >> std::ws).peek() == '#') header.ignore(4096, '\n');
    last_at = 2 + std::max<std::int64_t>(header.tellg(), 0);
    std::int64_t number = 0;
    header >> number;
    return number;
  };
  const std::int64_t width = next_number();
  const std::int64_t height = next_number();
  if (!header) return 0;
  check_frame_size(width, height);
  const bool is_deep = kind % 3 != 1 && next_number() > 255;
  if (kind % 3 != 1 && header) maxval_at = last_at;
  const std::int64_t samples = kind == 4 ? (width + 7) / 8 : width * (kind % 3 == 0 ? 3 : 1);
  return 3 + std::max<std::int64_t>(header.tellg(), 0) + height * samples * (is_deep ? 2 : 1);
}

/// OpenCV allocates before it says how large an image is, and prints when a file ends early. So the
/// common headers are read here. Returns where a PNM file's maxval stands, or else 0.
std::size_t check_header(const std::string& bytes) {
  const bool is_pnm =
      bytes.starts_with('P') && bytes.size() > 2 && bytes[1] >= '1' && bytes[1] <= '6';
  std::size_t maxval_at = 0;
  const std::uint64_t length = has_bmp_info_header(bytes) ? checked_bmp_length(bytes)
                               : is_pnm                   ? checked_pnm_length(bytes, maxval_at)
                                                          : 0;
  if (length > bytes.size()) throw InputError(cut_short);
  const std::size_t in_pam = bytes.starts_with("P7") ? bytes.find("\nMAXVAL ") : std::string::npos;
  return in_pam == std::string::npos ? maxval_at : in_pam + 8;
}

/// OpenCV scales to maxval in some kinds of PNM only. So it is told the largest value of the depth,
/// and this returns what the samples must then be multiplied by.
double take_out_maxval(std::string& bytes, std::size_t at) {
  char* end = nullptr;
  const long maxval = at == 0 ? 0 : std::strtol(&bytes[at], &end, 10);
  if (maxval < 1 || maxval > UINT16_MAX) return 1;
  const int white = maxval > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
  bytes.replace(at, end - &bytes[at], std::to_string(white));
  return static_cast<double>(white) / static_cast<double>(maxval);
}

}  // namespace

Frame read_with_opencv(const std::filesystem::path& path, ImageAllocator& allocator) {
  std::string bytes = InputFile(path).read(INT_MAX);
  const double scale = take_out_maxval(bytes, check_header(bytes));
  cv::Mat decoded;
  try {
    decoded = opencv_plugin().decode_image(
        cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()));
  } catch (const cv::Exception& error) {
    throw InputError("the image cannot be decoded: " + error.err);
  }
  if (decoded.empty()) throw InputError("the file is damaged or cut short");
  check_frame_size(decoded.cols, decoded.rows);
  cv::Mat image = allocator.allocate(decoded.size(),
                                     CV_MAKETYPE(frame_depth(decoded.depth()), decoded.channels()));
  decoded.convertTo(image, image.depth(), scale);
  // OpenCV leaves a PAM's colours in the file's order.
  if (bytes.starts_with("P7") && image.channels() >= 3) swap_red_and_blue(image, image);
  return {.image = image, .info = info_of(bytes)};
}

}  // namespace fourcorner::io
