#pragma once

#include <string>

namespace fourcorner::batch {

/// Standard output, a named pipe or a new file, which gets each line at once.
class TableOutput {
 public:
  /// Throws UsageError for a file that is there already, and otherwise OutputError.
  explicit TableOutput(std::string destination);
  ~TableOutput();
  TableOutput(const TableOutput&) = delete;
  TableOutput& operator=(const TableOutput&) = delete;

  /// Throws io::ReaderGone or OutputError.
  void write(std::string_view line) const;

 private:
  [[noreturn]] void fail() const;

  std::string destination_;
  int descriptor_ = -1;
};

}  // namespace fourcorner::batch
