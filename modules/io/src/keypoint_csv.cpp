#include <charconv>
#include <cstring>
#include <vector>

#include "fourcorner/io/tables.hpp"

namespace fourcorner::io {
namespace {

constexpr std::size_t max_number_bytes = 32;

/// The fewest digits that read back as the same value. Most are whole, which is far quicker.
template <class Number>
char* put(char* out, Number value, char separator) {
  const auto whole = static_cast<long long>(value);
  out = static_cast<Number>(whole) == value ? std::to_chars(out, out + max_number_bytes, whole).ptr
                                            : std::to_chars(out, out + max_number_bytes, value).ptr;
  *out = separator;
  return out + 1;
}

class KeypointCsv final : public TableSink {
 public:
  explicit KeypointCsv(AtomicFile& file) : file_(file) {
    file_.write("frame,time,x,y,size,angle,response,octave\n");
  }

  void write(const Result& result) override {
    char prefix[2 * max_number_bytes] = {};
    const std::size_t prefix_bytes =
        put(put(prefix, result.input.index, ','), result.input.time, ',') - prefix;
    char* out = text_.data();
    for (const cv::KeyPoint& point : result.keypoints) {
      std::memcpy(out, prefix, sizeof prefix);
      out += prefix_bytes;
      for (const float value : {point.pt.x, point.pt.y, point.size, point.angle, point.response}) {
        out = put(out, value, ',');
      }
      out = put(out, point.octave, '\n');
      if (text_.data() + text_.size() - out < max_row_bytes) out = flush(out);
    }
    flush(out);
  }

 private:
  static constexpr std::ptrdiff_t max_row_bytes = 16 * max_number_bytes;

  char* flush(const char* end) {
    file_.write({text_.data(), static_cast<std::size_t>(end - text_.data())});
    return text_.data();
  }

  AtomicFile& file_;
  std::vector<char> text_ = std::vector<char>(1 << 16);
};

}  // namespace

std::unique_ptr<TableSink> make_keypoint_sink(AtomicFile& file) {
  return std::make_unique<KeypointCsv>(file);
}

}  // namespace fourcorner::io
