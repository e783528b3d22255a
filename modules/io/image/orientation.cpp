#include "io/image/orientation.hpp"

#include <opencv2/core.hpp>

#include "core/input_file.hpp"

namespace fourcorner::io {

int exif_orientation(std::string_view exif) {
  constexpr std::uint64_t orientation_tag = 0x0112;
  constexpr std::size_t entry_bytes = 12;
  if (exif.starts_with("Exif") && exif.size() >= 6) exif.remove_prefix(6);
  const bool big_endian = exif.starts_with("MM");
  if (!big_endian && !exif.starts_with("II")) return 1;

  const std::size_t directory = read_number(exif, 4, 4, big_endian);
  const std::size_t entries = read_number(exif, directory, 2, big_endian);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + i * entry_bytes;
    if (read_number(exif, entry, 2, big_endian) != orientation_tag) continue;
    const bool is_long = read_number(exif, entry + 2, 2, big_endian) == 4;
    return static_cast<int>(read_number(exif, entry + 8, is_long ? 4 : 2, big_endian));
  }
  return 1;
}

cv::Mat upright(const cv::Mat& stored, int orientation, ImageAllocator& allocator) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  cv::Mat shown = allocator.allocate(
      transposed ? cv::Size(stored.rows, stored.cols) : stored.size(), stored.type());
  if (transposed) cv::transpose(stored, shown);
  // After any transposing: nothing, left to right, both ways, top to bottom.
  const int flip = (orientation - 1) % 4;
  constexpr int flip_codes[] = {0, 1, -1, 0};
  if (flip != 0) cv::flip(transposed ? shown : stored, shown, flip_codes[flip]);
  return shown;
}

}  // namespace fourcorner::io
