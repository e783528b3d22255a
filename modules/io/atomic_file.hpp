#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/messages.hpp"

namespace fourcorner::io {

/// Whatever is being written, as its errors name it.
class Output {
 public:
  virtual ~Output() = default;
  /// Throws OutputError.
  [[noreturn]] virtual void fail(const std::string& cause) const = 0;
};

/// A file that appears under its name only when committed, and leaves nothing behind otherwise.
/// Failures throw OutputError, with that name and the cause.
class AtomicFile final : public Output {
 public:
  /// Makes the parent folders. Processes that may write the same file at once give different
  /// `writer` names; a rerun under the same one replaces the leftovers of a killed run.
  explicit AtomicFile(std::filesystem::path path, std::string_view writer = {});
  /// A recording cannot be made again, so it grows under its own name, where it outlasts a
  /// kill. If it is not committed, it keeps what it had at the last `checkpoint`.
  struct Growing {};
  AtomicFile(std::filesystem::path path, Growing /*tag*/);
  ~AtomicFile() override;
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Libraries that open the file themselves must write to this path.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  void write(std::string_view bytes);
  /// Writes all of another file but its first bytes, and returns how many that were. Throws
  /// InputError if it cannot be read.
  std::uint64_t copy_from(const std::filesystem::path& other, std::uint64_t skipped);
  /// Replaces bytes that were written before. Later writes go to the end again.
  void overwrite(std::uint64_t position, std::string_view bytes);
  /// Declares a recording whole as it now stands.
  void checkpoint();
  /// Closes the file, and cuts it back to the last checkpoint. Returns false if there was none.
  bool fall_back();
  /// Flushes, which is where a full disk may first show.
  void close();
  /// Closes it, and waits until its bytes are on the disk.
  void sync();
  void commit();
  /// Waits until the disk has the bytes, and then the name.
  void commit_to_disk();
  /// Does the same, but returns false if another file has taken the name meanwhile.
  /// A kill can leave the file under both its names.
  bool commit_if_new();
  static std::filesystem::path temporary_for(const std::filesystem::path& path,
                                             std::string_view writer);

  [[noreturn]] void fail(const std::string& cause) const override;

 private:
  void open();

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
  std::size_t bytes_since_nudge_ = 0;
  std::uint64_t whole_bytes_ = 0;
  bool committed_ = false;
};

/// Waits until a file's bytes or a folder's names are on the disk. Sets errno if it returns false.
bool sync_path(const std::filesystem::path& path);

}  // namespace fourcorner::io
