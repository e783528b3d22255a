// PNG without libpng, which is tied to zlib and its pace.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <opencv2/imgproc.hpp>

#include "io/checksum.hpp"
#include "io/drawing.hpp"
#include "io/image/carried_tags.hpp"
#include "io/image/deflate.hpp"
#include "io/image/literal_deflate.hpp"
#include "io/image/resolution.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {
namespace {

/// Copies a row's samples in PNG's order: red first, and the high byte first.
void copy_samples(const cv::Mat& row, cv::Mat& bytes) {
  const int channels = row.channels();
  const int sample_bytes = static_cast<int>(row.elemSize1());
  const cv::Mat source(1, row.cols, CV_8UC(channels * sample_bytes), row.data);
  if (source.channels() == 1) return source.copyTo(bytes);
  if (row.type() == CV_8UC3) return cv::cvtColor(row, bytes, cv::COLOR_BGR2RGB);
  std::vector<int> from_to;
  for (int to = 0; to < source.channels(); ++to) {
    const int channel = to / sample_bytes;
    const int byte = to % sample_bytes;
    from_to.push_back((channels >= 3 && channel < 3 ? 2 - channel : channel) * sample_bytes +
                      (std::endian::native == std::endian::big ? byte : sample_bytes - 1 - byte));
    from_to.push_back(to);
  }
  cv::mixChannels(source, bytes, from_to);
}

/// A sample is stored as its difference from the one above, or from the mean of that and the one
/// on its left.
enum class RowFilter : std::uint8_t { up = 2, average = 3 };

/// Appends the rows, each after a byte that names the filter.
void filter_rows(const cv::Mat& image, cv::Range range, RowFilter filter, std::string& bytes) {
  const std::size_t pixel = image.elemSize();
  const std::size_t row_bytes = image.cols * pixel;
  // The pixel left of a row counts as 0.
  cv::Mat above = cv::Mat(cv::Mat::zeros(1, 1 + image.cols, CV_8UC(static_cast<int>(pixel))))
                      .colRange(1, 1 + image.cols);
  cv::Mat here =
      cv::Mat(cv::Mat::zeros(1, 1 + image.cols, above.type())).colRange(1, 1 + image.cols);
  if (range.start > 0) copy_samples(image.row(range.start - 1), above);
  for (int y = range.start; y < range.end; ++y, std::swap(above, here)) {
    copy_samples(image.row(y), here);
    bytes.resize(bytes.size() + 1 + row_bytes, static_cast<char>(filter));
    char* __restrict const out = &bytes[bytes.size() - row_bytes];
    const std::uint8_t* const own = here.data;
    const std::uint8_t* const up = above.data;
    const std::uint8_t* const other = filter == RowFilter::up ? up : own - pixel;
    for (std::size_t i = 0; i < row_bytes; ++i)
      out[i] = static_cast<char>(own[i] - ((up[i] + other[i]) >> 1));
  }
}

/// PNG has no chunk for IPTC. ExifTool, Exiv2 and ImageMagick agree on this text instead.
FileTags::Text as_raw_profile(const std::string& iptc) {
  const std::vector<unsigned char> bytes(iptc.begin(), iptc.end());
  return {"Raw profile type iptc",
          fmt::format("\niptc\n{:8}\n{:02x}\n", bytes.size(), fmt::join(bytes, ""))};
}

class PngSink final : public PictureSink {
 public:
  explicit PngSink(AtomicFile& file) : file_(file) {}

  void write(const cv::Mat& image, FrameTime /*time*/, const ImageInfo& info) override {
    constexpr char color_types[] = {0, 4, 2, 6};
    file_.write("\x89PNG\r\n\x1a\n");
    write_chunk("IHDR", big_endian(image.cols) + big_endian(image.rows) +
                            std::string{static_cast<char>(8 * image.elemSize1()),
                                        color_types[image.channels() - 1], 0, 0, 0});
    write_resolution(info);
    write_tags(tags_for_photo(image, info, warnings_), tags_of(info));
    write_compressed(with_black_at_zero(image, info));
    write_chunk("IEND", "");
  }

