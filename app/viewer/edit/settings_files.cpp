#include "viewer/edit/settings_files.hpp"

#include <fstream>
#include <sstream>
#include <utility>

#include "fourcorner/settings.hpp"
#include "viewer/save/new_file.hpp"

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

SettingsFiles::SettingsFiles(const std::string& given, std::vector<std::string> overrides) {
  if (const auto text = text_of(given))
    given_ = {given, std::move(overrides), text, text, time_of(given)};
}

bool SettingsFiles::owns_saved_file() const { return text_of(saved_.path) == saved_text_; }

void SettingsFiles::save_as(const std::filesystem::path& path, const std::string& yaml) {
  io::AtomicFile file(path);
  file.write(yaml);
  file.commit_to_disk();
  note_saved(path, yaml);
}

void SettingsFiles::save_in(const std::filesystem::path& folder, const std::string& yaml) {
  if (owns_saved_file()) return save_as(saved_.path, yaml);
  NewFile file(folder, ".yaml");
  file.file().write(yaml);
  note_saved(file.commit(), yaml);
}

void SettingsFiles::note_saved(const std::filesystem::path& path, const std::string& yaml) {
  // The given file is no longer watched, or it would be reloaded with the overrides on top.
  if (std::error_code absent; std::filesystem::equivalent(path, given_.path, absent)) given_ = {};
  saved_ = {path, {}, yaml, yaml, time_of(path)};
  saved_text_ = yaml;
}

std::optional<SettingsFiles::Reload> SettingsFiles::poll() {
  for (Watched* file : {&given_, &saved_}) {
    const std::optional<std::string> text = text_of(file->path);
    if (std::exchange(file->seen, text) != text || !text) continue;
    // Saving the same text again asks for another try, as after a missing PSF has been made.
    const std::filesystem::file_time_type modified = time_of(file->path);
    if (std::exchange(file->modified, modified) == modified && text == file->loaded) continue;
    file->loaded = text;
    return Reload{file->path, load_options(file->path, file->overrides), *text};
  }
  return std::nullopt;
}

}  // namespace fourcorner::app::viewer
