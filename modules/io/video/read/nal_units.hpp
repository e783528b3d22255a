#pragma once

#include <vector>

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// One of the pieces that a packet of H.264 or HEVC is made of.
struct NalUnit {
  enum class Kind { idr_slice, other_slice, parameters, other };
  Kind kind;
  std::string_view bytes;
};

/// Splits a packet of H.264 or HEVC into its units. Returns none for other codecs.
std::vector<NalUnit> nal_units_of(const AVCodecParameters& video, const AVPacket& packet);

}  // namespace fourcorner::io
