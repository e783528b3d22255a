#include <fmt/format.h>

#include <charconv>
#include <set>

#include "core/input_file.hpp"
#include "io/file_format.hpp"
#include "io/image/orientation.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"
#include "io/image/tiff_page.hpp"
#include "io/image/tiff_tags.hpp"
#include "io/recording/makers.hpp"
#include "io/recording/stack.hpp"

namespace fourcorner::io {
namespace {

Resolution resolution_of(const TiffFile& file) {
  const auto x = file.field<float>(TIFFTAG_XRESOLUTION);
  return resolution_from_tags(x, file.field<float>(TIFFTAG_YRESOLUTION, x),
                              file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT));
}

bool has_oblong_pixels(const TiffFile& file) {
  const auto x = file.field<float>(TIFFTAG_XRESOLUTION);
  return file.field<float>(TIFFTAG_YRESOLUTION, x) != x;
}

/// The fields that differ between two axes, for a page whose rows became columns.
void transpose_fields(TiffDirectory& fields) {
  static const std::map<std::uint16_t, std::uint16_t> pairs{
      {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION},
      {EXIFTAG_PIXELXDIMENSION, EXIFTAG_PIXELYDIMENSION},
      {EXIFTAG_FOCALPLANEXRESOLUTION, EXIFTAG_FOCALPLANEYRESOLUTION}};
  for (TiffField& field : fields) {
    transpose_fields(field.directory);
    for (const auto& [x, y] : pairs) {
      if (field.tag == x || field.tag == y) field.tag = x + y - field.tag;
    }
  }
}

class TiffSource final : public StackSource {
 public:
  explicit TiffSource(const std::filesystem::path& path) : path_(path), file_(path), bytes_(path) {
    if (file_.get() == nullptr) file_.fail();
    if (const std::uint8_t* version = nullptr;
        TIFFGetField(file_.get(), TIFFTAG_DNGVERSION, &version) == 1)
      throw InputError(camera_raw_advice);
    flavor_ = {TIFFIsBigEndian(file_.get()) != 0, TIFFIsBigTIFF(file_.get()) != 0};
    const TiffDirectory first = read_fields();
    // Micro-Manager writes a description for ImageJ too, but that knows nothing of other files.
    for (const TiffField& field : first) {
      if (field.tag == TIFFTAG_IMAGEDESCRIPTION &&
          (description_.empty() || kind_of_stack(field.text()) == StackKind::ome))
        description_ = field.text();
    }
    kind_ = kind_of_stack(description_);
    voxel_ = imagej_voxel_size(description_, first);
    const std::uint64_t first_at = TIFFCurrentDirOffset(file_.get());
    descriptions_[0] = description_;
    list_directories();
    if (directories_.front() != first_at) leading_fields_ = first;
    if (pages_ == 1)
      find_unlisted_pages(std::filesystem::file_size(path),
                          find_field(first, stk_planes_tag) != nullptr);
  }

  SourceInfo info() const override { return {.frame_count = pages_}; }
  Member member() const override { return member_of(path_, descriptions_, pages_); }

  bool seek(std::int64_t index) override {
    next_index_ = index;
    return true;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (next_index_ >= pages_) return false;
    const bool is_listed = next_index_ < std::ssize(directories_);
    turn_to(directories_[is_listed ? next_index_ : 0]);
    TiffDirectory fields = read_fields();
    const bool is_map = is_georeferenced(fields);
    TiffPage page(file_, is_measured() || is_map);
    const TiffField* const no_data = find_field(fields, no_data_tag);
    page.may_be_sparse = is_map || no_data != nullptr;
    if (no_data != nullptr)
      std::from_chars(no_data->bytes.data(), no_data->bytes.data() + no_data->bytes.size(),
                      page.no_data);
    // A bad tag spoils no pixel, but from here on every complaint is about pixels.
    file_.forget_error();
    frame = page.decode(file_, allocator, is_listed ? nullptr : unlisted_strips(page));
    if (!file_.error().empty()) file_.fail();
    frame.index = next_index_;
    frame.info.resolution = resolution_of(file_);
    if (no_data != nullptr && page.bits >= 8 && page.is_direct() && !std::isnan(page.no_data))
      frame.info.no_data = page.no_data;
    frame.info.voxel = voxel_;

    FileTags tags = read_tags(std::move(fields), page, frame.info.resolution, is_listed);
    // Programs that measure ignore the orientation, and their coordinates count stored rows.
    if (!is_measured() && !is_map) {
      turn_upright(frame, page.orientation, allocator);
      for (TiffField& field : tags.tiff) {
        if (field.tag == TIFFTAG_ORIENTATION) field = numbers_field(field.tag, TIFF_SHORT, {1});
      }
      if (transposes(page.orientation)) transpose_fields(tags.tiff);
    }
    tags.channels = frame.image.channels();
    frame.info.tags = std::make_shared<FileTags>(std::move(tags));
    ++next_index_;
    return true;
  }

