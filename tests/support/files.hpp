#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace fourcorner::test {

namespace fs = std::filesystem;

/// Within FOURCORNER_TEST_DATA, which holds public files that are not part of this repository.
fs::path data_path(const std::string& name = "");
/// The files of a folder there, sorted.
std::vector<fs::path> data_files(const std::string& folder);

std::string read_text(const fs::path& path);
std::vector<std::string> read_lines(const fs::path& path);
/// Makes the parent folders.
void write_text(const fs::path& path, const std::string& text);
/// The bytes of every file below a folder, by relative path.
std::map<std::string, std::string> read_tree(const fs::path& folder);

class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace fourcorner::test

#define FOURCORNER_NEEDS_DATA()              \
  if (!std::filesystem::exists(data_path())) \
  GTEST_SKIP() << "no test data at " << data_path() << "; set FOURCORNER_TEST_DATA"
