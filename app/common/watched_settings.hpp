#pragma once

#include <filesystem>
#include <optional>

#include "fourcorner/options.hpp"

namespace fourcorner::app {

/// Returns nothing unless the path is that of a file.
std::optional<std::string> text_of(const std::filesystem::path& path);

/// A settings file that is loaded again when it changes.
class WatchedSettings {
 public:
  WatchedSettings() = default;
  /// `text` is what the file held when it was last loaded or saved.
  WatchedSettings(std::filesystem::path path, std::vector<std::string> overrides, std::string text);

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return loaded_; }
  /// A file counts as edited when two calls in a row find the same new text, since editors empty a
  /// file before they fill it. Throws SettingsError, once for each edit.
  std::optional<Options> poll();

 private:
  std::filesystem::path path_;
  std::vector<std::string> overrides_;
  std::string loaded_;
  std::optional<std::string> seen_;
  std::filesystem::file_time_type modified_;
};

}  // namespace fourcorner::app
