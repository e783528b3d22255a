#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "core/input_file.hpp"

namespace fourcorner::io {

std::filesystem::path AtomicFile::temporary_for(const std::filesystem::path& path,
                                                std::string_view writer) {
  // It is a hash, because the name itself may already be as long as names can be.
  const std::size_t hash = std::hash<std::string>()(path.filename().string().append(writer));
  return path.parent_path() / fmt::format(".{:016x}.part", hash);
}

AtomicFile::AtomicFile(std::filesystem::path path, std::string_view writer)
    : path_(std::move(path)), temporary_(temporary_for(path_, writer)) {
  open();
}

AtomicFile::AtomicFile(std::filesystem::path path, Growing /*tag*/)
    : path_(std::move(path)), temporary_(path_) {
  open();
  // A buffer would be written out in the middle of a row.
  std::setvbuf(stream_, nullptr, _IONBF, 0);
}

void AtomicFile::open() {
  std::error_code error;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), error);
  if (error) fail(error.message());
  stream_ = std::fopen(temporary_.c_str(), "wbe");
  if (stream_ == nullptr) fail(system_error_text());
}

AtomicFile::~AtomicFile() {
  if (!committed_ && !fall_back()) std::remove(temporary_.c_str());
}

bool AtomicFile::fall_back() {
  if (stream_ != nullptr) std::fclose(std::exchange(stream_, nullptr));
  if (std::error_code ignored; whole_bytes_ > 0)
    std::filesystem::resize_file(temporary_, whole_bytes_, ignored);
  return whole_bytes_ > 0;
}

void AtomicFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size())
    fail(system_error_text());
  // The disk then works while we do, and the wait for it at the end is short.
  constexpr std::size_t bytes_between_nudges = 1 << 21;
  bytes_since_nudge_ += bytes.size();
  if (bytes_since_nudge_ < bytes_between_nudges) return;
  bytes_since_nudge_ = 0;
  sync_file_range(fileno(stream_), 0, 0, SYNC_FILE_RANGE_WRITE);
}

std::uint64_t AtomicFile::copy_from(const std::filesystem::path& other, std::uint64_t skipped) {
  InputFile from(other);
  from.seek(skipped);
  std::string bytes(1 << 20, '\0');
  std::uint64_t total = 0;
  while (std::feof(from.get()) == 0) {
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), from.get());
    if (std::ferror(from.get()) != 0) throw InputError(system_error_text());
    write({bytes.data(), count});
    total += count;
  }
  return total;
}

void AtomicFile::overwrite(std::uint64_t position, std::string_view bytes) {
  if (std::fseek(stream_, static_cast<long>(position), SEEK_SET) != 0) fail(system_error_text());
  write(bytes);
  if (std::fseek(stream_, 0, SEEK_END) != 0) fail(system_error_text());
}

void AtomicFile::checkpoint() {
  std::error_code error;
  const std::uint64_t bytes = std::filesystem::file_size(temporary_, error);
  if (error) fail(error.message());
  whole_bytes_ = bytes;
}

void AtomicFile::sync() {
  close();
  if (!sync_path(temporary_)) fail(system_error_text());
}

void AtomicFile::close() {
  if (stream_ == nullptr) return;
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail(system_error_text());
}

void AtomicFile::commit() {
  close();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail(system_error_text());
  committed_ = true;
}

void AtomicFile::commit_to_disk() {
  sync();
  commit();
  if (!sync_path(path_.parent_path() / ".")) fail(system_error_text());
}

bool AtomicFile::commit_if_new() {
  sync();
  // Unlike a rename, a link never replaces a file. But not every file system has links.
  if (link(temporary_.c_str(), path_.c_str()) != 0) {
    if (errno == EEXIST) return false;
    commit();
  }
  if (!sync_path(path_.parent_path() / ".")) fail(system_error_text());
  return true;
}

void AtomicFile::fail(const std::string& cause) const { throw cannot_write(path_, cause); }

bool sync_path(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  // Some file systems have no such call, and nothing more can be done there.
  const int cause = fsync(file) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
  ::close(file);
  errno = cause;
  return cause == 0;
}

}  // namespace fourcorner::io
