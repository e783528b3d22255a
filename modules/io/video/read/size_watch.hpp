#pragma once

#include "io/video/read/nal_units.hpp"

namespace fourcorner::io {

/// FFmpeg's decoders of H.264, MPEG-1 and MPEG-2 meet a new size by dropping the frame they were
/// holding back for reordering. So they must be drained before the packet that brings it.
class SizeWatch {
 public:
  explicit SizeWatch(const AVCodecParameters& video) : video_(video) {}

  bool sees_change(const AVPacket& packet) {
    const std::string_view now = (packet.flags & AV_PKT_FLAG_KEY) != 0 ? size_in(packet) : "";
    if (now.empty() || now == last_) return false;
    const bool is_first = last_.empty();
    last_ = now;
    return !is_first;
  }

 private:
  /// Returns the bytes of the packet that state the size, among other things.
  std::string_view size_in(const AVPacket& packet) const {
    using namespace std::string_view_literals;
    if (video_.codec_id == AV_CODEC_ID_MPEG1VIDEO || video_.codec_id == AV_CODEC_ID_MPEG2VIDEO) {
      const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
      const std::size_t header = bytes.find("\0\0\1\xB3"sv);
      return header == std::string_view::npos ? "" : bytes.substr(header + 4, 3);
    }
    if (video_.codec_id != AV_CODEC_ID_H264) return "";
    std::string_view parameters;
    for (const NalUnit& unit : nal_units_of(video_, packet)) {
      if (unit.kind == NalUnit::Kind::parameters && parameters.empty()) parameters = unit.bytes;
      if (unit.kind == NalUnit::Kind::idr_slice) return parameters;
    }
    return "";
  }

  const AVCodecParameters& video_;
  std::string last_;
};

}  // namespace fourcorner::io
