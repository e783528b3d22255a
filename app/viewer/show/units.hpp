#pragma once

#include <optional>
#include <string>

#include "for_app/settings.hpp"
#include "fourcorner/image_info.hpp"

namespace fourcorner::app::viewer {

/// How large a pixel is, in the terms that suit the file. At most one of the two is above 0.
struct Scale {
  double micrometres = 0;
  double dpi = 0;

  /// `voxel` is the settings' own.
  static Scale of(const ImageInfo& info, VoxelSize voxel);
  bool operator==(const Scale&) const = default;
};

/// A second way to state a number.
struct OtherUnit {
  std::string name;
  double factor;
  bool is_reciprocal = false;

  double from_own(double own) const { return is_reciprocal ? factor / own : factor * own; }
  double to_own(double other) const { return is_reciprocal ? factor / other : other / factor; }
};

std::string name_of(Unit unit);
std::optional<OtherUnit> other_unit(Unit unit, Scale scale);

}  // namespace fourcorner::app::viewer
