#include "io/atomic_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "fourcorner/error.hpp"

namespace fourcorner::io {

AtomicFile::AtomicFile(std::filesystem::path path, std::string_view writer)
    : path_(std::move(path)) {
  // A hash, because the name itself may already be as long as names can be.
  const std::size_t hash = std::hash<std::string>()(path_.filename().string().append(writer));
  temporary_ = path_.parent_path() / fmt::format(".{:016x}.part", hash);
  std::error_code error;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), error);
  if (error) fail(error.message());
  stream_ = std::fopen(temporary_.c_str(), "wbe");
  if (stream_ == nullptr) fail(system_error_text());
}

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!committed_) std::remove(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size())
    fail(system_error_text());
}

void AtomicFile::overwrite(long position, std::string_view bytes) {
  if (std::fseek(stream_, position, SEEK_SET) != 0) fail(system_error_text());
  write(bytes);
  if (std::fseek(stream_, 0, SEEK_END) != 0) fail(system_error_text());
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

void AtomicFile::fail(const std::string& cause) const {
  throw OutputError(fmt::format("cannot write {}: {}", path_.string(), cause));
}

}  // namespace fourcorner::io
