// PNG through libpng: OpenCV turns grey with alpha into colour, and prints its errors.

#include <png.h>
#include <zlib.h>

#include <bit>

#include "fourcorner/core/frame_rules.hpp"
#include "fourcorner/io/sinks.hpp"
#include "image/orientation.hpp"
#include "image/readers.hpp"
#include "input_file.hpp"

namespace fourcorner::io {
namespace {

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct Handles {
  png_structp png;
  png_infop info;
  void (*destroy)(Handles&);

  Handles(png_structp created, void (*destroyer)(Handles&))
      : png(created), info(png_create_info_struct(png)), destroy(destroyer) {
    if (info == nullptr) {
      destroy(*this);
      throw std::bad_alloc();
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~Handles() { destroy(*this); }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;

  void use_opencv_layout() const {
    png_set_bgr(png);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
  }
};

[[noreturn]] void fail_reading(png_structp png, png_const_charp message) {
  if (std::feof(static_cast<std::FILE*>(png_get_error_ptr(png))) != 0) throw InputError(cut_short);
  throw InputError(std::string("damaged PNG: ") + message);
}

[[noreturn]] void fail_writing(png_structp png, png_const_charp message) {
  static_cast<AtomicFile*>(png_get_error_ptr(png))->fail(message);
}

void write_bytes(png_structp png, png_bytep bytes, std::size_t size) {
  static_cast<AtomicFile*>(png_get_io_ptr(png))->write({reinterpret_cast<char*>(bytes), size});
}

class PngSink final : public PictureSink {
 public:
  explicit PngSink(AtomicFile& file) : file_(file) {}

  void write(const cv::Mat& image, double /*time*/) override {
    const Handles handles(
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &file_, fail_writing, ignore_warning),
        [](Handles& each) { png_destroy_write_struct(&each.png, &each.info); });
    png_structp png = handles.png;
    png_set_write_fn(png, &file_, write_bytes, [](png_structp /*png*/) {});
    constexpr int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, handles.info, image.cols, image.rows, 8 * static_cast<int>(image.elemSize1()),
                 color_types[image.channels() - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Photos gain little from a slower search for matches.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, handles.info);
    handles.use_opencv_layout();
    for (int y = 0; y < image.rows; ++y) png_write_row(png, image.ptr(y));
    png_write_end(png, nullptr);
  }

  void finish() override {}

 private:
  AtomicFile& file_;
};

}  // namespace

cv::Mat read_png(const std::filesystem::path& path, ImageAllocator& allocator) {
  const InputFile file(path);
  const Handles handles(
      png_create_read_struct(PNG_LIBPNG_VER_STRING, file.get(), fail_reading, ignore_warning),
      [](Handles& each) { png_destroy_read_struct(&each.png, &each.info, nullptr); });
  png_structp png = handles.png;
  png_infop info = handles.info;
  png_init_io(png, file.get());
  png_read_info(png, info);
  const cv::Size size(static_cast<int>(png_get_image_width(png, info)),
                      static_cast<int>(png_get_image_height(png, info)));
  check_frame_size(size.width, size.height);

  png_set_expand(png);
  handles.use_opencv_layout();
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
  cv::Mat image = allocator.allocate(size, CV_MAKETYPE(depth, png_get_channels(png, info)));
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < size.height; ++y) png_read_row(png, image.ptr(y), nullptr);
  }
  png_read_end(png, info);

  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exif_bytes, &exif) == 0) return image;
  return upright(image, exif_orientation({reinterpret_cast<char*>(exif), exif_bytes}), allocator);
}

std::unique_ptr<PictureSink> make_png_sink(AtomicFile& file) {
  return std::make_unique<PngSink>(file);
}

}  // namespace fourcorner::io