 private:
  bool is_measured() const { return kind_ == StackKind::imagej || kind_ == StackKind::ome; }

  TiffDirectory read_fields() {
    TiffDirectory fields =
        read_directory(bytes_, flavor_, TIFFCurrentDirOffset(file_.get()), is_worth_reading);
    restate_as_imagej(bytes_, fields);
    return fields;
  }

  FileTags read_tags(TiffDirectory fields, const TiffPage& page, const Resolution& resolution,
                     bool is_listed) {
    FileTags tags;
    if (next_index_ == 0) add_thumbnails_fields(fields);
    for (TiffField& field : fields) {
      if (next_index_ == 0 && kind_ == StackKind::ome && field.tag == TIFFTAG_IMAGEDESCRIPTION)
        field = text_field(field.tag, with_companion(path_, field.text()));
    }
    if ((page.bits < 8 || !page.is_direct()) &&
        std::erase_if(fields, [](const TiffField& field) { return field.tag == no_data_tag; }) > 0)
      tags.warnings.left_behind("the no-data value, since the samples are converted");
    if (page.loses_samples())
      tags.warnings.left_behind("the samples beside the colours, such as alpha or a spot ink");
    if (has_pyramid_) tags.warnings.left_behind("the smaller levels of the pyramid");
    std::erase_if(fields, [&](const TiffField& field) {
      if (field.tag == TIFFTAG_COLORMAP) return !page.is_direct();
      // Without a unit it means nothing, unless it gives an aspect or ImageJ has the unit.
      if (is_resolution_field(field))
        return !resolution.known() && !is_measured() && !has_oblong_pixels(file_);
      return !is_listed;
    });
    take_tiff_fields(std::move(fields), flavor_, tags);
    if (has_mask_) tags.warnings.left_behind("the transparency mask");
    tags.is_planar = page.planar && page.is_direct();
    tags.bands_start_with_rgb = page.photometric == PHOTOMETRIC_RGB;
    tags.stack_pages = kind_ == StackKind::imagej ? imagej_pages() : pages_;
    return tags;
  }

  /// A file that starts with a thumbnail often has its profile and credits there.
  void add_thumbnails_fields(TiffDirectory& fields) const {
    for (const TiffField& field : leading_fields_) {
      if (find_field(fields, field.tag) == nullptr && !is_resolution_field(field) &&
          field.tag != TIFFTAG_COLORMAP && field.tag != TIFFTAG_ORIENTATION)
        fields.push_back(field);
    }
  }

  /// ImageJ reads that many pages in a row, whatever the directories say. 0 if it cannot.
  std::int64_t imagej_pages() const {
    const std::int64_t stated = pages_behind_one_directory(description_, 1);
    return stated == 1 || (is_uniform_ && stated == pages_) ? pages_ : 0;
  }

