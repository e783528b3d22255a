#pragma once

#include <charconv>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "fourcorner/frame.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::io {

/// Writes rows of numbers that all start with their frame's index and time.
class CsvRows {
 public:
  CsvRows(AtomicFile& file, const std::string& columns)
      : file_(file), header_("frame,time," + columns + "\n") {
    file_.write(header_);
  }

  void append(const std::filesystem::path& table) {
    flush();
    file_.copy_from(table, header_.size());
  }

  void start_frame(const Frame& frame) {
    prefix_bytes_ = put(put(prefix_, frame.index), frame.time) - prefix_;
  }

  void start_row() {
    std::memcpy(end_, prefix_, sizeof prefix_);
    end_ += prefix_bytes_;
  }

  template <class... Numbers>
  void add(Numbers... values) {
    char* out = end_;
    ((out = put(out, values)), ...);
    end_ = out;
  }

  void add_blank() { *end_++ = ','; }

  void add_hex(std::span<const std::uint8_t> bytes) {
    char* out = end_;
    for (const std::uint8_t byte : bytes) {
      *out++ = "0123456789abcdef"[byte >> 4];
      *out++ = "0123456789abcdef"[byte & 15];
    }
    end_ = out;
    add_blank();
  }

  void end_row() {
    end_[-1] = '\n';
    if (text_.data() + text_.size() - end_ < max_row_bytes) flush();
  }

  void flush() {
    file_.write({text_.data(), end_});
    end_ = text_.data();
  }

 private:
  static constexpr std::ptrdiff_t max_number_bytes = 32;
  static constexpr std::ptrdiff_t max_row_bytes = 20 * max_number_bytes;

  /// Writes the fewest digits that read back exactly. Most values are whole, which is far quicker.
  template <class Number>
  static char* put(char* out, Number value) {
    char* const limit = out + max_number_bytes - 1;
    const bool fits = std::abs(static_cast<double>(value)) < 1e15;
    const auto whole = fits ? static_cast<long long>(value) : 0;
    out = static_cast<Number>(whole) == value ? std::to_chars(out, limit, whole).ptr
                                              : std::to_chars(out, limit, value).ptr;
    *out = ',';
    return out + 1;
  }

  AtomicFile& file_;
  std::string header_;
  std::vector<char> text_ = std::vector<char>(1 << 16);
  char* end_ = text_.data();
  char prefix_[2 * max_number_bytes] = {};
  std::ptrdiff_t prefix_bytes_ = 0;
};

}  // namespace fourcorner::io
