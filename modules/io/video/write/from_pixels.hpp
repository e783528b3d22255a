#pragma once

// Turns frames into the pictures that an encoder takes.

#include <cmath>

#include "algo/yuv.hpp"
#include "core/device_encoders.hpp"
#include "io/video/ffmpeg.hpp"
#include "io/video/same_size.hpp"

namespace fourcorner::io {

inline BgrMatrix matrix_to_yuv(const ColorTags& color) {
  // swscale states how much of V goes into red, and of U into blue, for the limited range.
  const int* const table = sws_getCoefficients(color.matrix);
  const double red = 1 - table[0] * 112.0 / 255 / 65536;
  const double blue = 1 - table[1] * 112.0 / 255 / 65536;
  const bool keeps_levels = color.full_range || color.has_headroom;
  const double luma = keeps_levels ? 65536 : 65536 * 219.0 / 255;
  const double chroma = keeps_levels ? 32768 : 65536 * 112.0 / 255;
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  const auto row = [&](double of_blue, double of_red, double sum) {
    return BgrMatrix::Row{whole(of_blue), whole(sum) - whole(of_blue) - whole(of_red),
                          whole(of_red)};
  };
  return {row(luma * blue, luma * red, luma), row(chroma, -chroma * red / (1 - blue), 0),
          row(-chroma * blue / (1 - red), chroma, 0), keeps_levels ? 0 : 16};
}

/// Returns whether this is the one conversion that the GPU has too.
inline bool is_bgr_to_420(int type, bool has_fields, const AVFrame& picture) {
  return type == CV_8UC3 && ffmpeg::is_plain_420(picture) &&
         (!has_fields || picture.height % 4 == 0);
}

/// Works on one colour at a time, in rows that stay in the cache, since those loops vectorise.
inline void bgr_to_420(const cv::Mat& image, BgrMatrix matrix, bool has_fields, AVFrame& picture) {
  std::array planes = ffmpeg::planes_of(picture);
  const int width = image.cols;
  std::array<std::array<cv::Mat, 3>, 2> rows;
  for (int row = 0; row < image.rows / 2; ++row) {
    for (int half = 0; half < 2; ++half) {
      const int y = algo::luma_row(row, half, has_fields);
      cv::split(image.row(y), rows[half].data());
      const std::uint8_t* __restrict const blue = rows[half][0].data;
      const std::uint8_t* __restrict const green = rows[half][1].data;
      const std::uint8_t* __restrict const red = rows[half][2].data;
      std::uint8_t* __restrict const luma = planes[0].ptr(y);
      for (int x = 0; x < width; ++x) luma[x] = algo::luma_of(blue[x], green[x], red[x], matrix);
    }
    const std::array<const std::uint8_t*, 6> from{rows[0][0].data, rows[0][1].data,
                                                  rows[0][2].data, rows[1][0].data,
                                                  rows[1][1].data, rows[1][2].data};
    std::uint8_t* __restrict const u = planes[1].ptr(row);
    std::uint8_t* __restrict const v = planes[2].ptr(row);
    for (int x = 0; x < width / 2; ++x) {
      const auto sum = [&](int color) {
        return from[color][2 * x] + from[color][2 * x + 1] + from[color + 3][2 * x] +
               from[color + 3][2 * x + 1];
      };
      u[x] = algo::chroma_of(sum(0), sum(1), sum(2), matrix.u);
      v[x] = algo::chroma_of(sum(0), sum(1), sum(2), matrix.v);
    }
  }
}

inline void copy_planes(const cv::Mat& luma, const Chroma& chroma, bool has_fields,
                        AVFrame& picture) {
  const int bits = av_pix_fmt_desc_get(ffmpeg::format_of(picture))->comp[0].depth;
  std::array planes = ffmpeg::planes_of(picture);
  for (int index = 0; index < 3; ++index) {
    cv::Mat& to = planes[index];
    cv::Mat from = index == 0 ? luma : chroma.planes[index - 1];
    if (from.size() != to.size()) {
      const cv::Mat scaled(to.size(), from.type());
      scale_fields(from, has_fields, scaled);
      from = scaled;
    }
    from.convertTo(to, to.depth(), std::exp2(bits - (from.depth() == CV_8U ? 8 : 16)));
    if (bits > 8 && bits < 16) cv::min(to, (1 << bits) - 1, to);
  }
}

/// Returns the pixel format that holds such a frame as it is.
inline AVPixelFormat own_format(const cv::Mat& image, const ImageInfo& info) {
  if (info.chroma) {
    const AVPixelFormat format =
        ffmpeg::planar_format(info.chroma->halves_across, info.chroma->halves_down, info.bits);
    // FFmpeg has no format for 4:1:1 that is turned on its side.
    return format != AV_PIX_FMT_NONE ? format : ffmpeg::planar_format(0, 0, info.bits);
  }
  const bool deep = image.depth() == CV_16U;
  if (image.channels() == 1) return deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
  return deep ? AV_PIX_FMT_BGR48 : AV_PIX_FMT_BGR24;
}

/// Fills pictures whose YUV, if they have any, is as `color` says. Its `has_headroom` says whether
/// they can hold what is whiter than white.
class PictureFiller {
 public:
  explicit PictureFiller(const ColorTags& color) : color_(color) {}

  void fill(cv::Mat image, const ImageInfo& info, bool has_fields, AVFrame& picture) {
    if (must_stretch(info)) {
      const double black = image.depth() == CV_8U ? 16 : 16 * 256;
      cv::Mat stretched;
      image.convertTo(stretched, -1, 255.0 / 219, -black * 255 / 219);
      image = stretched;
    }
    if (is_bgr_to_420(image.type(), has_fields, picture))
      return bgr_to_420(image, matrix_to_yuv(color_for(info)), has_fields, picture);
    if (info.chroma && ffmpeg::is_planar_yuv(ffmpeg::format_of(picture)) &&
        info.color.full_range == color_.full_range)
      return copy_planes(image, *info.chroma, has_fields, picture);
    ffmpeg::Planes from{own_format(image, info), {image.data}, {static_cast<int>(image.step)}};
    ffmpeg::Buffer planar;
    if (info.chroma) {
      planar = ffmpeg::make_picture(from.format, image.size());
      copy_planes(image, *info.chroma, has_fields, *planar);
      from = ffmpeg::Planes::of(*planar);
    }
    swscale_.convert(from, ffmpeg::Planes::of(picture), image.cols, image.rows,
                     info.chroma ? info.color : color_for(info), has_fields,
                     SWS_BICUBIC | SWS_ACCURATE_RND);
  }

  void fill(const DeviceImage& image, DeviceEncoders& gpu, const ImageInfo& info, bool has_fields,
            AVFrame& picture) {
    if (must_stretch(info) || !is_bgr_to_420(image.type, has_fields, picture))
      return fill(gpu.download(image), info, has_fields, picture);
    const Yuv420 planes = gpu.to_yuv420(image, matrix_to_yuv(color_for(info)), has_fields);
    copy_planes(planes.luma, {planes.chroma}, has_fields, picture);
  }

 private:
  bool must_stretch(const ImageInfo& info) const {
    return info.color.has_headroom && !color_.has_headroom;
  }
  ColorTags color_for(const ImageInfo& info) const {
    ColorTags color = color_;
    color.has_headroom = color_.has_headroom && info.color.has_headroom;
    return color;
  }

  ColorTags color_;
  ffmpeg::Converter swscale_;
};

}  // namespace fourcorner::io
