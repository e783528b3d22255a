#include "io/video/read/nal_units.hpp"

#include "core/input_file.hpp"

namespace fourcorner::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view start_code = "\0\0\1"sv;
constexpr std::size_t none = std::string_view::npos;

NalUnit::Kind unit_kind_of(unsigned char header, AVCodecID codec) {
  using enum NalUnit::Kind;
  if (codec == AV_CODEC_ID_HEVC) {
    const int type = header >> 1 & 63;
    if (type == 19 || type == 20) return idr_slice;
    return type < 32 ? other_slice : type <= 34 ? parameters : other;
  }
  const int type = header & 31;
  if (type == 5) return idr_slice;
  return type >= 1 && type < 5 ? other_slice : type == 7 || type == 8 ? parameters : other;
}

/// `bytes` starts with a unit, and start codes separate it from any others.
void add_units(std::string_view bytes, AVCodecID codec, std::vector<NalUnit>& units) {
  for (;;) {
    const std::size_t end = bytes.find(start_code);
    if (end != 0 && !bytes.empty())
      units.push_back({unit_kind_of(bytes.front(), codec), bytes.substr(0, end)});
    if (end == none) return;
    bytes.remove_prefix(end + start_code.size());
  }
}

/// Returns how many bytes state the length of each unit, or 0 if start codes separate them.
std::size_t length_bytes(const AVCodecParameters& video) {
  const int at = video.codec_id == AV_CODEC_ID_HEVC ? 21 : 4;
  return video.extradata_size > at && video.extradata[0] == 1 ? (video.extradata[at] & 3) + 1 : 0;
}

}  // namespace

std::vector<NalUnit> nal_units_of(const AVCodecParameters& video, const AVPacket& packet) {
  std::vector<NalUnit> units;
  if (video.codec_id != AV_CODEC_ID_H264 && video.codec_id != AV_CODEC_ID_HEVC) return units;
  std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
  const std::size_t prefix = length_bytes(video);
  if (prefix == 0) {
    if (const std::size_t first = rest.find(start_code); first != none)
      add_units(rest.substr(first), video.codec_id, units);
    return units;
  }
  while (rest.size() > prefix) {
    const std::string_view unit = rest.substr(prefix, read_number(rest, 0, prefix, true));
    add_units(unit, video.codec_id, units);
    rest.remove_prefix(prefix + unit.size());
  }
  return units;
}

}  // namespace fourcorner::io
