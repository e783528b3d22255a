// PNG by libdeflate, which takes less than half of libpng's time for a file of the same size.

#include <libdeflate.h>

#include <bit>
#include <opencv2/core.hpp>

#include "fourcorner/io/sinks.hpp"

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

/// Each row as its difference from the one above, after a byte that says so.
cv::Mat1b filtered_rows(const cv::Mat& image) {
  constexpr std::uint8_t filter_up = 2;
  const int row_bytes = image.cols * static_cast<int>(image.elemSize());
  cv::Mat1b rows(image.rows, 1 + row_bytes);
  cv::Mat above = cv::Mat::zeros(1, image.cols, CV_8UC(static_cast<int>(image.elemSize())));
  cv::Mat here = above.clone();
  for (int y = 0; y < image.rows; ++y, std::swap(above, here)) {
    copy_samples(image.row(y), here);
    rows(y, 0) = filter_up;
    std::transform(here.data, here.data + row_bytes, above.data, rows[y] + 1, std::minus<>());
  }
  return rows;
}

class PngSink final : public PictureSink {
 public:
  explicit PngSink(AtomicFile& file) : file_(file) {}

  void write(const cv::Mat& image, double /*time*/) override {
    constexpr char color_types[] = {0, 4, 2, 6};
    file_.write("\x89PNG\r\n\x1a\n");
    write_chunk("IHDR", big_endian(image.cols) + big_endian(image.rows) +
                            std::string{static_cast<char>(8 * image.elemSize1()),
                                        color_types[image.channels() - 1], 0, 0, 0});
    write_compressed(filtered_rows(image));
    write_chunk("IEND", "");
  }

  void finish() override {}

 private:
  void write_compressed(const cv::Mat1b& rows) {
    // Photos gain little from a slower search for matches.
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), rows.total());
    const auto bytes = std::make_unique_for_overwrite<char[]>(room);
    const std::string_view compressed(
        bytes.get(),
        libdeflate_zlib_compress(compressor.get(), rows.data, rows.total(), bytes.get(), room));
    constexpr std::size_t chunk_bytes = 1 << 20;
    for (std::size_t at = 0; at < compressed.size(); at += chunk_bytes)
      write_chunk("IDAT", compressed.substr(at, chunk_bytes));
  }

  void write_chunk(const std::string& type, std::string_view data) {
    file_.write(big_endian(data.size()) + type);
    file_.write(data);
    const std::uint32_t of_type = libdeflate_crc32(0, type.data(), type.size());
    file_.write(big_endian(libdeflate_crc32(of_type, data.data(), data.size())));
  }

  AtomicFile& file_;
};

}  // namespace

std::unique_ptr<PictureSink> make_png_sink(AtomicFile& file) {
  return std::make_unique<PngSink>(file);
}

}  // namespace fourcorner::io
