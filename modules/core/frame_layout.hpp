#pragma once

#include "fourcorner/image_info.hpp"

namespace fourcorner {

/// The part of an ImageInfo that decides how a frame is filtered.
struct FrameLayout {
  FrameLayout() = default;
  explicit FrameLayout(const ImageInfo& info)
      : bands(info.bands),
        has_fields(info.field_order != FieldOrder::progressive),
        no_data(info.no_data) {}

  /// Which of that many channels is alpha; -1 for none.
  int alpha_of(int channels) const {
    if (bands.present) return channels > 1 ? bands.alpha : -1;
    return channels % 2 == 0 ? channels - 1 : -1;
  }
  bool operator==(const FrameLayout&) const = default;

  Bands bands{};
  bool has_fields = false;
  /// Knowing that it has no NaN and no fill value saves the search for such holes.
  bool lacks_nan = false;
  std::optional<double> no_data{};
};

}  // namespace fourcorner