  void finish() override {}

 private:
  void write_resolution(const ImageInfo& info) {
    const bool in_metres = info.resolution.known();
    const double x = in_metres ? pixels_a_metre(info.resolution.x_dpi()) : info.pixel_aspect.height;
    const double y = in_metres ? pixels_a_metre(info.resolution.y_dpi()) : info.pixel_aspect.width;
    const auto fits = [](double count) { return count >= 1 && count <= INT32_MAX; };
    if (!fits(x) || !fits(y)) {
      if (in_metres) warnings_.left_behind("the resolution, which is beyond PNG's range");
      return;
    }
    write_chunk("pHYs", big_endian(static_cast<std::uint32_t>(x)) +
                            big_endian(static_cast<std::uint32_t>(y)) + (in_metres ? '\1' : '\0'));
  }

  void write_tags(const PhotoTags& photo, const FileTags& tags) {
    if (!photo.icc_profile.empty()) {
      write_chunk(
          "iCCP",
          std::string("ICC profile\0\0", 13).append(deflater_.add(photo.icc_profile, true)));
    }
    for (const auto& [type, data] : tags.png_chunks) {
      if (type != "sRGB" || photo.icc_profile.empty()) write_chunk(type, data);
    }
    if (!photo.exif.empty()) write_chunk("eXIf", photo.exif);
    if (!photo.xmp.empty()) write_text({"XML:com.adobe.xmp", photo.xmp, true});
    if (!tags.iptc.empty()) write_text(as_raw_profile(iptc_without_preview(tags.iptc)));
    for (const FileTags::Text& text : tags.texts) write_text(text);
  }

  void write_text(const FileTags::Text& text) {
    // iTXt has four more zeros: it is not compressed, and has no language or translated key.
    write_chunk(text.is_utf8 ? "iTXt" : "tEXt",
                text.key + std::string(text.is_utf8 ? 5 : 1, '\0') + text.value);
  }

  /// Tries both ways on a few rows. Drawings, text and grey pictures in colour need their repeats.
  bool needs_repeats(const cv::Mat& image) {
    constexpr int places = 8;
    constexpr int rows = 4;
    if (image.rows < 8 * places * rows) return true;
    const auto sample = [&](RowFilter filter) {
      std::string bytes;
      for (int place = 0; place < places; ++place) {
        const int top = (2 * place + 1) * image.rows / (2 * places);
        filter_rows(image, {top, top + rows}, filter, bytes);
      }
      return bytes;
    };
    return deflater_.add(sample(RowFilter::up), true).size() <
           literals_.add(sample(RowFilter::average), true).size();
  }

  /// Goes band by band, so that the rows are still in the cache when they are compressed.
  void write_compressed(const cv::Mat& image) {
    constexpr std::size_t band_bytes = 1 << 17;
    const int band_rows = static_cast<int>(band_bytes / (image.cols * image.elemSize())) + 1;
    const bool repeats = needs_repeats(image);
    std::string band;
    for (int y = 0; y < image.rows; y += band_rows, band.clear()) {
      const cv::Range rows(y, std::min(y + band_rows, image.rows));
      const bool is_end = rows.end == image.rows;
      filter_rows(image, rows, repeats ? RowFilter::up : RowFilter::average, band);
      const std::string_view packed =
          repeats ? deflater_.add(band, is_end) : literals_.add(band, is_end);
      if (!packed.empty()) write_chunk("IDAT", packed);
    }
  }

  void write_chunk(const std::string& type, std::string_view data) {
    file_.write(big_endian(data.size()) + type);
    file_.write(data);
    file_.write(big_endian(crc32_of(data, crc32_of(type))));
  }

  AtomicFile& file_;
  Deflater deflater_;
  LiteralDeflater literals_;
};

}  // namespace

std::unique_ptr<PictureSink> make_png_sink(AtomicFile& file) {
  return std::make_unique<PngSink>(file);
}

}  // namespace fourcorner::io
