#pragma once

#include "io/sinks.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Returns a unit of time that is exact for all common frame rates, and for this one.
AVRational picture_time_base(double frame_rate);

/// The MP4 or Matroska file that a video's streams go into. Failures throw OutputError.
class Muxer {
 public:
  Muxer(AtomicFile& file, const VideoSettings& settings);

  AVFormatContext* operator->() const { return context_.get(); }
  const AtomicFile& file() const { return file_; }
  void check(int status) const { ffmpeg::check(status, file_); }
  bool is_mp4() const { return is_mp4_; }

  AVStream& add_stream();
  /// Writes the header. Call it after the last stream is added.
  void start();
  /// Keeps each stream's decoding times rising, as containers need.
  void write(AVPacket& packet, AVRational time_base, const AVStream& stream);
  void flush();
  void finish();

 private:
  struct Close {
    void operator()(AVFormatContext* muxer) const {
      avio_closep(&muxer->pb);
      avformat_free_context(muxer);
    }
  };

  void state_microseconds();
  void check_readable() const;

  AtomicFile& file_;
  const VideoSettings& settings_;
  bool is_mp4_;
  bool is_fast_;
  std::unique_ptr<AVFormatContext, Close> context_;
  std::vector<std::int64_t> last_stamps_;
};

}  // namespace fourcorner::io
