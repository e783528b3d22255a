#include "io/video/to_bgr.hpp"

#include <opencv2/core/hal/hal.hpp>

#include "algo/yuv.hpp"

namespace fourcorner::io {
namespace {

struct Layout {
  AVPixelFormat format;
  int type;
};

Layout layout_for(AVPixelFormat decoded) {
  const AVPixFmtDescriptor* source = av_pix_fmt_desc_get(decoded);
  const bool deep = source->comp[0].depth > 8;
  if (source->nb_components < 3 && (source->flags & AV_PIX_FMT_FLAG_PAL) == 0) {
    return deep ? Layout{AV_PIX_FMT_GRAY16, CV_16U} : Layout{AV_PIX_FMT_GRAY8, CV_8U};
  }
  return deep ? Layout{AV_PIX_FMT_BGR48, CV_16UC3} : Layout{AV_PIX_FMT_BGR24, CV_8UC3};
}

/// Works on one colour at a time, in rows that stay in the cache, since those loops vectorise.
void convert_420(const AVFrame& picture, cv::Mat& image) {
  const YuvMatrix matrix = matrix_of(picture);
  const int width = picture.width;
  cv::Mat1s terms(3, width);
  cv::Mat1b colors(3, width);
  const std::uint8_t* planes[] = {colors[0], colors[1], colors[2]};
  const auto row_of = [&](int plane, int y) {
    return picture.data[plane] + std::ptrdiff_t{y} * picture.linesize[plane];
  };
  for (int y = 0; y < picture.height; ++y) {
    if (y % 2 == 0) {
      const std::uint8_t* __restrict const u = row_of(1, y / 2);
      const std::uint8_t* __restrict const v = row_of(2, y / 2);
      std::int16_t* __restrict const blue = terms[0];
      std::int16_t* __restrict const green = terms[1];
      std::int16_t* __restrict const red = terms[2];
      for (int x = 0; x < width / 2; ++x) {
        const algo::ChromaTerms each = algo::chroma_terms(u[x], v[x], matrix);
        blue[2 * x] = blue[2 * x + 1] = each.blue;
        green[2 * x] = green[2 * x + 1] = each.green;
        red[2 * x] = red[2 * x + 1] = each.red;
      }
    }
    const std::uint8_t* __restrict const luma = row_of(0, y);
    for (int color = 0; color < 3; ++color) {
      const std::int16_t* __restrict const chroma = terms[color];
      std::uint8_t* __restrict const out = colors[color];
      for (int x = 0; x < width; ++x)
        out[x] = algo::color_of(algo::luma_term(luma[x], matrix), chroma[x]);
    }
    cv::hal::merge8u(planes, image.ptr(y), width, 3);
  }
}

}  // namespace

YuvMatrix matrix_of(const AVFrame& picture) {
  const bool full_range = picture.color_range == AVCOL_RANGE_JPEG;
  const auto rounded = [](std::int64_t sixteen_bit_fraction) {
    return static_cast<std::int16_t>((sixteen_bit_fraction + 4) >> 3);
  };
  const int* const table = sws_getCoefficients(picture.colorspace);
  const auto chroma = [&](std::int64_t factor) {
    return rounded(full_range ? factor * 224 / 255 : factor);
  };
  return {static_cast<std::int16_t>(full_range ? 0 : 8 * 16),
          rounded(full_range ? 1 << 16 : (255 << 16) / 219),
          chroma(table[1]),
          chroma(-table[2]),
          chroma(-table[3]),
          chroma(table[0])};
}

cv::Mat PictureConverter::convert(const AVFrame& picture, ImageAllocator& allocator) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  if (ffmpeg::is_plain_420(format, picture.width, picture.height)) {
    cv::Mat image = allocator.allocate({picture.width, picture.height}, CV_8UC3);
    convert_420(picture, image);
    return image;
  }
  const Layout layout = layout_for(format);
  // The quick conversion works in 8 bits only.
  const int accuracy =
      CV_MAT_DEPTH(layout.type) == CV_8U ? 0 : SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT;
  SwsContext* context =
      swscale_.prepare(picture.width, picture.height, format, layout.format, picture.colorspace,
                       picture.color_range == AVCOL_RANGE_JPEG, SWS_BICUBIC | accuracy);
  // Its vector code writes whole groups of pixels.
  const cv::Mat image =
      allocator.allocate({FFALIGN(picture.width, 16), picture.height}, layout.type);
  std::uint8_t* const planes[4] = {image.data};
  const int strides[4] = {static_cast<int>(image.step)};
  sws_scale(context, picture.data, picture.linesize, 0, picture.height, planes, strides);
  return image.colRange(0, picture.width);
}

}  // namespace fourcorner::io
