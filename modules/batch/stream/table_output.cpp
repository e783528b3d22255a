#include "batch/stream/table_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "io/sinks.hpp"

namespace fourcorner::batch {

TableOutput::TableOutput(std::string destination) : destination_(std::move(destination)) {
  std::error_code absent;
  const bool is_special = std::filesystem::is_other(destination_, absent);
  descriptor_ = destination_ == "-"
                    ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                    : open(destination_.c_str(),
                           O_WRONLY | O_CLOEXEC | (is_special ? 0 : O_CREAT | O_EXCL), 0666);
  if (descriptor_ < 0 && errno == EEXIST)
    throw UsageError(destination_ + " is there already; remove it, or take another name");
  if (descriptor_ < 0) fail();
}

TableOutput::~TableOutput() { close(descriptor_); }

void TableOutput::write(std::string_view line) const {
  while (!line.empty()) {
    const ssize_t written = ::write(descriptor_, line.data(), line.size());
    if (written < 0 && errno == EPIPE) throw io::ReaderGone();
    if (written < 0) fail();
    line.remove_prefix(written);
  }
}

void TableOutput::fail() const {
  const std::string name = destination_ == "-" ? "standard output" : destination_;
  throw OutputError(
      Diagnostic{codes::cannot_write, "cannot write " + name + ": " + system_error_text(), {name}});
}

}  // namespace fourcorner::batch
