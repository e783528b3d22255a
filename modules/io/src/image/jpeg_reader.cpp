#include <cstdio>

// These need <cstdio> first, and this order.
#include <jpeglib.h>

#include <jerror.h>

#include "fourcorner/core/frame_rules.hpp"
#include "image/orientation.hpp"
#include "image/readers.hpp"
#include "input_file.hpp"

namespace fourcorner::io {
namespace {

/// Owns a decoder whose errors, and whose warnings about missing pixels, are exceptions.
class Decoder : public jpeg_decompress_struct {
 public:
  Decoder() : jpeg_decompress_struct() {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = on_message;
    jpeg_create_decompress(this);
    client_data = this;
  }
  ~Decoder() { jpeg_destroy_decompress(this); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  bool ran_out() const { return ran_out_; }

 private:
  [[noreturn]] static void fail(j_common_ptr common) {
    if (static_cast<Decoder*>(common->client_data)->ran_out_) throw InputError(cut_short);
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    throw InputError(message);
  }

  static void on_message(j_common_ptr common, int level) {
    if (level >= 0) return;
    switch (common->err->msg_code) {
      case JWRN_JPEG_EOF: static_cast<Decoder*>(common->client_data)->ran_out_ = true; return;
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

int orientation_of(const Decoder& decoder) {
  for (auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif")) return exif_orientation(data);
  }
  return 1;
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

}  // namespace

cv::Mat read_jpeg(const std::filesystem::path& path, ImageAllocator& allocator) {
  const InputFile file(path);
  Decoder decoder;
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
  return upright(image, orientation_of(decoder), allocator);
}

}  // namespace fourcorner::io
