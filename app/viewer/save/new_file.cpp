#include "viewer/save/new_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <random>

#include "fourcorner/error.hpp"

namespace fourcorner::app::viewer {

std::filesystem::path claim_name(const std::filesystem::path& folder,
                                 const std::string& extension) {
  if (std::error_code shows_below; !folder.empty())
    std::filesystem::create_directories(folder, shows_below);
  for (int number = 1;; ++number) {
    std::filesystem::path path = folder / fmt::format("fourcorner-{}{}", number, extension);
    std::FILE* claim = std::fopen(path.c_str(), "wxe");
    if (claim == nullptr && errno == EEXIST) continue;
    if (claim == nullptr || std::fclose(claim) != 0)
      throw OutputError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
    return path;
  }
}

NewFile::NewFile(const std::filesystem::path& folder, const std::string& extension)
    : file_(folder / ("fourcorner" + extension), std::to_string(std::random_device()())) {}

std::filesystem::path NewFile::commit() {
  file_.close();
  std::filesystem::path path = claim_name(file_.path().parent_path(), file_.path().extension());
  if (std::rename(file_.temporary_path().c_str(), path.c_str()) != 0)
    file_.fail(system_error_text());
  return path;
}

}  // namespace fourcorner::app::viewer
