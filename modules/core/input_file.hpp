#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "core/messages.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {

/// A file open for reading. Failures throw InputError, with the cause alone.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path) : stream_(std::fopen(path.c_str(), "rbe")) {
    if (!stream_) throw InputError(system_error_text());
  }

  std::FILE* get() const { return stream_.get(); }

  void seek(std::uint64_t position) {
    if (std::fseek(get(), static_cast<long>(position), SEEK_SET) != 0) {
      throw InputError(system_error_text());
    }
  }

  /// Fewer bytes come back only at the end of the file.
  std::string read(std::size_t max_bytes) {
    std::string bytes;
    // The first read asks for one byte more than the file has, so that it also finds the end.
    struct stat status {};
    const std::size_t expected = fstat(fileno(get()), &status) == 0 ? status.st_size + 1 : 0;
    while (bytes.size() < max_bytes && std::feof(get()) == 0) {
      const std::size_t have = bytes.size();
      bytes.resize(std::min(max_bytes, std::max(expected, 2 * have + 4096)));
      bytes.resize(have + std::fread(bytes.data() + have, 1, bytes.size() - have, get()));
      if (std::ferror(get()) != 0) throw InputError(system_error_text());
    }
    return bytes;
  }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  std::unique_ptr<std::FILE, Close> stream_;
};

inline constexpr const char* cut_short = "the file is cut short";

/// Reads an unsigned number of `size` bytes, or returns 0 if they are not all there.
inline std::uint64_t read_number(std::string_view bytes, std::size_t at, std::size_t size,
                                 bool big_endian) {
  if (at > bytes.size() || size > bytes.size() - at) return 0;
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

}  // namespace fourcorner
