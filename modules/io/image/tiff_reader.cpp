#include <fmt/format.h>

#include <cstring>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/file_format.hpp"
#include "io/image/orientation.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"
#include "io/image/tiff_file.hpp"

namespace fourcorner::io {
namespace {

[[noreturn]] void fail(const TiffFile& file) {
  throw InputError("the TIFF is damaged or cut short: " + file.error());
}

struct Page {
  explicit Page(const TiffFile& file)
      : bits(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        samples(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        format(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        photometric(file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        orientation(file.field<std::uint16_t>(TIFFTAG_ORIENTATION)),
        planar(file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    const auto width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const auto height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    check_frame_size(width, height);
    size = {static_cast<int>(width), static_cast<int>(height)};
  }

  /// Whether its samples are the values that we want, or nearly.
  bool is_direct() const {
    const bool inks =
        photometric == PHOTOMETRIC_SEPARATED && (samples == 4 || samples == 5) && bits <= 16;
    return photometric <= PHOTOMETRIC_RGB || inks;
  }

  /// The OpenCV depth that holds one stored sample.
  int stored_depth() const {
    if (format == SAMPLEFORMAT_IEEEFP) {
      if (bits == 16 || bits == 32 || bits == 64)
        return bits == 16 ? CV_16F : bits == 32 ? CV_32F : CV_64F;
    } else if (format == SAMPLEFORMAT_INT) {
      if (bits == 8 || bits == 16 || bits == 32)
        return bits == 8 ? CV_8S : bits == 16 ? CV_16S : CV_32S;
    } else if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
      if (bits <= 16 || bits == 32) return bits <= 8 ? CV_8U : bits <= 16 ? CV_16U : CV_32S;
    }
    throw InputError(fmt::format("{}-bit TIFF samples of format {} cannot be read", bits, format));
  }

  cv::Size size;
  int bits;
  int samples;
  int format;
  int photometric;
  int orientation;
  bool planar;
};

/// Copies one stored row. Packed samples under 8 bits are scaled to 0..255; the others keep their
/// values, which are often counts.
void unpack(const std::uint8_t* from, int bits, int count, std::uint8_t* to, int sample_bytes,
            int step) {
  if (bits % 8 == 0) {
    if (step == 1) {
      std::memcpy(to, from, std::size_t{1} * count * sample_bytes);
      return;
    }
    for (int i = 0; i < count; ++i) {
      std::memcpy(to + i * step * sample_bytes, from + i * sample_bytes, sample_bytes);
    }
    return;
  }
  const unsigned top = (1U << bits) - 1;
  unsigned pending = 0;
  int pending_bits = 0;
  for (int i = 0; i < count; ++i) {
    for (; pending_bits < bits; pending_bits += 8) pending = pending << 8 | *from++;
    pending_bits -= bits;
    const unsigned value = pending >> pending_bits & top;
    if (bits < 8) {
      to[i * step] = static_cast<std::uint8_t>((value * 255 + top / 2) / top);
    } else {
      reinterpret_cast<std::uint16_t*>(to)[i * step] = static_cast<std::uint16_t>(value);
    }
  }
}

/// Strips are read as tiles that span the page.
void read_samples(const TiffFile& file, const Page& page, cv::Mat& image) {
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::int64_t block_width =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : image.cols;
  const std::int64_t block_height =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::int64_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), image.rows);
  check_frame_size(block_width, block_height);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  std::vector<std::uint8_t> block(row_bytes * block_height);
  const int sample_bytes = static_cast<int>(image.elemSize1());
  const int planes = page.planar ? page.samples : 1;

  for (int plane = 0; plane < planes; ++plane) {
    for (int top = 0; top < image.rows; top += static_cast<int>(block_height)) {
      for (int left = 0; left < image.cols; left += static_cast<int>(block_width)) {
        const int rows = static_cast<int>(std::min<std::int64_t>(block_height, image.rows - top));
        const int columns =
            static_cast<int>(std::min<std::int64_t>(block_width, image.cols - left));
        const tmsize_t got =
            tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                        block.data(), std::ssize(block))
                  : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(),
                                         std::ssize(block));
        if (got < rows * row_bytes) fail(file);
        for (int y = 0; y < rows; ++y) {
          unpack(block.data() + y * row_bytes, page.bits, columns * page.samples / planes,
                 image.ptr(top + y, left) + plane * sample_bytes, sample_bytes, planes);
        }
      }
    }
  }
}

cv::Mat widened(const cv::Mat& stored, const Page& page, ImageAllocator& allocator) {
  const int depth = frame_depth(stored.depth());
  if (depth == stored.depth()) return stored;
  cv::Mat image = allocator.allocate(stored.size(), CV_MAKETYPE(depth, stored.channels()));
  stored.convertTo(image, depth);
  if (stored.depth() == CV_32S && page.format != SAMPLEFORMAT_INT) {
    cv::Mat samples = image.reshape(1);
    cv::add(samples, 0x1p32, samples, samples < 0);
  }
  return image;
}

/// A fifth sample is alpha.
cv::Mat inks_to_bgr(const cv::Mat& inks, double top, ImageAllocator& allocator) {
  std::vector<cv::Mat> planes;
  cv::split(inks, planes);
  cv::Mat bgr = allocator.allocate(inks.size(), CV_MAKETYPE(inks.depth(), inks.channels() - 1));
  const cv::Mat without_black = top - planes[3];
  for (int c = 0; c < 3; ++c)
    cv::insertChannel(without_black.mul(top - planes[2 - c], 1 / top), bgr, c);
  if (inks.channels() == 5) cv::insertChannel(planes[4], bgr, 3);
  return bgr;
}

bool is_premultiplied(const TiffFile& file, const Page& page) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count == 1 && kinds[0] == EXTRASAMPLE_ASSOCALPHA && page.samples > 1;
}

