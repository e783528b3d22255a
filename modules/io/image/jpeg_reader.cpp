#include <cstring>
#include <utility>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/jpeg.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"
#include "io/image/still.hpp"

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

  /// Reads up to the first scan, and returns the rest of the file.
  std::string_view start(const std::string& file) {
    jpeg_mem_src(this, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    // libjpeg reads APP0 and APP14 itself.
    for (int app = 1; app < 16; ++app)
      jpeg_save_markers(this, app == 14 ? JPEG_COM : JPEG_APP0 + app, 0xFFFF);
    jpeg_read_header(this, TRUE);
    check_frame_size(image_width, image_height);
    has_leftovers_ = false;
    return {reinterpret_cast<const char*>(src->next_input_byte), src->bytes_in_buffer};
  }

  /// libjpeg passes over bad codes while it has plenty of data at hand, so this gives it little.
  void read_warily() {
    unread_ = std::exchange(src->bytes_in_buffer, 0);
    at_end_ = std::exchange(src->fill_input_buffer, [](j_decompress_ptr common) -> boolean {
      auto& self = *static_cast<Decompressor*>(common);
      if (self.unread_ == 0) return self.at_end_(common);
      self.src->next_input_byte = self.end_ - self.unread_;
      self.src->bytes_in_buffer = std::min<std::size_t>(self.unread_, 256);
      self.unread_ -= self.src->bytes_in_buffer;
      return TRUE;
    });
    end_ = src->next_input_byte + unread_;
  }

  /// Reads on to the end marker, which is where data that was left over shows.
  void finish() {
    try {
      jpeg_finish_decompress(this);
    } catch (const InputError&) {
      has_leftovers_ = true;
    }
  }

  bool ran_out() const { return ran_out_; }
  /// Returns whether a scan had more data than its pixels took.
  bool has_leftovers() const { return has_leftovers_; }

 private:
  [[noreturn]] static void fail(j_common_ptr common) {
    if (static_cast<Decompressor*>(common->client_data)->ran_out_) throw InputError(cut_short);
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    throw InputError(message);
  }

  static void on_message(j_common_ptr common, int level) {
    if (level >= 0) return;
    auto& self = *static_cast<Decompressor*>(common->client_data);
    switch (common->err->msg_code) {
      case JWRN_JPEG_EOF: self.ran_out_ = true; return;
      case JWRN_EXTRANEOUS_DATA: self.has_leftovers_ = true; return;
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_ICC:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL: return;  // Cameras write these, and no pixel suffers.
      default: fail(common);
    }
  }

  jpeg_error_mgr errors_{};
  bool ran_out_ = false;
  bool has_leftovers_ = false;
  const JOCTET* end_ = nullptr;
  std::size_t unread_ = 0;
  boolean (*at_end_)(j_decompress_ptr) = nullptr;
};

std::vector<std::string_view> segments_of(const Decompressor& decoder, JpegSegment kind) {
  std::vector<std::string_view> found;
  for (auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (marker->marker == kind.marker && data.starts_with(kind.name))
      found.push_back(data.substr(kind.name.size()));
  }
  return found;
}

std::string profile_of(Decompressor& decoder) {
  JOCTET* bytes = nullptr;
  unsigned size = 0;
  if (jpeg_read_icc_profile(&decoder, &bytes, &size) == 0) return {};
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner(bytes, std::free);
  return {reinterpret_cast<char*>(bytes), size};
}

void note_what_stays_behind(const Decompressor& decoder, const std::string& resources,
                            FileTags& tags) {
  const auto mentions = [&](const char* word) { return tags.xmp.find(word) != std::string::npos; };
  if (!segments_of(decoder, segments::more_xmp).empty())
    tags.warnings.left_behind("the XMP beyond the first 64 kB");
  if (mentions("Container:Directory") || mentions("MicroVideo") ||
      !segments_of(decoder, segments::more_pictures).empty())
    tags.warnings.left_behind(
        "what is attached to the photo, such as a preview, a gain map or a clip");
  if (resources.find("8BIM\x07\xD0") != std::string::npos)
    tags.warnings.left_behind("Photoshop's paths");
  for (auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    const auto known = {"Exif", "http://ns.adobe.com/", "ICC_PROFILE", "MPF", "Photoshop", "Ducky"};
    if (marker->marker != JPEG_COM &&
        std::none_of(known.begin(), known.end(),
                     [&](const char* name) { return data.starts_with(name); }))
      tags.warnings.left_behind("a maker's own data in the JPEG, such as a thermal camera's");
  }
}

