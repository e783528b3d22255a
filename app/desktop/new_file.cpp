#include "desktop/new_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <random>

namespace fourcorner::app::viewer {

NewFile::NewFile(const std::filesystem::path& folder, const std::string& extension)
    : file_(folder / ("fourcorner" + extension), std::to_string(std::random_device()())) {}

std::filesystem::path NewFile::commit() {
  file_.close();
  for (int number = 1;; ++number) {
    std::filesystem::path path = file_.path();
    path.replace_filename(fmt::format("fourcorner-{}{}", number, path.extension().string()));
    // Claiming the name first keeps two viewers from taking the same one.
    std::FILE* claim = std::fopen(path.c_str(), "wxe");
    if (claim == nullptr && errno == EEXIST) continue;
    if (claim == nullptr || std::fclose(claim) != 0 ||
        std::rename(file_.temporary_path().c_str(), path.c_str()) != 0) {
      file_.fail(system_error_text());
    }
    return path;
  }
}

}  // namespace fourcorner::app::viewer