/// Frames hold straight alpha, as PNG does. Without alpha there is no colour to recover.
void divide_by_alpha(cv::Mat& image, double opaque) {
  const int colors = image.channels() - 1;
  cv::Mat exact;
  for (int y = 0; y < image.rows; ++y) {
    image.row(y).convertTo(exact, CV_64F);
    for (int x = 0; x < image.cols; ++x) {
      auto* const pixel = exact.ptr<double>(0, x);
      for (int c = 0; c < colors && pixel[colors] > 0; ++c) pixel[c] *= opaque / pixel[colors];
    }
    exact.convertTo(image.row(y), image.depth());
  }
}

cv::Mat read_direct(const TiffFile& file, const Page& page, ImageAllocator& allocator) {
  if (page.samples > 4 && page.photometric != PHOTOMETRIC_SEPARATED) {
    throw InputError(fmt::format("the TIFF has {} samples a pixel; 4 is the most", page.samples));
  }
  cv::Mat image = allocator.allocate(page.size, CV_MAKETYPE(page.stored_depth(), page.samples));
  read_samples(file, page, image);
  image = widened(image, page, allocator);

  const double top = std::ldexp(1, std::max(page.bits, 8)) - 1;
  if (is_premultiplied(file, page))
    divide_by_alpha(image, page.format == SAMPLEFORMAT_IEEEFP ? 1 : top);
  if (page.photometric == PHOTOMETRIC_SEPARATED) return inks_to_bgr(image, top, allocator);
  if (page.photometric == PHOTOMETRIC_MINISWHITE && image.depth() <= CV_16U) {
    cv::Mat grey;
    cv::extractChannel(image, grey, 0);
    cv::insertChannel(cv::Mat(top - grey), image, 0);
  }
  if (page.samples >= 3) swap_red_and_blue(image);
  return image;
}

/// Palettes, YCbCr and Lab, which libtiff turns into 8-bit RGB.
cv::Mat read_rendered(const TiffFile& file, const Page& page, ImageAllocator& allocator) {
  if (char why[1024]; TIFFRGBAImageOK(file.get(), why) == 0) throw InputError(why);
  cv::Mat rgba(page.size, CV_8UC4);
  // Asking for the file's own orientation leaves the turning to `turn_upright`.
  if (TIFFReadRGBAImageOriented(file.get(), rgba.cols, rgba.rows, rgba.ptr<std::uint32_t>(),
                                page.orientation, 1) == 0) {
    fail(file);
  }
  cv::Mat image = allocator.allocate(page.size, CV_8UC3);
  cv::cvtColor(rgba, image, cv::COLOR_RGBA2BGR);
  return image;
}

ImageInfo info_of(const TiffFile& file) {
  const auto x = file.field<float>(TIFFTAG_XRESOLUTION);
  return {resolution_from_tags(x, file.field<float>(TIFFTAG_YRESOLUTION, x),
                               file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT))};
}

class TiffSource final : public Source {
 public:
  // "m": a file that shrinks while it is mapped would kill the process.
  explicit TiffSource(const std::filesystem::path& path) : file_(path, "rm") {
    if (file_.get() == nullptr) fail(file_);
    if (const std::uint8_t* version = nullptr;
        TIFFGetField(file_.get(), TIFFTAG_DNGVERSION, &version) == 1)
      throw InputError(camera_raw_advice);
    file_.forget_error();
    pages_ = TIFFNumberOfDirectories(file_.get());
    if (!file_.error().empty()) fail(file_);
    refuse_unlisted_pages();
  }

  SourceInfo info() const override { return {.frame_count = pages_}; }

  bool seek(std::int64_t index) override {
    next_index_ = index;
    return true;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (next_index_ >= pages_) return false;
    file_.forget_error();
    turn_to(static_cast<tdir_t>(next_index_));
    const Page page(file_);
    // A bad tag spoils no pixel, but from here on every complaint is about pixels.
    file_.forget_error();
    const cv::Mat stored = page.is_direct() ? read_direct(file_, page, allocator)
                                            : read_rendered(file_, page, allocator);
    if (!file_.error().empty()) fail(file_);
    frame = {stored, next_index_++};
    frame.info = info_of(file_);
    turn_upright(frame, page.orientation, allocator);
    return true;
  }

 private:
  void turn_to(tdir_t page) {
    const tdir_t current = TIFFCurrentDirectory(file_.get());
    if (page == current) return;
    const bool is_next = page == current + 1;
    if ((is_next ? TIFFReadDirectory(file_.get()) : TIFFSetDirectory(file_.get(), page)) == 0)
      fail(file_);
  }

  /// Past 4 GB, ImageJ lists only a stack's first page.
  void refuse_unlisted_pages() const {
    const char* description = "";
    TIFFGetField(file_.get(), TIFFTAG_IMAGEDESCRIPTION, &description);
    const char* images = std::strstr(description, "\nimages=");
    if (!std::string_view(description).starts_with("ImageJ=") || images == nullptr) return;
    const long declared = std::strtol(std::strchr(images, '=') + 1, nullptr, 10);
    if (pages_ > 1 || declared <= 1) return;
    throw InputError(fmt::format(
        "this ImageJ stack has {} images but lists only one; save it as OME-TIFF or BigTIFF",
        declared));
  }

  TiffFile file_;
  std::int64_t pages_ = 0;
  std::int64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_tiff(const std::filesystem::path& path) {
  return std::make_unique<TiffSource>(path);
}

}  // namespace fourcorner::io
