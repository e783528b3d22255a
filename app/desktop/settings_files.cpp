#include "desktop/settings_files.hpp"

#include <fstream>
#include <sstream>
#include <utility>

#include "desktop/new_file.hpp"
#include "fourcorner/settings.hpp"

namespace fourcorner::app::viewer {
namespace {

/// Comparing the text also catches two edits within the clock's resolution.
std::optional<std::string> text_of(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::filesystem::file_time_type time_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::last_write_time(path, ignored);
}

}  // namespace

SettingsFiles::SettingsFiles(const std::string& given, std::vector<std::string> overrides,
                             std::filesystem::path folder)
    : folder_(std::move(folder)) {
  if (const auto text = text_of(given))
    given_ = {given, std::move(overrides), text, text, time_of(given)};
}

std::filesystem::path SettingsFiles::save(const Options& options) {
  const std::string text = to_yaml(options);
  if (text_of(saved_.path) == saved_text_) {
    io::AtomicFile file(saved_.path);
    file.write(text);
    file.commit();
  } else {
    NewFile file(folder_, ".yaml");
    file.file().write(text);
    saved_.path = file.commit();
  }
  saved_.loaded = saved_.seen = saved_text_ = text;
  saved_.modified = time_of(saved_.path);
  return saved_.path;
}

std::optional<SettingsFiles::Reload> SettingsFiles::poll() {
  for (Watched* file : {&given_, &saved_}) {
    const std::optional<std::string> text = text_of(file->path);
    if (std::exchange(file->seen, text) != text || !text) continue;
    // Saving the same text again asks for another try, as after a missing PSF has been made.
    const std::filesystem::file_time_type modified = time_of(file->path);
    if (std::exchange(file->modified, modified) == modified && text == file->loaded) continue;
    file->loaded = text;
    return Reload{file->path, load_options(file->path, file->overrides)};
  }
  return std::nullopt;
}

}  // namespace fourcorner::app::viewer
