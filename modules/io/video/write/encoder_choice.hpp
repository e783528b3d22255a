#pragma once

// Chooses a video's encoder, its pixel format and its options.

#include "io/plugins.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Fails the file if this FFmpeg lacks the encoder.
const AVCodec& encoder_for(const VideoEncoding& encoding, const Output& file);
EncoderTraits traits_of(const AVCodec& codec, const VideoEncoding& encoding);
/// Fills the VideoPlugin's entry of this name, which describes it.
EncoderTraits check_encoder(const VideoEncoding& encoding);

/// Picks the format that keeps the most of such frames, or for lossy video one that plays anywhere.
AVPixelFormat choose_pixel_format(const AVCodec& codec, const VideoEncoding& encoding,
                                  const cv::Mat& first, const ImageInfo& info);

bool holds_all_of(AVPixelFormat format, const cv::Mat& first, const ImageInfo& info);

/// Sets our own choices for the encoder, and then the user's. Its size, pixel format and field
/// order must be set.
void set_encoder_options(AVCodecContext& encoder, const VideoSettings& settings);

}  // namespace fourcorner::io
