// TIFF without libtiff, which cannot write a stack as ImageJ needs it: with the first directory in
// front, and no other between the pages.

#include <bit>
#include <opencv2/core.hpp>
#include <optional>

#include "io/image/carried_tags.hpp"
#include "io/image/deflate.hpp"
#include "io/image/tiff_file.hpp"
#include "io/recording/stack.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Describes how one page's samples lie in the file.
struct Storage {
  cv::Size size;
  int type = 0;
  bool is_planar = false;
  bool is_deflated = false;

  int planes() const { return is_planar ? CV_MAT_CN(type) : 1; }
  int strip_rows() const { return (1 << 18) / (size.width * CV_ELEM_SIZE(type) / planes()) + 1; }
  std::size_t strips() const { return planes() * ((size.height - 1) / strip_rows() + 1); }
  std::uint64_t bytes() const { return std::uint64_t{1} * size.area() * CV_ELEM_SIZE(type); }
  bool is_float() const { return CV_MAT_DEPTH(type) > CV_16U; }
  bool has_predictor() const { return is_deflated && !is_float(); }
};

struct Strips {
  std::vector<std::uint64_t> positions;
  std::vector<std::uint64_t> sizes;
};

/// Each sample becomes its difference from the one on its left.
template <class Sample>
void predict(cv::Mat& strip) {
  const int step = strip.channels();
  for (int y = 0; y < strip.rows; ++y) {
    auto* const row = strip.ptr<Sample>(y);
    for (int i = strip.cols * step - 1; i >= step; --i) row[i] -= row[i - step];
  }
}

