#pragma once

#include <fmt/format.h>

#include <cstring>
#include <functional>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "core/frame_rules.hpp"
#include "fourcorner/frame.hpp"
#include "io/image/readers.hpp"
#include "io/image/tiff_file.hpp"

namespace fourcorner::io {

/// A LUT shades from each count to the next, while the palette of a picture jumps about.
inline bool is_smooth_palette(const TiffFile& file, int bits) {
  const std::uint16_t* colors[3] = {};
  if (TIFFGetField(file.get(), TIFFTAG_COLORMAP, colors, colors + 1, colors + 2) != 1) return false;
  constexpr int max_step = 16 << 8;
  // A picture with few colours leaves the rest of its palette blank.
  const int middle = 1 << (bits - 1);
  if (std::all_of(colors, colors + 3, [&](const std::uint16_t* color) {
        return std::count(color + middle, color + 2 * middle, color[middle]) == middle;
      }))
    return false;
  return std::all_of(colors, colors + 3, [&](const std::uint16_t* color) {
    // The ends may mark what is clipped.
    const std::uint16_t* const end = color + (1 << bits) - 1;
    return std::adjacent_find(color + 1, end,
                              [](int a, int b) { return std::abs(a - b) > max_step; }) == end;
  });
}

inline std::span<const std::uint16_t> extra_samples(const TiffFile& file) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return {kinds, count};
}

