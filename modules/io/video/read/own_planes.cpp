#include "io/video/read/own_planes.hpp"

#include "io/image/orientation.hpp"
#include "io/video/chroma.hpp"
#include "io/video/read/nvdec.hpp"

namespace fourcorner::io {
namespace {

AVPixelFormat planar_twin(const AVPixFmtDescriptor& layout) {
  return ffmpeg::planar_format(layout.log2_chroma_w, layout.log2_chroma_h, layout.comp[0].depth);
}

cv::Mat scaled_plane(const AVFrame& picture, int index, int bits, ImageAllocator& allocator) {
  const cv::Mat from = ffmpeg::plane_of(picture, index);
  cv::Mat to = allocator.allocate(from.size(), from.type());
  from.convertTo(to, to.depth(), bits > 8 ? 1 << (16 - bits) : 1);
  return to;
}

}  // namespace

bool has_own_planes(const AVPixFmtDescriptor& layout) {
  return layout.nb_components >= 3 && (layout.flags & AV_PIX_FMT_FLAG_RGB) == 0 &&
         !std::string_view(layout.name).starts_with("xyz") &&
         planar_twin(layout) != AV_PIX_FMT_NONE;
}

void take_planes(const AVFrame& picture, VideoPlanes planes, int orientation,
                 ffmpeg::Converter& unpacker, ImageAllocator& allocator, Frame& frame) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  ffmpeg::Buffer unpacked;
  if (!ffmpeg::is_planar_yuv(format) || picture.linesize[0] < 0) {
    unpacked = ffmpeg::make_picture(planar_twin(layout), {picture.width, picture.height});
    unpacker.convert(ffmpeg::Planes::of(picture), ffmpeg::Planes::of(*unpacked), picture.width,
                     picture.height, frame.info.color, false, SWS_POINT);
  }
  const AVFrame& planar = unpacked ? *unpacked : picture;
  frame.image = scaled_plane(planar, 0, frame.info.bits, allocator);
  if (planes != VideoPlanes::luma_and_chroma) return;
  Chroma chroma{{},
                layout.log2_chroma_w,
                layout.log2_chroma_h,
                orientation == 1 ? picture.chroma_location : 0};
  if (transposes(orientation)) std::swap(chroma.halves_across, chroma.halves_down);
  for (int index = 0; index < 2; ++index) {
    Frame plane{.image = scaled_plane(planar, index + 1, frame.info.bits, allocator)};
    turn_upright(plane, orientation, allocator);
    chroma.planes.at(index) = plane.image;
  }
  frame.info.chroma = std::make_shared<Chroma>(std::move(chroma));
}

void take_planes(const AVFrame& picture, VideoPlanes planes, VideoContext& gpu, Frame& frame) {
  const auto chroma = planes == VideoPlanes::luma_and_chroma
                          ? std::make_shared<Chroma>(Chroma{.location = picture.chroma_location})
                          : nullptr;
  frame.device_image =
      gpu.to_luma(nvdec::planes_of(picture, frame.info), chroma ? &chroma->planes : nullptr);
  frame.info.chroma = chroma;
}

}  // namespace fourcorner::io
