#include "io/video/holes.hpp"

#include <string_view>

#include "core/input_file.hpp"

namespace fourcorner::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view start_code = "\0\0\1"sv;
constexpr std::size_t none = std::string_view::npos;

bool is_slice(std::string_view unit, AVCodecID codec) {
  const auto header = static_cast<unsigned char>(unit.front());
  if (codec == AV_CODEC_ID_HEVC) return (header >> 1 & 63) < 32;
  return (header & 31) >= 1 && (header & 31) <= 5;
}

/// Zeros at a unit's end are padding. Other units than slices may come from careless encoders.
bool unit_has_hole(std::string_view unit, AVCodecID codec) {
  constexpr char zeros[16] = {};
  const std::size_t hole = unit.find(zeros, 0, sizeof zeros);
  return hole != none && is_slice(unit, codec) && unit.find_first_not_of('\0', hole) != none;
}

/// `units` starts with one, and start codes part it from any others.
bool any_has_hole(std::string_view units, AVCodecID codec) {
  for (;;) {
    const std::size_t end = units.find(start_code);
    if (unit_has_hole(units.substr(0, end), codec)) return true;
    if (end == none) return false;
    units.remove_prefix(end + start_code.size());
  }
}

/// How many bytes state the length of each unit; 0 if start codes part them instead.
std::size_t length_bytes(const AVCodecParameters& video) {
  const int at = video.codec_id == AV_CODEC_ID_HEVC ? 21 : 4;
  return video.extradata_size > at && video.extradata[0] == 1 ? (video.extradata[at] & 3) + 1 : 0;
}

}  // namespace

bool has_hole(const AVCodecParameters& video, const AVPacket& packet) {
  if (video.codec_id != AV_CODEC_ID_H264 && video.codec_id != AV_CODEC_ID_HEVC) return false;
  std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
  const std::size_t prefix = length_bytes(video);
  if (prefix == 0) {
    const std::size_t first = rest.find(start_code);
    return first != none && any_has_hole(rest.substr(first + start_code.size()), video.codec_id);
  }
  while (rest.size() > prefix) {
    const std::string_view unit = rest.substr(prefix, read_number(rest, 0, prefix, true));
    if (any_has_hole(unit, video.codec_id)) return true;
    rest.remove_prefix(prefix + unit.size());
  }
  return false;
}

}  // namespace fourcorner::io
