#include "viewer/edit/settings_files.hpp"

#include <utility>

#include "viewer/save/new_file.hpp"

namespace fourcorner::app::viewer {

SettingsFiles::SettingsFiles(const std::string& given, std::vector<std::string> overrides) {
  if (const auto text = text_of(given)) given_ = {given, std::move(overrides), *text};
}

bool SettingsFiles::owns_saved_file() const { return text_of(saved_.path()) == saved_text_; }

void SettingsFiles::save_as(const std::filesystem::path& path, const std::string& yaml) {
  io::AtomicFile file(path);
  file.write(yaml);
  file.commit_to_disk();
  note_saved(path, yaml);
}

void SettingsFiles::save_in(const std::filesystem::path& folder, const std::string& yaml) {
  if (owns_saved_file()) return save_as(saved_.path(), yaml);
  NewFile file(folder, ".yaml");
  file.file().write(yaml);
  note_saved(file.commit(), yaml);
}

void SettingsFiles::note_saved(const std::filesystem::path& path, const std::string& yaml) {
  // The given file is no longer watched, or it would be reloaded with the overrides on top.
  if (std::error_code absent; std::filesystem::equivalent(path, given_.path(), absent)) given_ = {};
  saved_ = {path, {}, yaml};
  saved_text_ = yaml;
}

std::optional<SettingsFiles::Reload> SettingsFiles::poll() {
  for (WatchedSettings* file : {&given_, &saved_}) {
    if (std::optional<Options> options = file->poll())
      return Reload{file->path(), std::move(*options), file->text()};
  }
  return std::nullopt;
}

}  // namespace fourcorner::app::viewer
