// PNG through libpng: OpenCV turns grey with alpha into colour, and prints its errors.

#include <png.h>

#include <bit>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/exif.hpp"
#include "io/image/orientation.hpp"
#include "io/image/readers.hpp"

namespace fourcorner::io {
namespace {

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

[[noreturn]] void fail_reading(png_structp png, png_const_charp message) {
  if (std::feof(static_cast<std::FILE*>(png_get_error_ptr(png))) != 0) throw InputError(cut_short);
  throw InputError(std::string("damaged PNG: ") + message);
}

struct Handles {
  png_structp png;
  png_infop info = png_create_info_struct(png);

  explicit Handles(std::FILE* file)
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, file, fail_reading, ignore_warning)) {}
  ~Handles() { png_destroy_read_struct(&png, &info, nullptr); }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
};

Exif exif_of(png_structp png, png_infop info) {
  png_uint_32 bytes = 0;
  png_bytep block = nullptr;
  if (png_get_eXIf_1(png, info, &bytes, &block) == 0) return {};
  return parse_exif({reinterpret_cast<char*>(block), bytes});
}

ImageInfo info_of(png_structp png, png_infop info, const Exif& exif) {
  const Resolution own = from_pixels_a_metre(png_get_x_pixels_per_meter(png, info),
                                             png_get_y_pixels_per_meter(png, info));
  return {own.known() ? own : exif.resolution};
}

}  // namespace

Frame read_png(const std::filesystem::path& path, ImageAllocator& allocator) {
  const InputFile file(path);
  const Handles handles(file.get());
  if (handles.info == nullptr) throw std::bad_alloc();
  png_structp png = handles.png;
  png_infop info = handles.info;
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_init_io(png, file.get());
  png_read_info(png, info);
  const cv::Size size(static_cast<int>(png_get_image_width(png, info)),
                      static_cast<int>(png_get_image_height(png, info)));
  check_frame_size(size.width, size.height);

  png_set_expand(png);
  png_set_bgr(png);
  if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
  cv::Mat image = allocator.allocate(size, CV_MAKETYPE(depth, png_get_channels(png, info)));
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < size.height; ++y) png_read_row(png, image.ptr(y), nullptr);
  }
  png_read_end(png, info);

  const Exif exif = exif_of(png, info);
  Frame frame{.image = image};
  frame.info = info_of(png, info, exif);
  turn_upright(frame, exif.orientation, allocator);
  return frame;
}

}  // namespace fourcorner::io
