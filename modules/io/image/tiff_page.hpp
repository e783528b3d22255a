#pragma once

#include <functional>

#include "fourcorner/frame.hpp"
#include "io/image/tiff_file.hpp"

namespace fourcorner::io {

/// Decodes the directory that a TiffFile is at.
struct TiffPage {
  /// Fills `bytes` bytes with a strip, and returns how many it got.
  using ReadStrip = std::function<tmsize_t(std::uint32_t strip, void* to, tmsize_t bytes)>;

  /// `is_measured` says that any palette is only for display.
  TiffPage(const TiffFile& file, bool is_measured);

  /// Returns whether the page's samples are the values that we want, or nearly.
  bool is_direct() const;
  /// Returns whether the page has samples beside its colours, which decoding drops.
  bool loses_samples() const;
  /// `read_strip` takes libtiff's place, if it is given.
  Frame decode(const TiffFile& file, ImageAllocator& allocator, const ReadStrip& read_strip) const;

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
};

}  // namespace fourcorner::io
