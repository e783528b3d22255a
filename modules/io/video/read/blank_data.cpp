#include "io/video/read/blank_data.hpp"

#include <algorithm>

#include "io/video/read/nal_units.hpp"

namespace fourcorner::io {

bool has_hole(const AVCodecParameters& video, const AVPacket& packet) {
  const std::vector<NalUnit> units = nal_units_of(video, packet);
  // Zeros at a unit's end are padding. Other units than slices may come from careless encoders.
  return std::any_of(units.begin(), units.end(), [](const NalUnit& unit) {
    constexpr char zeros[16] = {};
    constexpr std::size_t none = std::string_view::npos;
    const std::size_t hole = unit.bytes.find(zeros, 0, sizeof zeros);
    return hole != none && unit.kind <= NalUnit::Kind::other_slice &&
           unit.bytes.find_first_not_of('\0', hole) != none;
  });
}

}  // namespace fourcorner::io
