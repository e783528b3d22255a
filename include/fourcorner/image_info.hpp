#pragma once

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

/// What an image's pixels mean. It travels with them from the reader to the writer, and whatever
/// turns or scales them updates it. Later releases may add members at the end.
struct ImageInfo {
  Resolution resolution{};
  bool operator==(const ImageInfo&) const = default;
};

}  // namespace fourcorner
