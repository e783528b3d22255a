#pragma once

#include <deque>
#include <map>
#include <optional>

#include "io/sinks.hpp"
#include "io/video/write/from_pixels.hpp"

namespace fourcorner::io {

/// Turns frames into packets, each with its frame's own time and duration. Failures are the file's.
class VideoEncoder {
 public:
  using Use = std::function<void(AVPacket&)>;

  /// Only the size and the type of `first` matter.
  VideoEncoder(const AtomicFile& file, const VideoSettings& settings, const cv::Mat& first,
               const ImageInfo& info, Warnings& warnings);

  const AVCodecContext& context() const { return *encoder_; }
  /// Returns the unit of the packets' times.
  AVRational time_base() const { return time_base_; }
  std::int64_t frames() const { return frames_; }
  /// Returns when the last frame ends, in seconds.
  double end_time() const { return end_time_; }

  void take(const cv::Mat& image, const ImageInfo& info);
  void take(const DeviceImage& image, DeviceEncoders& gpu, const ImageInfo& info);
  /// Encodes the frame last taken. Packets may come later, and in another order.
  void encode(FrameTime time, const Use& use);
  void finish(const Use& use);

 private:
  void describe_colors(const ImageInfo& info);
  /// Returns whether the frame is to be treated as two fields.
  bool prepare(cv::Size size, int type, const ImageInfo& info);
  void warn_of_losses(int type, const ImageInfo& info);
  void set_time(FrameTime time);
  void send(const AVFrame* picture, const Use& use);
  std::int64_t stamp_of_count(std::int64_t count) const;
  void release_held(const Use& use);

  const AtomicFile& file_;
  const VideoSettings& settings_;
  Warnings& warnings_;
  AVRational time_base_;
  ffmpeg::Codec encoder_;
  bool is_ffv1_ = false;
  bool has_fields_ = false;
  bool is_slow_ = false;
  /// Most encoders take their unit of time for a frame's length, so they are given frame numbers.
  bool counts_frames_ = false;
  std::optional<PictureFiller> filler_;
  ffmpeg::Buffer picture_;
  ffmpeg::Packet held_{ffmpeg::allocated(av_packet_alloc())};
  /// It maps the stamp of each frame that is still in the encoder to that frame's duration.
  std::map<std::int64_t, std::int64_t> durations_;
  std::deque<std::int64_t> stamps_;  ///< Only the latest stamps are kept.
  std::int64_t frames_ = 0;
  double end_time_ = 0;
};

}  // namespace fourcorner::io
