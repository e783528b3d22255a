#include <cmath>
#include <opencv2/core.hpp>

#include "core/input_file.hpp"
#include "io/drawing.hpp"
#include "io/image/carried_tags.hpp"
#include "io/image/jpeg.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {
namespace {

/// Owns an encoder that writes to a file, and whose errors are that file's.
class Compressor : public jpeg_compress_struct {
 public:
  explicit Compressor(AtomicFile& file) : jpeg_compress_struct(), file_(file) {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.output_message = [](j_common_ptr /*common*/) {};
    jpeg_create_compress(this);
    client_data = this;
    destination_.init_destination = [](j_compress_ptr self) { of(self).drain(0); };
    destination_.empty_output_buffer = [](j_compress_ptr self) -> boolean {
      of(self).drain(buffer_bytes);
      return TRUE;
    };
    destination_.term_destination = [](j_compress_ptr self) {
      of(self).drain(buffer_bytes - self->dest->free_in_buffer);
    };
    dest = &destination_;
  }
  ~Compressor() { jpeg_destroy_compress(this); }
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;

 private:
  static constexpr std::size_t buffer_bytes = 1 << 16;

  static Compressor& of(j_compress_ptr self) { return *static_cast<Compressor*>(self); }
  [[noreturn]] static void fail(j_common_ptr common) {
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    static_cast<Compressor*>(common->client_data)->file_.fail(message);
  }
  void drain(std::size_t bytes) {
    file_.write({buffer_.data(), bytes});
    destination_.next_output_byte = reinterpret_cast<JOCTET*>(buffer_.data());
    destination_.free_in_buffer = buffer_bytes;
  }

  AtomicFile& file_;
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::string buffer_ = std::string(buffer_bytes, 0);
};

std::string as_photoshop_resource(const std::string& iptc) {
  if (iptc.empty()) return {};
  return std::string("8BIM\4\4\0\0", 8) + big_endian(iptc.size()) + iptc +
         std::string(iptc.size() % 2, '\0');
}

class JpegSink final : public PictureSink {
 public:
  JpegSink(AtomicFile& file, int quality) : file_(file), encoder_(file), quality_(quality) {}

  void write(const cv::Mat& image, FrameTime /*time*/, const ImageInfo& info) override {
    cv::Mat pixels = fitted(with_black_at_zero(image, info));
    write_header(pixels, info);
    for (int y = 0; y < pixels.rows; ++y) {
      JSAMPROW row = pixels.ptr(y);
      jpeg_write_scanlines(&encoder_, &row, 1);
    }
    jpeg_finish_compress(&encoder_);
  }

  /// libjpeg writes the start and the tags, and the GPU all that follows them.
  void write_from_device(const DeviceImage& image, DeviceEncoders& gpu, FrameTime time,
                         const ImageInfo& info) override {
    const bool is_plain = (image.type == CV_8UC1 || image.type == CV_8UC3) && !info.zero_is_white;
    const std::optional<std::string> whole =
        is_plain ? gpu.encode_jpeg(image, {quality_, halves_chroma()}) : std::nullopt;
    if (!whole) return write(gpu.download(image), time, info);
    write_header({image.size, image.type, const_cast<void*>(image.data)}, info);
    encoder_.dest->term_destination(&encoder_);
    std::size_t at = 2;
    while (read_number(*whole, at, 2, true) == 0xFF00 + JPEG_APP0)
      at += 2 + read_number(*whole, at + 2, 2, true);
    file_.write(std::string_view(*whole).substr(at));
  }

  void finish() override {}

 private:
  /// Halved chroma would be the larger loss at a higher quality.
  bool halves_chroma() const { return quality_ < 90; }

  /// Only the size and the type of `image` matter.
  void write_header(const cv::Mat& image, const ImageInfo& info) {
    encoder_.image_width = image.cols;
    encoder_.image_height = image.rows;
    encoder_.input_components = image.channels();
    encoder_.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_set_defaults(&encoder_);
    jpeg_set_quality(&encoder_, quality_, TRUE);
    if (!halves_chroma()) encoder_.comp_info->h_samp_factor = encoder_.comp_info->v_samp_factor = 1;
    set_density(info);
    jpeg_start_compress(&encoder_, TRUE);
    write_tags(tags_for_photo(image, info, warnings_), tags_of(info));
  }

  cv::Mat fitted(cv::Mat image) {
    if (image.channels() % 2 == 0) {
      warnings_.left_behind("alpha, which JPEG cannot hold");
      std::vector<cv::Mat> planes;
      cv::split(image, planes);
      planes.pop_back();
      cv::merge(planes, image);
    }
    if (image.depth() == CV_16U) {
      warnings_.add(codes::converted,
                    "16 bits are rounded to JPEG's 8; output.image: png or tiff keeps them");
      image.convertTo(image, CV_8U, 1.0 / 257);
    }
    return image;
  }

  void set_density(const ImageInfo& info) {
    const Resolution& stated = info.resolution;
    const auto is_whole = [](double value) { return value == std::round(value); };
    const bool is_metric =
        stated.unit == ResolutionUnit::centimetre && is_whole(stated.x) && is_whole(stated.y);
    double x = info.pixel_aspect.height;
    double y = info.pixel_aspect.width;
    if (stated.known()) {
      x = std::round(is_metric ? stated.x : stated.x_dpi());
      y = std::round(is_metric ? stated.y : stated.y_dpi());
    }
    if (std::min(x, y) < 1 || std::max(x, y) > UINT16_MAX) {
      if (stated.known()) warnings_.left_behind("the resolution, which is beyond JPEG's range");
      return;
    }
    encoder_.density_unit = !stated.known() ? 0 : is_metric ? 2 : 1;
    encoder_.X_density = static_cast<UINT16>(x);
    encoder_.Y_density = static_cast<UINT16>(y);
  }

  void write_tags(const PhotoTags& photo, const FileTags& tags) {
    write_segment(segments::exif, photo.exif, "EXIF");
    write_segment(segments::xmp, photo.xmp, "XMP");
    if (!photo.icc_profile.empty()) {
      jpeg_write_icc_profile(&encoder_, reinterpret_cast<const JOCTET*>(photo.icc_profile.data()),
                             photo.icc_profile.size());
    }
    write_segment(segments::photoshop, as_photoshop_resource(iptc_without_preview(tags.iptc)),
                  "IPTC");
    for (const FileTags::Text& text : tags.texts) {
      write_segment(segments::comment,
                    text.key == "Comment" ? text.value : text.key + ": " + text.value, "a comment");
    }
    warn_of_png_chunks(tags, warnings_);
  }

  void write_segment(JpegSegment kind, const std::string& data, const std::string& what) {
    constexpr std::size_t max_bytes = 65533;
    if (data.empty()) return;
    const std::string segment = std::string(kind.name) + data;
    if (segment.size() > max_bytes)
      return warnings_.left_behind(what + ", which is too long for a JPEG");
    jpeg_write_marker(&encoder_, kind.marker, reinterpret_cast<const JOCTET*>(segment.data()),
                      segment.size());
  }

  AtomicFile& file_;
  Compressor encoder_;
  int quality_;
};

}  // namespace

std::unique_ptr<PictureSink> make_jpeg_sink(AtomicFile& file, int quality) {
  return std::make_unique<JpegSink>(file, quality);
}

}  // namespace fourcorner::io
