#include <cstdio>

// These need <cstdio> first, and this order.
#include <jpeglib.h>

#include <jerror.h>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/exif.hpp"
#include "io/image/orientation.hpp"
#include "io/image/readers.hpp"

namespace fourcorner::io {
namespace {

/// Owns a decoder whose errors, and whose warnings about missing pixels, are exceptions.
class Decompressor : public jpeg_decompress_struct {
 public:
  Decompressor() : jpeg_decompress_struct() {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = on_message;
    jpeg_create_decompress(this);
    client_data = this;
  }
  ~Decompressor() { jpeg_destroy_decompress(this); }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  bool ran_out() const { return ran_out_; }

 private:
  [[noreturn]] static void fail(j_common_ptr common) {
    if (static_cast<Decompressor*>(common->client_data)->ran_out_) throw InputError(cut_short);
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    throw InputError(message);
  }

  static void on_message(j_common_ptr common, int level) {
    if (level >= 0) return;
    switch (common->err->msg_code) {
      case JWRN_JPEG_EOF: static_cast<Decompressor*>(common->client_data)->ran_out_ = true; return;
      case JWRN_ADOBE_XFORM:
      case JWRN_EXTRANEOUS_DATA:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL: return;  // Cameras write these, and no pixel suffers.
      default: fail(common);
    }
  }

  jpeg_error_mgr errors_{};
  bool ran_out_ = false;
};

Exif exif_of(const Decompressor& decoder) {
  for (auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif")) return parse_exif(data);
  }
  return {};
}

ImageInfo info_of(const Decompressor& decoder, const Exif& exif) {
  // JFIF counts its units from 0, and TIFF the same ones from 1.
  const Resolution jfif =
      resolution_from_tags(decoder.X_density, decoder.Y_density, decoder.density_unit + 1);
  return {jfif.known() ? jfif : exif.resolution};
}

/// JPEG files hold their inks inverted, as Photoshop wrote them.
cv::Mat inks_to_bgr(const cv::Mat& inks, ImageAllocator& allocator) {
  cv::Mat bgr = allocator.allocate(inks.size(), CV_8UC3);
  for (int y = 0; y < inks.rows; ++y) {
    const auto* from = inks.ptr<cv::Vec4b>(y);
    auto* to = bgr.ptr<cv::Vec3b>(y);
    for (int x = 0; x < inks.cols; ++x) {
      for (int c = 0; c < 3; ++c) to[x][c] = (from[x][2 - c] * from[x][3] + 127) / 255;
    }
  }
  return bgr;
}

/// Whether the scan's data runs up to an end marker, with no other than restarts on the way.
bool is_complete(std::string_view scan) {
  for (std::size_t at = scan.find('\xff'); at < scan.size() - 1; at = scan.find('\xff', at + 1)) {
    const auto marker = static_cast<unsigned char>(scan[at + 1]);
    const bool is_restart = marker >= JPEG_RST0 && marker < JPEG_RST0 + 8;
    if (marker != 0 && marker != 0xff && !is_restart) return marker == JPEG_EOI;
  }
  return false;
}

/// The sampling for which nvJPEG fills in the chroma as libjpeg does: 4:4:4, 4:2:2 and 4:2:0.
bool has_common_sampling(const Decompressor& decoder) {
  // libjpeg does not interpolate the chroma of the very narrowest images.
  if (std::min(decoder.image_width, decoder.image_height) < 16) return false;
  const jpeg_component_info* const parts = decoder.comp_info;
  for (int i = 1; i < decoder.num_components; ++i) {
    if (parts[i].h_samp_factor != 1 || parts[i].v_samp_factor != 1) return false;
  }
  return parts[0].h_samp_factor <= (decoder.num_components == 1 ? 1 : 2) &&
         parts[0].v_samp_factor <= parts[0].h_samp_factor;
}

}  // namespace

std::optional<Frame> read_jpeg_on_gpu(const std::filesystem::path& path, DeviceDecoders& gpu) {
  const std::string file = InputFile(path).read(INT_MAX);
  Decompressor decoder;
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&decoder, TRUE);
  check_frame_size(decoder.image_width, decoder.image_height);
  const bool is_plain =
      (decoder.jpeg_color_space == JCS_YCbCr || decoder.jpeg_color_space == JCS_GRAYSCALE) &&
      decoder.data_precision == 8 && decoder.arith_code == 0 &&
      jpeg_has_multiple_scans(&decoder) == 0 && has_common_sampling(decoder);
  const std::string_view scan(reinterpret_cast<const char*>(decoder.src->next_input_byte),
                              decoder.src->bytes_in_buffer);
  const Exif exif = exif_of(decoder);
  if (!is_plain || exif.orientation != 1 || decoder.ran_out() || !is_complete(scan))
    return std::nullopt;
  std::optional<DeviceImage> image = gpu.decode_jpeg(
      file, {static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height)},
      decoder.num_components);
  if (!image) return std::nullopt;
  return Frame{.device_image = std::move(*image), .info = info_of(decoder, exif)};
}

Frame read_jpeg(const std::filesystem::path& path, ImageAllocator& allocator) {
  const InputFile file(path);
  Decompressor decoder;
  jpeg_stdio_src(&decoder, file.get());
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&decoder, TRUE);
  check_frame_size(decoder.image_width, decoder.image_height);
  if (decoder.num_components == 3) decoder.out_color_space = JCS_EXT_BGR;
  // Only in a single Huffman scan does the decoder tell missing pixels from a missing end marker.
  const bool needs_end_marker = jpeg_has_multiple_scans(&decoder) != 0 || decoder.arith_code != 0;

  jpeg_start_decompress(&decoder);
  cv::Mat image = allocator.allocate(
      {static_cast<int>(decoder.output_width), static_cast<int>(decoder.output_height)},
      CV_8UC(decoder.output_components));
  while (decoder.output_scanline < decoder.output_height) {
    JSAMPROW row = image.ptr(static_cast<int>(decoder.output_scanline));
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  if (decoder.ran_out() && needs_end_marker) throw InputError(cut_short);
  if (image.channels() == 4) image = inks_to_bgr(image, allocator);
  const Exif exif = exif_of(decoder);
  Frame frame{.image = image};
  frame.info = info_of(decoder, exif);
  turn_upright(frame, exif.orientation, allocator);
  return frame;
}

}  // namespace fourcorner::io
