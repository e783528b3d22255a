#include "support/files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace fourcorner::test {

fs::path data_path(const std::string& name) {
  const char* folder = std::getenv("FOURCORNER_TEST_DATA");
  return fs::absolute(folder != nullptr ? folder : "../shared/data") / name;
}

std::vector<fs::path> data_files(const std::string& folder) {
  std::vector<fs::path> files(fs::directory_iterator(data_path(folder)), {});
  if (files.empty()) throw std::runtime_error("no test data in " + folder);
  std::sort(files.begin(), files.end());
  return files;
}

std::string read_text(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::string> read_lines(const fs::path& path) {
  std::istringstream text(read_text(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void write_text(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

std::map<std::string, std::string> read_tree(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_text(entry);
  }
  return files;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "fourcorner-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fourcorner::test
