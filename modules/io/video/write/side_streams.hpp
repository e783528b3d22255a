#pragma once

#include <cmath>
#include <deque>
#include <map>

#include "io/video/timeline.hpp"
#include "io/video/write/tracks.hpp"

namespace fourcorner::io {

/// Carries all that a video has beside its pictures into a new file, in step with its first frame:
/// sound, subtitles, chapters and tags. What the new container cannot hold becomes a warning.
class SideStreams {
 public:
  /// Adds its streams to `muxer`, which has the pictures' and is not yet started. `start_us` is the
  /// first frame's time in the original.
  SideStreams(const VideoSettings& settings, std::int64_t start_us, Muxer& muxer,
              Warnings& warnings);

  void write_until(double seconds);
  /// Writes the rest, as far as that time.
  void finish(double end_seconds);

 private:
  struct Route {
    std::unique_ptr<Track> track;
    std::optional<std::int64_t> end_us{};  ///< The last packet ended then, in the original.
    std::int64_t offset_us = 0;
    int restarts = 0;         ///< `offset_us` was set after this many picture restarts.
    double step_seconds = 0;  ///< The stamps jumped this far at their last break.
    /// Packets wait here after a break, until the pictures restart too and so give the offset.
    std::deque<ffmpeg::Packet> waiting{};
  };

  std::unique_ptr<Track> track_for(const AVStream& from);
  bool can_copy_sound(const AVStream& from) const;
  void copy_tags_and_chapters();
  void take(ffmpeg::Packet packet, Route& route);
  void follow_pictures(Route& route) const;
  void release(Route& route, bool is_join);
  void pass_on(AVPacket& packet, Route& route);
  std::int64_t in_us(const AVPacket& packet, std::int64_t ticks) const;

  const VideoSettings& settings_;
  std::int64_t start_us_;
  Muxer& muxer_;
  Warnings& warnings_;
  ffmpeg::Demuxer demuxer_;
  const AVStream& video_ = demuxer_.video();
  Timeline timeline_{demuxer_, video_};
  std::map<int, Route> routes_;
  double position_ = -INFINITY;
  double end_ = INFINITY;
  bool may_start_late_ = false;
  bool has_ended_ = false;
};

}  // namespace fourcorner::io
