#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/messages.hpp"

namespace fourcorner::io {

/// A file that appears under its name only when committed, and leaves nothing behind otherwise.
/// Failures throw OutputError, with that name and the cause.
class AtomicFile {
 public:
  /// Makes the parent folders. Processes that may write the same file at once give different
  /// `writer` names; a rerun under the same one replaces the leftovers of a killed run.
  explicit AtomicFile(std::filesystem::path path, std::string_view writer = {});
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// For libraries that open the file themselves.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  void write(std::string_view bytes);
  /// Replaces bytes that were written before. Later writes go to the end again.
  void overwrite(long position, std::string_view bytes);
  /// Flushes, which is where a full disk may first show.
  void close();
  void commit();

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
  bool committed_ = false;
};

}  // namespace fourcorner::io
