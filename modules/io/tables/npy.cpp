// Keypoints as a NumPy array of records, with the CSV's columns as its fields.

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

struct Record {
  std::int64_t frame;
  double time;
  float x, y, size, angle, response;
  std::int32_t octave;
};
static_assert(sizeof(Record) == 40 && std::endian::native == std::endian::little);

constexpr std::size_t descriptor_bytes = 32;

class KeypointNpy final : public TableSink {
 public:
  KeypointNpy(AtomicFile& file, bool has_descriptors)
      : file_(file), has_descriptors_(has_descriptors) {
    file_.write(header());
  }

  void write(const Result& result) override {
    bytes_.resize(result.keypoints.size() * row_bytes_);
    for (int i = 0; i < std::ssize(result.keypoints); ++i) {
      const cv::KeyPoint& point = result.keypoints[i];
      const Record record{
          result.input.index, table_time(result.input), point.pt.x,  point.pt.y, point.size,
          point.angle,        point.response,           point.octave};
      char* const row = bytes_.data() + i * row_bytes_;
      std::memcpy(row, &record, sizeof record);
      if (has_descriptors_)
        std::memcpy(row + sizeof record, result.descriptors.ptr(i), descriptor_bytes);
    }
    file_.write(bytes_);
    rows_ += result.keypoints.size();
  }

  void append(const std::filesystem::path& table) override {
    rows_ += file_.copy_from(table, header().size()) / row_bytes_;
  }

  void flush() override { file_.overwrite(0, header()); }

 private:
  /// The header has a fixed length, since the number of rows is known only at the end.
  std::string header() const {
    constexpr std::size_t text_bytes = 310;
    const std::string fields = fmt::format(
        "{{'descr': [('frame', '<i8'), ('time', '<f8'), ('x', '<f4'), ('y', '<f4'), "
        "('size', '<f4'), ('angle', '<f4'), ('response', '<f4'), ('octave', '<i4'){}], "
        "'fortran_order': False, 'shape': ({},)}}",
        has_descriptors_ ? ", ('descriptor', '|u1', (32,))" : "", rows_);
    const std::string version_and_length{1, 0, text_bytes % 256, text_bytes / 256};
    return "\x93NUMPY" + version_and_length + fmt::format("{:<{}}\n", fields, text_bytes - 1);
  }

  AtomicFile& file_;
  bool has_descriptors_;
  std::size_t row_bytes_ = sizeof(Record) + (has_descriptors_ ? descriptor_bytes : 0);
  std::size_t rows_ = 0;
  std::string bytes_;
};

}  // namespace

std::unique_ptr<TableSink> make_keypoint_npy(AtomicFile& file, bool has_descriptors) {
  return std::make_unique<KeypointNpy>(file, has_descriptors);
}

}  // namespace fourcorner::io
