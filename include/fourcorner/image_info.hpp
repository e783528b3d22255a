#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "fourcorner/filters.hpp"

namespace fourcorner {

enum class ResolutionUnit { inch, centimetre };

/// How many pixels make up a length. It keeps the file's own unit, so that a result can too.
struct Resolution {
  double x = 0;  ///< Pixels to a unit, across; 0 if it is not known.
  double y = 0;  ///< Likewise, down.
  ResolutionUnit unit = ResolutionUnit::inch;

  bool known() const { return x > 0 && y > 0; }
  double x_dpi() const { return unit == ResolutionUnit::inch ? x : 2.54 * x; }
  double y_dpi() const { return unit == ResolutionUnit::inch ? y : 2.54 * y; }
  bool operator==(const Resolution&) const = default;
};

/// Where a frame lies in a recording that has axes. All count from 0.
struct StackPlace {
  int time = 0;
  int plane = 0;
  int channel = 0;
  /// Frames that have the same number follow each other: along time, or else through the planes.
  int sequence = 0;
  /// Each place on the stage, or each series of a file, has a number of its own.
  int position = 0;
  bool operator==(const StackPlace&) const = default;
};

/// For an image whose channels are measurements of their own, such as a satellite's. There can be
/// any number, and each is filtered. The first three are in reverse order, as colours are.
struct Bands {
  bool present = false;
  int alpha = -1;  ///< The channel that is alpha, and so passes through; -1 for none.
  bool operator==(const Bands&) const = default;
};

/// A pixel's width to its height, as a video states it.
struct PixelAspect {
  int width = 0;  ///< 0 if it is not stated.
  int height = 1;
  bool operator==(const PixelAspect&) const = default;
};

/// An interlaced frame holds two moments, in its even and its odd rows. They are filtered apart.
enum class FieldOrder { progressive, top_first, bottom_first };

/// How a video or a HEIF image describes its colours, in the numbers of ITU-T H.273.
struct ColorTags {
  static constexpr int unspecified = 2;
  int primaries = unspecified;
  int transfer = unspecified;
  int matrix = unspecified;  ///< Of the YUV that the pixels were made from.
  bool full_range = false;   ///< Likewise.
  /// The pixels keep a video's own levels, with black at 16 and white at 235 in 8 bits.
  bool has_headroom = false;
  bool operator==(const ColorTags&) const = default;
};

/// The rest of what a file said, such as its colour profile and EXIF, for the writers to pass on.
struct FileTags;

/// A video's colour planes, where a batch keeps them apart from its brightness.
struct Chroma;

/// What an image's pixels mean. It travels with them from the reader to the writer, and whatever
/// turns or scales them updates it.
struct ImageInfo {
  Resolution resolution{};
  int orientation = 1;  ///< How the file's pixels were turned upright, in EXIF's numbers; 1 is not.
  StackPlace place{};
  Bands bands{};
  bool zero_is_white = false;  ///< For display only: the samples are the file's own.
  int bits = 0;                ///< That a video's samples had before they were scaled; else 0.
  PixelAspect pixel_aspect{};
  FieldOrder field_order = FieldOrder::progressive;
  ColorTags color{};
  std::shared_ptr<const FileTags> tags{};
  std::optional<double> no_data{};  ///< The sample that marks a hole, other than NaN.
  std::shared_ptr<const Chroma> chroma{};
  VoxelSize voxel{};      ///< As ImageJ or OME states it.
  int planes = 0;         ///< Along Z, in a stack that has axes; otherwise 0.
  bool is_video = false;  ///< A video's frames keep their type under `OutputDepth::automatic`.
  /// When a stack's page or an image was taken, if that is stated.
  std::optional<double> seconds{};
  double zoom = 1;  ///< Since the file was read. `resolution` and `voxel` include it, `tags` not.
  /// From these pixels to those of the upright file, if aligning has moved them.
  cv::Matx23d warp = cv::Matx23d::eye();
  StatedOptics optics{};   ///< As OME states them for this channel.
  bool is_mosaic = false;  ///< Each square of four samples has a Bayer filter's colours.
  cv::Size uncropped{};    ///< It is empty unless aligning has cropped the pixels.
  bool operator==(const ImageInfo&) const = default;
};

}  // namespace fourcorner
