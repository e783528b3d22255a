#pragma once

// A track carries one stream of sound or subtitles into a new file.

#include "io/video/write/muxer.hpp"

namespace fourcorner::io {

class Track {
 public:
  virtual ~Track() = default;
  /// The packet's times count from the first frame, in the old stream's unit.
  virtual void add(AVPacket& packet) = 0;
  virtual void finish() {}
};

/// Adds a stream with the old one's language, title and role.
AVStream& add_stream_like(const AVStream& from, Muxer& muxer);

std::unique_ptr<Track> make_copied_track(const AVStream& from, Muxer& muxer);
/// Text subtitles, in the kind that the container takes.
std::unique_ptr<Track> make_text_track(const AVStream& from, Muxer& muxer, Warnings& warnings);
/// AAC, in which gaps become silence, so that it stays in step in any player.
std::unique_ptr<Track> make_aac_track(const AVStream& from, Muxer& muxer, Warnings& warnings);

/// Sound may be this far from its stated time, since timing in files is often this rough.
inline constexpr double sound_slack_seconds = 0.03;

}  // namespace fourcorner::io
