// PNG by ISA-L's deflate, which takes a fraction of zlib's time for a file of the same size.

#include <isa-l/igzip_lib.h>

#include <bit>
#include <opencv2/core.hpp>

#include "io/checksum.hpp"
#include "io/image/resolution.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {
namespace {

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

/// As PNG has them: red first, and the high byte first.
void copy_samples(const cv::Mat& row, cv::Mat& bytes) {
  const int channels = row.channels();
  const int sample_bytes = static_cast<int>(row.elemSize1());
  const cv::Mat source(1, row.cols, CV_8UC(channels * sample_bytes), row.data);
  if (source.channels() == 1) return source.copyTo(bytes);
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

/// Writes each row as its difference from the one above, after a byte that says so.
void filter_rows(const cv::Mat& image, cv::Range range, std::vector<std::uint8_t>& bytes) {
  constexpr std::uint8_t filter_up = 2;
  const std::size_t row_bytes = image.cols * image.elemSize();
  cv::Mat above = cv::Mat::zeros(1, image.cols, CV_8UC(static_cast<int>(image.elemSize())));
  cv::Mat here = above.clone();
  if (range.start > 0) copy_samples(image.row(range.start - 1), above);
  bytes.resize(range.size() * (1 + row_bytes));
  auto out = bytes.begin();
  for (int y = range.start; y < range.end; ++y, std::swap(above, here)) {
    copy_samples(image.row(y), here);
    *out++ = filter_up;
    out = std::transform(here.data, here.data + row_bytes, above.data, out, std::minus<>());
  }
}

class PngSink final : public PictureSink {
 public:
  explicit PngSink(AtomicFile& file) : file_(file) {}

  void write(const cv::Mat& image, double /*time*/, const ImageInfo& info) override {
    constexpr char color_types[] = {0, 4, 2, 6};
    file_.write("\x89PNG\r\n\x1a\n");
    write_chunk("IHDR", big_endian(image.cols) + big_endian(image.rows) +
                            std::string{static_cast<char>(8 * image.elemSize1()),
                                        color_types[image.channels() - 1], 0, 0, 0});
    write_resolution(info.resolution);
    write_compressed(image);
    write_chunk("IEND", "");
  }

  void finish() override {}

 private:
  void write_resolution(const Resolution& resolution) {
    const double x = pixels_a_metre(resolution.x_dpi());
    const double y = pixels_a_metre(resolution.y_dpi());
    const auto fits = [](double count) { return count >= 1 && count <= INT32_MAX; };
    if (!fits(x) || !fits(y)) return;
    constexpr char in_metres = 1;
    write_chunk("pHYs", big_endian(static_cast<std::uint32_t>(x)) +
                            big_endian(static_cast<std::uint32_t>(y)) + in_metres);
  }

  /// Goes band by band, so that the rows are still in the cache when they are compressed.
  void write_compressed(const cv::Mat& image) {
    constexpr std::size_t band_bytes = 1 << 17;
    const int band_rows = static_cast<int>(band_bytes / (image.cols * image.elemSize())) + 1;
    std::vector<std::uint8_t> band;
    std::vector<std::uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
    std::string chunk(band_bytes, 0);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_init(stream.get());
    stream->level = 1;  // Photos gain little from a slower search for matches.
    stream->level_buf = workspace.data();
    stream->level_buf_size = workspace.size();
    stream->gzip_flag = IGZIP_ZLIB;
    for (int y = 0; stream->internal_state.state != ZSTATE_END;) {
      if (stream->avail_in == 0 && y < image.rows) {
        const cv::Range rows(y, std::min(y + band_rows, image.rows));
        filter_rows(image, rows, band);
        y = rows.end;
        stream->next_in = band.data();
        stream->avail_in = band.size();
        stream->end_of_stream = y == image.rows ? 1 : 0;
      }
      stream->next_out = reinterpret_cast<std::uint8_t*>(chunk.data());
      stream->avail_out = chunk.size();
      if (isal_deflate(stream.get()) != COMP_OK) file_.fail("the pixels cannot be compressed");
      const std::size_t filled = chunk.size() - stream->avail_out;
      if (filled > 0) write_chunk("IDAT", {chunk.data(), filled});
    }
  }

  void write_chunk(const std::string& type, std::string_view data) {
    file_.write(big_endian(data.size()) + type);
    file_.write(data);
    file_.write(big_endian(crc32_of(data, crc32_of(type))));
  }

  AtomicFile& file_;
};

}  // namespace

std::unique_ptr<PictureSink> make_png_sink(AtomicFile& file) {
  return std::make_unique<PngSink>(file);
}

}  // namespace fourcorner::io
