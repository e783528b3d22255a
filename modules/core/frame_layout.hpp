#pragma once

#include "fourcorner/image_info.hpp"

namespace fourcorner {

/// The part of an ImageInfo that decides how a frame is filtered.
struct FrameLayout {
  FrameLayout() = default;
  explicit FrameLayout(const ImageInfo& info)
      : bands(info.bands),
        has_fields(info.field_order != FieldOrder::progressive),
        has_headroom(info.color.has_headroom),
        no_data(info.no_data) {}

  /// Which of that many channels is alpha; -1 for none.
  int alpha_of(int channels) const {
    if (bands.present) return channels > 1 ? bands.alpha : -1;
    return channels % 2 == 0 ? channels - 1 : -1;
  }
  double black_of(bool is_deep) const { return !has_headroom ? 0 : is_deep ? 16 * 256 : 16; }
  bool operator==(const FrameLayout&) const = default;

  Bands bands{};
  bool has_fields = false;
  bool has_headroom = false;
  /// Knowing that it has no NaN and no fill value saves the search for such holes.
  bool lacks_nan = false;
  std::optional<double> no_data{};
};

}  // namespace fourcorner