/// Copies one stored row. Packed samples under 8 bits are scaled to 0..255; the others keep their
/// values, which are often counts.
inline void unpack(const std::uint8_t* from, int bits, int count, std::uint8_t* to,
                   int sample_bytes, int step) {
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

/// A fifth sample is alpha.
inline cv::Mat inks_to_bgr(const cv::Mat& inks, double top, ImageAllocator& allocator) {
  std::vector<cv::Mat> planes;
  cv::split(inks, planes);
  cv::Mat bgr = allocator.allocate(inks.size(), CV_MAKETYPE(inks.depth(), inks.channels() - 1));
  const cv::Mat without_black = top - planes[3];
  for (int c = 0; c < 3; ++c)
    cv::insertChannel(without_black.mul(top - planes[2 - c], 1 / top), bgr, c);
  if (inks.channels() == 5) cv::insertChannel(planes[4], bgr, 3);
  return bgr;
}

/// Frames hold straight alpha, as PNG does. Without alpha there is no colour to recover.
inline void divide_by_alpha(cv::Mat& image, double opaque) {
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

/// Decodes the directory that a TiffFile is at.
struct TiffPage {
  /// Fills `bytes` bytes with a strip, and returns how many it got.
  using ReadStrip = std::function<tmsize_t(std::uint32_t strip, void* to, tmsize_t bytes)>;

  /// `is_measured` says that any palette is only for display.
  TiffPage(const TiffFile& file, bool is_measured)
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
    if (const auto planes = file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH); planes > 1) {
      throw InputError(fmt::format(
          "a TIFF page that holds {} planes cannot be read; save each as a page", planes));
    }
    has_extra_ink = photometric == PHOTOMETRIC_SEPARATED && samples == 5 &&
                    !extra_samples(file).empty() &&
                    extra_samples(file).front() == EXTRASAMPLE_UNSPECIFIED;
    has_display_lut = photometric == PHOTOMETRIC_PALETTE && samples == 1 &&
                      (bits == 8 || bits == 16) &&
                      (is_measured || bits == 16 || is_smooth_palette(file, bits));
  }

  /// Returns whether the page's samples are the values that we want, or nearly.
  bool is_direct() const {
    const bool inks = photometric == PHOTOMETRIC_SEPARATED && (samples == 4 || samples == 5) &&
                      bits <= 16 && !has_extra_ink;
    return photometric <= PHOTOMETRIC_RGB || inks || has_display_lut;
  }

  /// Returns whether the page has samples beside its colours, which decoding drops.
  bool loses_samples() const {
    const int colors = photometric == PHOTOMETRIC_PALETTE     ? 1
                       : photometric == PHOTOMETRIC_SEPARATED ? 4
                                                              : 3;
    return !is_direct() && samples > colors;
  }

  /// `read_strip` takes libtiff's place, if it is given.
  Frame decode(const TiffFile& file, ImageAllocator& allocator, const ReadStrip& read_strip) const {
    if (!is_direct()) return {.image = read_rendered(file, allocator)};
    Frame frame{.image = read_direct(file, allocator, read_strip)};
    frame.info.bands = bands_of(file);
    frame.info.zero_is_white = photometric == PHOTOMETRIC_MINISWHITE && bits >= 8;
    return frame;
  }

  cv::Size size;
  int bits;
  int samples;
  int format;
  int photometric;
  int orientation;
  bool planar;
  bool has_display_lut = false;
  bool has_extra_ink = false;
  // The reader sets these: whether blocks may be left out, and what they then hold.
  bool may_be_sparse = false;
  double no_data = 0;

 private:
  /// Returns the OpenCV depth that holds one stored sample.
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

  Bands bands_of(const TiffFile& file) const {
    if (photometric == PHOTOMETRIC_SEPARATED) return {};
    const int colors = photometric == PHOTOMETRIC_RGB && samples >= 3 ? 3 : 1;
    const auto kinds = extra_samples(file);
    const auto alpha = std::find_if(kinds.begin(), kinds.end(), [](std::uint16_t kind) {
      return kind != EXTRASAMPLE_UNSPECIFIED;
    });
    // OpenCV writes alpha without saying what it is.
    const bool is_alpha = alpha != kinds.end() || (kinds.empty() && colors == 3);
    if (samples == colors || (samples == colors + 1 && is_alpha)) return {};
    const int sample = alpha == kinds.end() ? -1 : samples - static_cast<int>(kinds.end() - alpha);
    return {true, channel_of_sample(sample, samples)};
  }

  using EmptyBlock = std::pair<cv::Rect, int>;

  /// Strips are read as tiles that span the page. Returns the areas and planes that are not stored.
  std::vector<EmptyBlock> read_samples(const TiffFile& file, const ReadStrip& read_strip,
                                       cv::Mat& image) const {
    TIFF* tiff = file.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const std::int64_t block_width =
        tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : image.cols;
    const std::int64_t block_height =
        tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
              : std::min<std::int64_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), image.rows);
    check_frame_size(block_width, block_height);
    const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    const int sample_bytes = static_cast<int>(image.elemSize1());
    const int planes = planar ? samples : 1;
    const bool is_as_stored =
        !tiled && planes == 1 && bits % 8 == 0 && image.step == static_cast<std::size_t>(row_bytes);
    std::vector<std::uint8_t> block(is_as_stored ? 0 : row_bytes * block_height);
    std::vector<EmptyBlock> empty;

    for (int plane = 0; plane < planes; ++plane) {
      for (int top = 0; top < image.rows; top += static_cast<int>(block_height)) {
        for (int left = 0; left < image.cols; left += static_cast<int>(block_width)) {
          const int rows = static_cast<int>(std::min<std::int64_t>(block_height, image.rows - top));
          const int columns =
              static_cast<int>(std::min<std::int64_t>(block_width, image.cols - left));
          const std::uint32_t number = tiled ? TIFFComputeTile(tiff, left, top, 0, plane)
                                             : TIFFComputeStrip(tiff, top, plane);
          if (TIFFGetStrileOffset(tiff, number) == 0) {
            if (!may_be_sparse)
              throw InputError("the TIFF is unfinished: part of a page was never written");
            empty.emplace_back(cv::Rect(left, top, columns, rows), plane);
            continue;
          }
          std::uint8_t* const to = is_as_stored ? image.ptr(top) : block.data();
          const tmsize_t got = tiled ? TIFFReadEncodedTile(tiff, number, to, std::ssize(block))
                               : read_strip
                                   ? read_strip(number, to, rows * row_bytes)
                                   : TIFFReadEncodedStrip(tiff, number, to, rows * row_bytes);
          if (got < rows * row_bytes) file.fail();
          for (int y = 0; y < rows && !is_as_stored; ++y) {
            unpack(block.data() + y * row_bytes, bits, columns * samples / planes,
                   image.ptr(top + y, left) + plane * sample_bytes, sample_bytes, planes);
          }
        }
      }
    }
    return empty;
  }

  cv::Mat widened(const cv::Mat& stored, ImageAllocator& allocator) const {
    const int depth = frame_depth(stored.depth());
    if (depth == stored.depth()) return stored;
    cv::Mat image = allocator.allocate(stored.size(), CV_MAKETYPE(depth, stored.channels()));
    stored.convertTo(image, depth);
    if (stored.depth() == CV_32S && format != SAMPLEFORMAT_INT) {
      cv::Mat values = image.reshape(1);
      cv::add(values, 0x1p32, values, values < 0);
    }
    return image;
  }

  /// GDAL leaves out the blocks that hold no data.
  void fill_blocks(const std::vector<EmptyBlock>& blocks, cv::Mat& image) const {
    for (const auto& [area, plane] : blocks) {
      const cv::Mat fill(area.size(), image.depth(), cv::Scalar(no_data));
      for (int sample = planar ? plane : 0; sample < (planar ? plane + 1 : samples); ++sample)
        cv::insertChannel(fill, image(area), sample);
    }
  }

  bool is_premultiplied(const TiffFile& file) const {
    const auto kinds = extra_samples(file);
    return kinds.size() == 1 && kinds[0] == EXTRASAMPLE_ASSOCALPHA && samples > 1;
  }

  cv::Mat read_direct(const TiffFile& file, ImageAllocator& allocator,
                      const ReadStrip& read_strip) const {
    if (samples > CV_CN_MAX) {
      throw InputError(fmt::format("the TIFF has {} bands; {} is the most", samples, CV_CN_MAX));
    }
    cv::Mat image = allocator.allocate(size, CV_MAKETYPE(stored_depth(), samples));
    const std::vector<EmptyBlock> empty = read_samples(file, read_strip, image);
    image = widened(image, allocator);
    fill_blocks(empty, image);

    const double top = std::ldexp(1, std::max(bits, 8)) - 1;
    if (is_premultiplied(file)) divide_by_alpha(image, format == SAMPLEFORMAT_IEEEFP ? 1 : top);
    if (photometric == PHOTOMETRIC_SEPARATED) return inks_to_bgr(image, top, allocator);
    // A fax has ink and paper rather than counts.
    if (photometric == PHOTOMETRIC_MINISWHITE && bits < 8) {
      cv::Mat grey;
      cv::extractChannel(image, grey, 0);
      cv::insertChannel(cv::Mat(top - grey), image, 0);
    }
    if (samples >= 3) swap_red_and_blue(image, image);
    return image;
  }

  /// Reads pictures' palettes, YCbCr and Lab, which libtiff turns into 8-bit RGB.
  cv::Mat read_rendered(const TiffFile& file, ImageAllocator& allocator) const {
    if (char why[1024]; TIFFRGBAImageOK(file.get(), why) == 0) throw InputError(why);
    cv::Mat rgba(size, CV_8UC4);
    // Asking for the file's own orientation leaves the turning to `turn_upright`.
    if (TIFFReadRGBAImageOriented(file.get(), rgba.cols, rgba.rows, rgba.ptr<std::uint32_t>(),
                                  orientation, 1) == 0) {
      file.fail();
    }
    cv::Mat image = allocator.allocate(size, CV_8UC3);
    cv::cvtColor(rgba, image, cv::COLOR_RGBA2BGR);
    return image;
  }
};

}  // namespace fourcorner::io