  /// Thumbnails, the levels of a pyramid and masks are no pages, unless there is nothing else.
  void list_directories() {
    std::vector<std::uint64_t> lesser;
    std::set<std::tuple<std::uint32_t, std::uint32_t, int, int>> layouts;
    for (bool more = true; more;) {
      const auto kind = file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
      const bool is_lesser = (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
      // OME counts its pages by their directories.
      const bool is_page = !is_lesser || kind_ == StackKind::ome;
      (is_page ? directories_ : lesser).push_back(TIFFCurrentDirOffset(file_.get()));
      has_mask_ = has_mask_ || (!is_page && (kind & FILETYPE_MASK) != 0);
      has_pyramid_ = has_pyramid_ || (!is_page && TIFFIsTiled(file_.get()) != 0);
      if (is_page && kind_ == StackKind::tifffile && directories_.size() > 1) {
        const std::string own = file_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
        if (kind_of_stack(own) == kind_) descriptions_[std::ssize(directories_) - 1] = own;
      }
      if (is_page) {
        layouts.emplace(file_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                        file_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                        file_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        file_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL));
      }
      file_.forget_error();
      more = TIFFLastDirectory(file_.get()) == 0;
      if (more && TIFFReadDirectory(file_.get()) == 0) file_.fail();
    }
    has_pyramid_ = has_pyramid_ && !directories_.empty();
    if (directories_.empty()) directories_ = lesser;
    pages_ = std::ssize(directories_);
    is_uniform_ = layouts.size() == 1;
  }

  /// ImageJ past 4 GB, and MetaMorph always, list only the first page, and the others follow it.
  void find_unlisted_pages(std::uint64_t file_bytes, bool is_stk) {
    turn_to(directories_.front());
    const TiffPage page(file_, true);
    const std::int64_t pages =
        pages_behind_one_directory(description_, std::int64_t{page.size.area()} * page.samples);
    if (pages <= 1) return;
    TIFF* const tiff = file_.get();
    if (file_.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        TIFFIsTiled(tiff) != 0 || !page.is_direct()) {
      if (!is_stk) return;
      throw InputError(fmt::format(
          "this stack has {} images but lists only one, and is compressed; save it as OME-TIFF",
          pages));
    }
    page_bytes_ = TIFFScanlineSize64(tiff) * page.size.height * (page.planar ? page.samples : 1);
    const std::uint64_t start = std::min(TIFFGetStrileOffset(tiff, 0), file_bytes);
    const auto present =
        static_cast<std::int64_t>((file_bytes - start) / std::max<std::uint64_t>(page_bytes_, 1));
    // Programs that save one page of a stack copy its description.
    constexpr std::uint64_t slack = 16;
    if (present == 1 &&
        (TIFFCurrentDirOffset(tiff) > start || file_bytes - start < page_bytes_ + slack))
      return;
    if (present < pages)
      throw InputError(fmt::format("{}: it has {} of {} images", cut_short, present, pages));
    pages_ = pages;
  }

  TiffPage::ReadStrip unlisted_strips(const TiffPage& page) {
    return [this, &page](std::uint32_t strip, void* to, tmsize_t bytes) {
      bytes_.seek(TIFFGetStrileOffset(file_.get(), strip) + next_index_ * page_bytes_);
      if (std::fread(to, 1, bytes, bytes_.get()) != static_cast<std::size_t>(bytes))
        throw InputError(cut_short);
      if (flavor_.is_big_endian && page.bits == 16) {
        TIFFSwabArrayOfShort(static_cast<std::uint16_t*>(to), bytes / 2);
      } else if (flavor_.is_big_endian && page.bits > 16) {
        swap_bytes(static_cast<char*>(to), bytes, page.bits / 8);
      }
      return bytes;
    };
  }

  void turn_to(std::uint64_t directory) {
    file_.forget_error();
    if (TIFFCurrentDirOffset(file_.get()) != directory &&
        TIFFSetSubDirectory(file_.get(), directory) == 0)
      file_.fail();
  }

  std::filesystem::path path_;
  TiffFile file_;
  InputFile bytes_;
  TiffFlavor flavor_;
  std::string description_;
  StackKind kind_ = StackKind::plain;
  std::vector<std::uint64_t> directories_;
  std::map<std::int64_t, std::string>
      descriptions_;  ///< Each series has one, under its first page.
  VoxelSize voxel_;
  bool is_uniform_ = false;
  bool has_mask_ = false;
  bool has_pyramid_ = false;
  TiffDirectory leading_fields_;
  std::uint64_t page_bytes_ = 0;
  std::int64_t pages_ = 0;
  std::int64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_tiff(const std::filesystem::path& path) {
  return std::make_unique<TiffSource>(path);
}

}  // namespace fourcorner::io
