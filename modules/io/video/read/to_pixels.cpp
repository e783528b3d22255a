#include "io/video/read/to_pixels.hpp"

#include <opencv2/core/hal/hal.hpp>

#include "algo/yuv.hpp"
#include "io/image/orientation.hpp"

namespace fourcorner::io {
namespace {

struct Layout {
  AVPixelFormat format;
  int type;
};

Layout layout_for(AVPixelFormat decoded, bool keeps_alpha) {
  const AVPixFmtDescriptor* source = av_pix_fmt_desc_get(decoded);
  const bool deep = source->comp[0].depth > 8;
  const bool is_grey = source->nb_components < 3 && (source->flags & AV_PIX_FMT_FLAG_PAL) == 0;
  if (keeps_alpha && is_grey)
    return deep ? Layout{AV_PIX_FMT_YA16, CV_16UC2} : Layout{AV_PIX_FMT_YA8, CV_8UC2};
  if (keeps_alpha)
    return deep ? Layout{AV_PIX_FMT_BGRA64, CV_16UC4} : Layout{AV_PIX_FMT_BGRA, CV_8UC4};
  if (is_grey) {
    return deep ? Layout{AV_PIX_FMT_GRAY16, CV_16U} : Layout{AV_PIX_FMT_GRAY8, CV_8U};
  }
  return deep ? Layout{AV_PIX_FMT_BGR48, CV_16UC3} : Layout{AV_PIX_FMT_BGR24, CV_8UC3};
}

/// Works on one colour at a time, in rows that stay in the cache, since those loops vectorise.
void convert_420(const AVFrame& picture, const ImageInfo& info, cv::Mat& image) {
  const YuvMatrix matrix = matrix_of(info.color);
  const bool has_fields = info.field_order != FieldOrder::progressive;
  const int width = picture.width;
  cv::Mat1s terms(3, width);
  cv::Mat1b colors(3, width);
  const std::uint8_t* planes[] = {colors[0], colors[1], colors[2]};
  const auto row_of = [&](int plane, int y) {
    return picture.data[plane] + std::ptrdiff_t{y} * picture.linesize[plane];
  };
  for (int y = 0; y < picture.height; ++y) {
    if (y % 2 == 0 || has_fields) {
      const int row = algo::chroma_row(y, picture.height, has_fields);
      const std::uint8_t* __restrict const u = row_of(1, row);
      const std::uint8_t* __restrict const v = row_of(2, row);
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

AVPixelFormat planar_twin(const AVPixFmtDescriptor& layout) {
  return ffmpeg::planar_format(layout.log2_chroma_w, layout.log2_chroma_h, layout.comp[0].depth);
}

cv::Mat scaled_plane(const cv::Mat& from, int bits, ImageAllocator& allocator) {
  cv::Mat to = allocator.allocate(from.size(), from.type());
  from.convertTo(to, to.depth(), bits > 8 ? 1 << (16 - bits) : 1);
  return to;
}

}  // namespace

YuvMatrix matrix_of(const ColorTags& color) {
  const bool full_range = color.full_range || color.has_headroom;
  const auto rounded = [](std::int64_t sixteen_bit_fraction) {
    return static_cast<std::int16_t>((sixteen_bit_fraction + 4) >> 3);
  };
  const int* const table = sws_getCoefficients(color.matrix);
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

bool has_transparency(const AVFrame& picture) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(ffmpeg::format_of(picture));
  if ((layout->flags & AV_PIX_FMT_FLAG_ALPHA) == 0) return false;
  const bool has_palette = (layout->flags & AV_PIX_FMT_FLAG_PAL) != 0;
  const int alpha = layout->nb_components - 1;
  const std::uint32_t opaque = (std::uint64_t{1} << layout->comp[alpha].depth) - 1;
  const std::uint8_t* planes[] = {picture.data[0], picture.data[1], picture.data[2],
                                  picture.data[3]};
  std::vector<std::uint32_t> row(picture.width);
  for (int y = 0; y < picture.height; ++y) {
    av_read_image_line2(row.data(), planes, picture.linesize, layout, 0, y, alpha, picture.width, 0,
                        4);
    for (const std::uint32_t value : row) {
      if ((has_palette ? reinterpret_cast<const std::uint32_t*>(planes[1])[value] >> 24 : value) !=
          opaque)
        return true;
    }
  }
  return false;
}

cv::Mat to_grey_or_bgr(const AVFrame& picture, const ImageInfo& info, bool keeps_alpha,
                       ffmpeg::Converter& swscale, ImageAllocator& allocator) {
  if (ffmpeg::is_plain_420(picture)) {
    cv::Mat image = allocator.allocate({picture.width, picture.height}, CV_8UC3);
    convert_420(picture, info, image);
    return image;
  }
  const Layout layout = layout_for(ffmpeg::format_of(picture), keeps_alpha);
  // The quick conversion works in 8 bits only.
  const int accuracy =
      CV_MAT_DEPTH(layout.type) == CV_8U ? 0 : SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT;
  // swscale's vector code writes whole groups of pixels.
  const cv::Mat image =
      allocator.allocate({FFALIGN(picture.width, 16), picture.height}, layout.type);
  swscale.convert(ffmpeg::Planes::of(picture),
                  {layout.format, {image.data}, {static_cast<int>(image.step)}}, picture.width,
                  picture.height, info.color, info.field_order != FieldOrder::progressive,
                  SWS_BICUBIC | accuracy);
  return image.colRange(0, picture.width);
}

bool has_own_planes(const AVPixFmtDescriptor& layout) {
  return layout.nb_components >= 3 && (layout.flags & AV_PIX_FMT_FLAG_RGB) == 0 &&
         !std::string_view(layout.name).starts_with("xyz") &&
         planar_twin(layout) != AV_PIX_FMT_NONE;
}

void take_planes(const AVFrame& picture, VideoPlanes planes, int orientation,
                 ffmpeg::Converter& unpacker, ImageAllocator& allocator, Frame& frame) {
  const AVPixelFormat format = ffmpeg::format_of(picture);
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  ffmpeg::Buffer unpacked;
  if (!ffmpeg::is_planar_yuv(format) || picture.linesize[0] < 0) {
    unpacked = ffmpeg::make_picture(planar_twin(layout), {picture.width, picture.height});
    unpacker.convert(ffmpeg::Planes::of(picture), ffmpeg::Planes::of(*unpacked), picture.width,
                     picture.height, frame.info.color, false, SWS_POINT);
  }
  const std::array planar = ffmpeg::planes_of(unpacked ? *unpacked : picture);
  frame.image = scaled_plane(planar[0], frame.info.bits, allocator);
  if (planes != VideoPlanes::luma_and_chroma) return;
  Chroma chroma{{},
                layout.log2_chroma_w,
                layout.log2_chroma_h,
                orientation == 1 ? picture.chroma_location : 0};
  if (transposes(orientation)) std::swap(chroma.halves_across, chroma.halves_down);
  for (int index = 0; index < 2; ++index) {
    Frame plane{.image = scaled_plane(planar.at(index + 1), frame.info.bits, allocator)};
    turn_upright(plane, orientation, allocator);
    chroma.planes.at(index) = plane.image;
  }
  frame.info.chroma = std::make_shared<Chroma>(std::move(chroma));
}

}  // namespace fourcorner::io
