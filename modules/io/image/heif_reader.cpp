// HEIC and AVIF through libheif.

#include <libheif/heif.h>

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/readers.hpp"
#include "io/image/still.hpp"

namespace fourcorner::io {
namespace {

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};
template <class T, auto release>
using Owner = std::unique_ptr<T, Release<release>>;

void check(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  if (error.subcode == heif_suberror_End_of_data) throw InputError(cut_short);
  throw InputError(std::string("the HEIF image cannot be decoded: ") + error.message);
}

void take_metadata(const heif_image_handle* handle, StillHeader& header) {
  std::vector<heif_item_id> ids(heif_image_handle_get_number_of_metadata_blocks(handle, nullptr));
  heif_image_handle_get_list_of_metadata_block_IDs(handle, nullptr, ids.data(),
                                                   static_cast<int>(ids.size()));
  for (const heif_item_id id : ids) {
    std::string block(heif_image_handle_get_metadata_size(handle, id), '\0');
    if (block.size() < 4) continue;
    check(heif_image_handle_get_metadata(handle, id, block.data()));
    if (std::string_view(heif_image_handle_get_metadata_type(handle, id)) == "Exif") {
      const std::size_t start = 4 + read_number(block, 0, 4, true);
      header.exif = take_exif(block.substr(std::min(start, block.size())), header.tags);
    } else if (std::string_view(heif_image_handle_get_metadata_content_type(handle, id)) ==
               "application/rdf+xml") {
      header.tags.xmp = block.substr(0, block.find('\0'));
    }
  }
}

void take_colors(const heif_image_handle* handle, StillHeader& header) {
  std::string& profile = header.tags.icc_profile;
  profile.resize(heif_image_handle_get_raw_color_profile_size(handle));
  if (!profile.empty())
    return check(heif_image_handle_get_raw_color_profile(handle, profile.data()));
  heif_color_profile_nclx* stated = nullptr;
  if (heif_image_handle_get_nclx_color_profile(handle, &stated).code != heif_error_Ok) return;
  const Owner<heif_color_profile_nclx, heif_nclx_color_profile_free> owner(stated);
  ColorTags& color = header.info.color;
  color = {stated->color_primaries, stated->transfer_characteristics};
  const bool is_srgb = color.primaries <= ColorTags::unspecified &&
                       (color.transfer <= ColorTags::unspecified ||
                        color.transfer == heif_transfer_characteristic_IEC_61966_2_1);
  if (is_srgb) return;
  header.tags.png_chunks["cICP"] = {static_cast<char>(color.primaries),
                                    static_cast<char>(color.transfer), 0, 1};
}

Owner<heif_image, heif_image_release> decode(const heif_image_handle* handle, heif_colorspace space,
                                             heif_chroma chroma) {
  heif_image* decoded = nullptr;
  check(heif_decode_image(handle, &decoded, space, chroma, nullptr));
  return Owner<heif_image, heif_image_release>(decoded);
}

/// Only a second decoding tells, so that is done only if the first row has no colour.
bool is_monochrome(const heif_image_handle* handle, const cv::Mat& rgb) {
  std::vector<cv::Mat> row;
  cv::split(rgb.row(0), row);
  if (cv::norm(row[0], row[1]) + cv::norm(row[1], row[2]) > 0) return false;
  return heif_image_get_chroma_format(
             decode(handle, heif_colorspace_undefined, heif_chroma_undefined).get()) ==
         heif_chroma_monochrome;
}

/// More than 8 bits become 16.
cv::Mat pixels_of(const heif_image_handle* handle, ImageAllocator& allocator) {
  const bool has_alpha = heif_image_handle_has_alpha_channel(handle) != 0;
  const int bits = std::clamp(heif_image_handle_get_luma_bits_per_pixel(handle), 8, 16);
  const heif_chroma shallow =
      has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
  const heif_chroma deep =
      has_alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
  const auto decoded = decode(handle, heif_colorspace_RGB, bits > 8 ? deep : shallow);
  int step = 0;
  std::uint8_t* const data = heif_image_get_plane(decoded.get(), heif_channel_interleaved, &step);
  const cv::Mat rgb(heif_image_get_height(decoded.get(), heif_channel_interleaved),
                    heif_image_get_width(decoded.get(), heif_channel_interleaved),
                    CV_MAKETYPE(bits > 8 ? CV_16U : CV_8U, has_alpha ? 4 : 3), data, step);
  check_frame_size(rgb.cols, rgb.rows);
  const bool is_grey = is_monochrome(handle, rgb);
  cv::Mat image =
      allocator.allocate(rgb.size(), CV_MAKETYPE(rgb.depth(), rgb.channels() - (is_grey ? 2 : 0)));
  constexpr int grey_and_alpha[] = {0, 0, 3, 1};
  constexpr int red_to_blue[] = {0, 2, 1, 1, 2, 0, 3, 3};
  cv::mixChannels(&rgb, 1, &image, 1, is_grey ? grey_and_alpha : red_to_blue, image.channels());
  if (bits > 8) image.convertTo(image, CV_16U, 65535.0 / ((1 << bits) - 1));
  return image;
}

/// Returns the turn that libheif applies, as an EXIF orientation. It only tells from version 1.16.
/// EXIF has only a copy, which viewers ignore.
int orientation_of(std::string_view file) {
  using namespace std::string_view_literals;
  const std::size_t list = file.find("ipco");
  if (list == std::string_view::npos || list < 4) return 1;
  const std::string_view properties = file.substr(list, read_number(file, list - 4, 4, true));
  const auto value_of = [&](std::string_view box) {
    const std::size_t at = properties.find(box);
    return at == std::string_view::npos
               ? -1
               : static_cast<int>(read_number(properties, at + 8, 1, true));
  };
  const int quarters = std::max(value_of("\0\0\0\x09irot"sv), 0) & 3;
  const int mirror = value_of("\0\0\0\x09imir"sv);
  // Rows are unmirrored, top to bottom and left to right. Columns count quarter turns to the left.
  constexpr int orientations[3][4] = {{1, 8, 3, 6}, {4, 5, 2, 7}, {2, 7, 4, 5}};
  return orientations[mirror < 0 ? 0 : 1 + (mirror & 1)][quarters];
}

class HeifSource final : public Source {
 public:
  explicit HeifSource(const std::filesystem::path& path) : bytes_(InputFile(path).read(INT_MAX)) {
    check(heif_context_read_from_memory_without_copy(context_.get(), bytes_.data(), bytes_.size(),
                                                     nullptr));
    ids_.resize(heif_context_get_number_of_top_level_images(context_.get()));
    heif_context_get_list_of_top_level_image_IDs(context_.get(), ids_.data(),
                                                 static_cast<int>(ids_.size()));
  }

