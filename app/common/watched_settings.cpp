#include "common/watched_settings.hpp"

#include <fstream>
#include <sstream>
#include <utility>

#include "fourcorner/settings.hpp"

namespace fourcorner::app {

static std::filesystem::file_time_type time_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::last_write_time(path, ignored);
}

std::optional<std::string> text_of(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

WatchedSettings::WatchedSettings(std::filesystem::path path, std::vector<std::string> overrides,
                                 std::string text)
    : path_(std::move(path)),
      overrides_(std::move(overrides)),
      loaded_(std::move(text)),
      seen_(loaded_),
      modified_(time_of(path_)) {}

std::optional<Options> WatchedSettings::poll() {
  // Comparing the text also catches two edits within the clock's resolution.
  const std::optional<std::string> text = text_of(path_);
  if (std::exchange(seen_, text) != text || !text) return {};
  // Saving the same text again asks for another try, as after a missing PSF has been made.
  const std::filesystem::file_time_type modified = time_of(path_);
  if (std::exchange(modified_, modified) == modified && text == loaded_) return {};
  loaded_ = *text;
  return load_options(path_, overrides_);
}

}  // namespace fourcorner::app
