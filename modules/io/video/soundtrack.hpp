#pragma once

#include <map>

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Carries every sound stream of a video into a new file, in step with its first frame. A stream is
/// copied as it is if players take it in that container, and turned into AAC otherwise.
class Soundtrack {
 public:
  /// Adds its streams to `muxer`, whose header is not yet written.
  Soundtrack(const std::filesystem::path& video, AVFormatContext& muxer, const AtomicFile& file);

  void write_until(double seconds);
  void finish();

 private:
  struct Track {
    AVStream* stream = nullptr;
    std::int64_t last_stamp = AV_NOPTS_VALUE;
    // For a stream that is not copied:
    ffmpeg::Codec decoder;
    ffmpeg::Codec encoder;
    std::unique_ptr<SwrContext, ffmpeg::FreeByAddress<swr_free>> resampler;
    std::int64_t next_sample = 0;
    int channels = 0;
  };

  bool can_copy(AVCodecID codec) const;
  void open_transcoder(const AVStream& from, Track& track) const;
  /// Null is the end of the stream.
  void transcode(const AVPacket* packet, Track& track);
  void encode_buffered(Track& track, int at_least);
  void encode(const AVFrame* samples, Track& track);
  void write(AVPacket& packet, AVRational time_base, Track& track);
  void check(int status) const { ffmpeg::check(status, file_); }

  ffmpeg::Demuxer demuxer_;
  AVFormatContext& muxer_;
  const AtomicFile& file_;
  std::map<int, Track> tracks_;
  std::int64_t start_ = 0;  ///< Of the pictures, in microseconds.
  double position_ = -1;
};

}  // namespace fourcorner::io
