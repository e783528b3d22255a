#pragma once

#include <fmt/format.h>

#include "io/video/read/demuxer.hpp"

namespace fourcorner::io {

/// When a DV file's first frame was recorded, in ISO 8601, or "". FFmpeg does not read that. The
/// camera's clock has no time zone, so it is given as UTC, which keeps its digits.
inline std::string dv_recording_date(const std::string& input) {
  ffmpeg::Demuxer demuxer(input);
  const ffmpeg::Packet frame(ffmpeg::allocated(av_packet_alloc()));
  const int video = demuxer.video().index;
  while (demuxer.read(*frame) >= 0 && frame->stream_index != video) {
  }
  constexpr int block_bytes = 80;
  constexpr int pack_bytes = 5;
  constexpr int auxiliary_section = 2;
  std::string date;
  std::string time = "00:00:00";
  for (int block = 0; block + block_bytes <= frame->size; block += block_bytes) {
    if (frame->data[block] >> 5 != auxiliary_section) continue;
    for (int at = block + 3; at + pack_bytes <= block + block_bytes; at += pack_bytes) {
      const std::uint8_t* const pack = frame->data + at;
      // The digits are in binary-coded decimal, and all ones where the clock was not set.
      const auto number = [&](int byte, int mask) {
        return (pack[byte] & 15) > 9 ? 100 : (pack[byte] & mask) / 16 * 10 + (pack[byte] & 15);
      };
      if (const int year = number(4, 0xFF);
          pack[0] == 0x62 && year < 100 && number(3, 0x1F) <= 12 && number(2, 0x3F) <= 31) {
        date = fmt::format("{}-{:02}-{:02}", year + (year < 75 ? 2000 : 1900), number(3, 0x1F),
                           number(2, 0x3F));
      }
      if (pack[0] == 0x63 && number(4, 0x3F) < 24 && number(3, 0x7F) < 60 && number(2, 0x7F) < 60)
        time = fmt::format("{:02}:{:02}:{:02}", number(4, 0x3F), number(3, 0x7F), number(2, 0x7F));
    }
  }
  return date.empty() ? date : date + "T" + time + "Z";
}

}  // namespace fourcorner::io