StillHeader header_of(Decompressor& decoder) {
  StillHeader header;
  FileTags& tags = header.tags;
  // JFIF counts its units from 0, and TIFF the same ones from 1.
  header.info.resolution =
      resolution_from_tags(decoder.X_density, decoder.Y_density, decoder.density_unit + 1);
  if (decoder.density_unit == 0) header.set_aspect(decoder.X_density, decoder.Y_density);
  // Some cameras end the name with another byte than zero.
  if (const auto exif = segments_of(decoder, {segments::exif.marker, "Exif"}); !exif.empty())
    header.exif =
        take_exif(exif.front().substr(std::min<std::size_t>(exif.front().size(), 2)), tags);
  if (const auto xmp = segments_of(decoder, segments::xmp); !xmp.empty())
    tags.xmp = xmp.front().substr(0, xmp.front().find('\0'));
  tags.icc_profile = profile_of(decoder);
  if (tags.icc_profile.empty() && !segments_of(decoder, {JPEG_APP0 + 2, "ICC_PROFILE"}).empty())
    tags.warnings.left_behind("the colour profile, which is damaged");
  std::string resources;
  for (const std::string_view part : segments_of(decoder, segments::photoshop)) resources += part;
  if (!resources.empty()) tags.iptc = iptc_within(resources);
  for (const std::string_view comment : segments_of(decoder, segments::comment))
    tags.texts.push_back({"Comment", std::string(comment.substr(0, comment.find('\0'))), true});
  note_what_stays_behind(decoder, resources, tags);
  return header;
}

/// Looks in the scans for a run of zeros, as a lost sector leaves, that is not padding before a
/// marker. A flat area can have one too, so it proves damage only beside another sign.
bool has_hole(std::string_view scans) {
  if (const std::size_t end = scans.find("\xff\xd9"); end != std::string_view::npos)
    scans = scans.substr(0, end + 2);
  const std::string zeros(128, '\0');
  const auto next_run = [&](std::size_t from) {
    const void* found =
        memmem(scans.data() + from, scans.size() - from, zeros.data(), zeros.size());
    return found == nullptr ? scans.size() : static_cast<const char*>(found) - scans.data();
  };
  for (std::size_t at = next_run(0); at < scans.size(); at = next_run(at)) {
    at = scans.find_first_not_of('\0', at);
    if (at >= scans.size() - 1 || scans[at] != '\xff' || scans[at + 1] == '\0') return true;
  }
  return false;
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

/// Returns whether the scan's data runs up to an end marker, with only restart markers on the way.
bool is_complete(std::string_view scan) {
  for (std::size_t at = scan.find('\xff'); at < scan.size() - 1; at = scan.find('\xff', at + 1)) {
    const auto marker = static_cast<unsigned char>(scan[at + 1]);
    const bool is_restart = marker >= JPEG_RST0 && marker < JPEG_RST0 + 8;
    if (marker != 0 && marker != 0xff && !is_restart) return marker == JPEG_EOI;
  }
  return false;
}

/// nvJPEG fills in the chroma as libjpeg does only for 4:4:4, 4:2:2 and 4:2:0.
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
  const std::string_view scan = decoder.start(file);
  const bool is_plain =
      (decoder.jpeg_color_space == JCS_YCbCr || decoder.jpeg_color_space == JCS_GRAYSCALE) &&
      decoder.data_precision == 8 && decoder.arith_code == 0 &&
      jpeg_has_multiple_scans(&decoder) == 0 && has_common_sampling(decoder);
  if (!is_plain || decoder.ran_out() || !is_complete(scan) || has_hole(scan)) return std::nullopt;
  const StillHeader header = header_of(decoder);
  if (header.exif.orientation != 1) return std::nullopt;
  std::optional<DeviceImage> image = gpu.decode_jpeg(
      file, {static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height)},
      decoder.num_components);
  if (!image) return std::nullopt;
  return Frame{.device_image = std::move(*image), .info = header.stored_info()};
}

Frame read_jpeg(const std::filesystem::path& path, ImageAllocator& allocator) {
  const std::string file = InputFile(path).read(INT_MAX);
  Decompressor decoder;
  const bool is_suspect = has_hole(decoder.start(file));
  if (is_suspect) decoder.read_warily();
  const StillHeader header = header_of(decoder);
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
  decoder.finish();
  if ((decoder.has_leftovers() || decoder.ran_out()) && is_suspect)
    throw InputError("the JPEG is damaged: part of it is overwritten with zeros");
  if (image.channels() == 4) image = inks_to_bgr(image, allocator);
  return header.upright_frame(image, allocator);
}

}  // namespace fourcorner::io
