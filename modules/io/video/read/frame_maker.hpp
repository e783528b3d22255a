#pragma once

#include "core/messages.hpp"
#include "io/video/read/demuxer.hpp"
#include "io/video/read/to_bgr.hpp"

namespace fourcorner::io {

/// Turns a video's decoded pictures into frames that are upright, of one size, and have their info.
class FrameMaker {
 public:
  /// Only a still keeps its alpha.
  FrameMaker(const ffmpeg::Demuxer& demuxer, bool is_still, VideoPlanes planes);

  /// Lets the GPU convert the pictures of a software decoder. Call it before `begin`.
  void convert_on(DeviceDecoders& gpu);
  /// Takes the first picture, which decides the size and more.
  void begin(AVFrame& first);
  bool is_upright() const { return orientation_ == 1; }
  bool is_turned_as_first() const { return orientation_ == first_orientation_; }
  /// `gpu` is set if the decoder is there. Pictures that need no more work stay on it.
  Frame make(AVFrame& picture, VideoContext* gpu, ImageAllocator& allocator);
  const Warnings& warnings() const { return warnings_; }

 private:
  ImageInfo info_of(const AVFrame& picture) const;
  void follow_orientation(const AVFrame& picture);
  void note_what_stays_behind(const AVFrame& picture, FileTags& tags) const;

  const ffmpeg::Demuxer& demuxer_;
  AVStream& stream_ = demuxer_.video();
  bool is_still_;
  VideoPlanes planes_;
  PictureConverter converter_;
  std::unique_ptr<VideoContext> uploader_;
  ffmpeg::Converter unpacker_;
  int orientation_;
  int first_orientation_ = 1;
  ColorTags first_colors_;
  cv::Size size_;
  PixelAspect aspect_;
  AVRational own_aspect_{0, 1};  ///< The container may overrule this aspect of the first picture.
  std::shared_ptr<const FileTags> tags_;
  Warnings warnings_;
};

}  // namespace fourcorner::io