  SourceInfo info() const override { return {.frame_count = std::ssize(ids_)}; }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (next_index_ == std::ssize(ids_)) return false;
    heif_image_handle* handle = nullptr;
    check(heif_context_get_image_handle(context_.get(), ids_[next_index_], &handle));
    const Owner<heif_image_handle, heif_image_handle_release> owner(handle);
    check_frame_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));
    StillHeader header;
    take_metadata(handle, header);
    take_colors(handle, header);
    if (heif_image_handle_get_number_of_auxiliary_images(handle,
                                                         LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
      header.tags.warnings.left_behind(
          "what is attached to the photo, such as a depth or gain map");

    frame = {pixels_of(handle, allocator), next_index_++};
    frame.info = header.stored_info();
    frame.info.orientation = orientation_of(bytes_);
    if (transposes(frame.info.orientation))
      std::swap(frame.info.resolution.x, frame.info.resolution.y);
    return true;
  }

 private:
  std::string bytes_;
  Owner<heif_context, heif_context_free> context_{heif_context_alloc()};
  std::vector<heif_item_id> ids_;
  std::int64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_heif(const std::filesystem::path& path) {
  // This finds the decoders. libheif counts its callers, so a program's own use is not disturbed.
  static const heif_error started = heif_init(nullptr);
  check(started);
  return std::make_unique<HeifSource>(path);
}

}  // namespace fourcorner::io