std::uint64_t photometric_of(const Storage& storage, const ImageInfo& info,
                             const TiffDirectory& fields) {
  if (CV_MAT_CN(storage.type) >= 3 && (!info.bands.present || tags_of(info).bands_start_with_rgb))
    return PHOTOMETRIC_RGB;
  const TiffField* lut = find_field(fields, TIFFTAG_COLORMAP);
  // ImageJ also gives deeper images a LUT of 256 colours, which is no palette to other programs.
  if (lut != nullptr && ((storage.type == CV_8U && lut->count() == 3 << 8) ||
                         (storage.type == CV_16U && lut->count() == 3 << 16)))
    return PHOTOMETRIC_PALETTE;
  return info.zero_is_white ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

void add_storage_fields(const Storage& storage, const ImageInfo& info, TiffDirectory& fields) {
  const auto add = [&](std::uint16_t tag, std::uint16_t type, std::uint64_t value, int times = 1) {
    fields.push_back(numbers_field(tag, type, std::vector(times, value)));
  };
  const int channels = CV_MAT_CN(storage.type);
  const std::uint64_t photometric = photometric_of(storage, info, fields);
  add(TIFFTAG_IMAGEWIDTH, TIFF_LONG, storage.size.width);
  add(TIFFTAG_IMAGELENGTH, TIFF_LONG, storage.size.height);
  add(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 8 * CV_ELEM_SIZE1(storage.type), channels);
  add(TIFFTAG_COMPRESSION, TIFF_SHORT,
      storage.is_deflated ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  add(TIFFTAG_PHOTOMETRIC, TIFF_SHORT, photometric);
  add(TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, channels);
  add(TIFFTAG_ROWSPERSTRIP, TIFF_LONG, storage.strip_rows());
  add(TIFFTAG_PLANARCONFIG, TIFF_SHORT,
      storage.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  add(TIFFTAG_SAMPLEFORMAT, TIFF_SHORT,
      storage.is_float() ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT, channels);
  if (storage.has_predictor()) add(TIFFTAG_PREDICTOR, TIFF_SHORT, PREDICTOR_HORIZONTAL);
  std::vector<std::uint64_t> extras;
  for (int sample = photometric == PHOTOMETRIC_RGB ? 3 : 1; sample < channels; ++sample) {
    const bool is_alpha =
        !info.bands.present || channel_of_sample(sample, channels) == info.bands.alpha;
    extras.push_back(is_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  }
  if (!extras.empty()) fields.push_back(numbers_field(TIFFTAG_EXTRASAMPLES, TIFF_SHORT, extras));
}

class TiffSink final : public PictureSink {
 public:
  TiffSink(AtomicFile& file, const TiffSettings& settings) : file_(file), settings_(settings) {}

  void write(const cv::Mat& image, FrameTime /*time*/, const ImageInfo& info) override {
    const Storage storage{image.size(), image.type(),
                          tags_of(info).is_planar && image.channels() > 1, settings_.deflates};
    TiffDirectory fields = tags_for_tiff(image, info, warnings_);
    add_storage_fields(storage, info, fields);
    if (pages_++ == 0) {
      start(storage, info, std::move(fields));
      first_strips_ = write_strips(image, storage);
      return write_first_directory(false);
    }
    if (change_.types.rbegin()->second != storage.type) change_.types[pages_ - 1] = storage.type;
    const std::pair crop(info.uncropped, storage.size);
    if (!crop.first.empty() && std::ranges::count(change_.crops, crop) == 0)
      change_.crops.push_back(crop);
    if (info.zoom != change_.zoom)
      warnings_.add(
          codes::converted,
          "the stack's pixel size is its first page's, but others are zoomed differently");
    // tifffile describes each series in its first page.
    for (TiffField& field : fields) {
      if (field.tag != TIFFTAG_IMAGEDESCRIPTION ||
          kind_of_stack(field.text()) != StackKind::tifffile)
        continue;
      field =
          text_field(field.tag, restate_stack(field.text(), change_of(storage, info), warnings_));
    }
    const Strips strips = write_strips(image, storage);
    if (!is_contiguous_) return append_directory(std::move(fields), strips);
    if (pages_ == 2) later_fields_ = fields;
    if (encode_directory(fields, flavor_, 0) != encode_directory(later_fields_, flavor_, 0))
      warnings_.left_behind("tags that differ from page to page of an ImageJ stack");
  }

  void finish() override {
    if (is_contiguous_) list_contiguous_pages();
    const bool lost_pages = pages_ > 0 && pages_ != described_pages_;
    if (lost_pages || change_.types.size() > 1 || !change_.crops.empty())
      write_first_directory(lost_pages);
  }

 private:
  using Crops = decltype(StackChange::crops);
  static constexpr std::uint64_t classic_limit = UINT32_MAX;

  StackChange change_of(const Storage& storage, const ImageInfo& info) const {
    const FileTags& tags = tags_of(info);
    return {file_.path().filename(),
            {{0, storage.type}},
            CV_MAT_CN(storage.type) < tags.channels,
            tags.is_planar,
            false,
            info.zoom,
            info.uncropped.empty() ? Crops() : Crops{{info.uncropped, storage.size}}};
  }

  void start(const Storage& storage, const ImageInfo& info, TiffDirectory fields) {
    first_fields_ = std::move(fields);
    described_pages_ = tags_of(info).stack_pages;
    page_bytes_ = storage.bytes();
    change_ = change_of(storage, info);
    const TiffField* description = find_field(first_fields_, TIFFTAG_IMAGEDESCRIPTION);
    is_contiguous_ = described_pages_ > 1 && !settings_.deflates &&
                     page_bytes_ < classic_limit / 2 && description != nullptr &&
                     kind_of_stack(description->text()) == StackKind::imagej &&
                     pages_behind_one_directory(description->text(), 1) == described_pages_;
    // BigTIFF starts at half the classic 4 GB, since pages may be larger or more than expected.
    const double expected = static_cast<double>(page_bytes_) * settings_.expected_pages;
    flavor_.is_big = !is_contiguous_ && (settings_.expected_pages == 0 || expected > 0x1p31);
    put(tiff_header(flavor_));
    first_at_ = end_;
    first_strips_ = {std::vector<std::uint64_t>(storage.strips()),
                     std::vector<std::uint64_t>(storage.strips())};
    const std::size_t bytes = encode_directory(first_directory(false), flavor_, first_at_).size();
    // The padding leaves room for the description to grow, and aligns the pixels.
    put(std::string((bytes + bytes / 16 + 31) / 16 * 16 - first_at_ % 16, '\0'));
  }

  TiffDirectory first_directory(bool lost_pages) {
    TiffDirectory fields = first_fields_;
    change_.lost_pages = lost_pages;
    for (TiffField& field : fields) {
      if (field.tag == TIFFTAG_IMAGEDESCRIPTION && kind_of_stack(field.text()) != StackKind::plain)
        field = text_field(field.tag, restate_stack(field.text(), change_, warnings_));
    }
    return with_strips(std::move(fields), first_strips_);
  }

  void write_first_directory(bool lost_pages) {
    const TiffDirectory fields = first_directory(lost_pages);
    const std::uint64_t link = first_at_ + link_within(fields, flavor_);
    file_.overwrite(first_at_, encode_directory(fields, flavor_, first_at_));
    file_.overwrite(link, little_endian(second_at_, flavor_.offset_bytes()));
    if (second_at_ == 0) last_link_ = link;
  }

  TiffDirectory with_strips(TiffDirectory fields, const Strips& strips) const {
    const std::uint16_t type = flavor_.is_big ? TIFF_LONG8 : TIFF_LONG;
    fields.push_back(numbers_field(TIFFTAG_STRIPOFFSETS, type, strips.positions));
    fields.push_back(numbers_field(TIFFTAG_STRIPBYTECOUNTS, type, strips.sizes));
    return fields;
  }

  void append_directory(TiffDirectory fields, const Strips& strips) {
    if (end_ % 2 != 0) put(std::string(1, '\0'));
    const std::uint64_t at = end_;
    fields = with_strips(std::move(fields), strips);
    put(encode_directory(fields, flavor_, at));
    if (!flavor_.is_big && end_ > classic_limit)
      file_.fail("its later pages are so much larger than its first that it passes 4 GB");
    file_.overwrite(last_link_, little_endian(at, flavor_.offset_bytes()));
    last_link_ = at + link_within(fields, flavor_);
    if (second_at_ == 0) second_at_ = at;
  }

  /// Past 4 GB the first directory stays the only one, as in ImageJ's own files.
  void list_contiguous_pages() {
    Strips strips = first_strips_;
    const std::size_t each =
        encode_directory(with_strips(later_fields_, strips), flavor_, 0).size();
    if (end_ + pages_ * each >= classic_limit) {
      if (pages_ != described_pages_)
        file_.fail("a part of an ImageJ stack that passes 4 GB needs output.compression: deflate");
      return;
    }
    for (std::int64_t page = 1; page < pages_; ++page) {
      for (std::uint64_t& position : strips.positions) position += page_bytes_;
      append_directory(later_fields_, strips);
    }
  }

  Strips write_strips(const cv::Mat& image, const Storage& storage) {
    Strips strips;
    for (int plane = 0; plane < storage.planes(); ++plane) {
      for (int top = 0; top < image.rows; top += storage.strip_rows()) {
        const cv::Mat rows = image.rowRange(top, std::min(top + storage.strip_rows(), image.rows));
        const std::string_view bytes = stored(rows, plane, storage);
        strips.positions.push_back(end_);
        strips.sizes.push_back(bytes.size());
        put(bytes);
      }
    }
    return strips;
  }

  std::string_view stored(const cv::Mat& rows, int plane, const Storage& storage) {
    const auto bytes_of = [](const cv::Mat& strip) {
      return std::string_view(strip.ptr<char>(), strip.total() * strip.elemSize());
    };
    if (rows.channels() < 3 && rows.isContinuous() && !storage.is_planar && !storage.is_deflated)
      return bytes_of(rows);
    if (storage.is_planar) {
      cv::extractChannel(rows, strip_, channel_of_sample(plane, rows.channels()));
    } else if (rows.channels() >= 3) {
      strip_.create(rows.size(), rows.type());
      swap_red_and_blue(rows, strip_);
    } else {
      rows.copyTo(strip_);
    }
    if (!storage.is_deflated) return bytes_of(strip_);
    if (strip_.depth() == CV_8U) predict<std::uint8_t>(strip_);
    if (strip_.depth() == CV_16U) predict<std::uint16_t>(strip_);
    if (!deflater_) deflater_.emplace();
    return deflater_->add(bytes_of(strip_), true);
  }

  void put(std::string_view bytes) {
    file_.write(bytes);
    end_ += bytes.size();
  }

  AtomicFile& file_;
  TiffSettings settings_;
  TiffFlavor flavor_;
  std::int64_t pages_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t last_link_ = 0;
  cv::Mat strip_;
  std::optional<Deflater> deflater_;

  // The first directory is written again if the stack turns out not to be the one it describes.
  TiffDirectory first_fields_;
  Strips first_strips_;
  StackChange change_{};
  std::int64_t described_pages_ = 0;
  std::uint64_t first_at_ = 0;
  std::uint64_t second_at_ = 0;

  // The pages of an ImageJ stack are all alike, and are listed at the end.
  bool is_contiguous_ = false;
  std::uint64_t page_bytes_ = 0;
  TiffDirectory later_fields_;
};

}  // namespace

std::unique_ptr<PictureSink> make_tiff_sink(AtomicFile& file, const TiffSettings& settings) {
  return std::make_unique<TiffSink>(file, settings);
}

}  // namespace fourcorner::io
