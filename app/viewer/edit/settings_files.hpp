#pragma once

#include <filesystem>
#include <optional>

#include "fourcorner/options.hpp"

namespace fourcorner::app::viewer {

/// The file that the settings came from and the one that they were last saved to, both watched.
class SettingsFiles {
 public:
  /// `given` may be a preset, or "".
  SettingsFiles(const std::string& given, std::vector<std::string> overrides);

  /// Returns the file that was last saved to, or else the given one, or else an empty path.
  const std::filesystem::path& path() const {
    return saved_.path.empty() ? given_.path : saved_.path;
  }
  std::string given_text() const { return given_.loaded.value_or(""); }
  /// Whether the last saved file is as we left it, so that replacing it loses nobody's work.
  bool owns_saved_file() const;
  // These two throw OutputError.
  void save_as(const std::filesystem::path& path, const std::string& yaml);
  /// Replaces the last saved file if it is still ours, and otherwise takes a new name in `folder`.
  void save_in(const std::filesystem::path& folder, const std::string& yaml);

  struct Reload {
    std::filesystem::path path;
    Options options;
    std::string text;
  };
  /// A file counts as edited when two calls in a row find the same new text, since editors empty a
  /// file before they fill it. Throws SettingsError, once for each edit.
  std::optional<Reload> poll();

 private:
  struct Watched {
    std::filesystem::path path{};
    std::vector<std::string> overrides{};
    std::optional<std::string> loaded{};
    std::optional<std::string> seen{};
    std::filesystem::file_time_type modified{};
  };

  void note_saved(const std::filesystem::path& path, const std::string& yaml);

  Watched given_;
  Watched saved_;
  std::string saved_text_;
};

}  // namespace fourcorner::app::viewer
