#include "viewer/show/units.hpp"

#include <array>

namespace fourcorner::app::viewer {

Scale Scale::of(const ImageInfo& info, VoxelSize voxel) {
  if (const double nanometres = voxel.or_else(info.voxel).xy; nanometres > 0)
    return {.micrometres = nanometres / 1000};
  if (!info.resolution.known()) return {};
  // No scanner is finer, so that is a microscope.
  constexpr double finest_scan = 12800;
  const double dpi = info.resolution.x_dpi();
  return dpi > finest_scan ? Scale{.micrometres = 25400 / dpi} : Scale{.dpi = dpi};
}

std::string name_of(Unit unit) {
  constexpr std::array names{"", "px", "cycles/px", "cycles/px", "°", "nm", "s"};
  return names.at(static_cast<std::size_t>(unit));
}

std::optional<OtherUnit> other_unit(Unit unit, Scale scale) {
  const bool is_frequency = unit == Unit::frequency || unit == Unit::frequency_step;
  if (scale.dpi > 0 && is_frequency) return OtherUnit{"lines/inch", scale.dpi};
  if (scale.dpi > 0 && unit == Unit::pixels) return OtherUnit{"mm", 25.4 / scale.dpi};
  if (scale.micrometres > 0) {
    if (unit == Unit::pixels) return OtherUnit{"µm", scale.micrometres};
    if (unit == Unit::frequency) return OtherUnit{"µm period", scale.micrometres, true};
    if (is_frequency) return OtherUnit{"cycles/µm", 1 / scale.micrometres};
  }
  if (unit == Unit::frequency) return OtherUnit{"px period", 1, true};
  return std::nullopt;
}

}  // namespace fourcorner::app::viewer
