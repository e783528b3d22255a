#pragma once

#include <filesystem>
#include <optional>

#include "fourcorner/options.hpp"

namespace fourcorner::app::viewer {

/// The file that the settings came from and the one that they were last saved to, both watched.
class SettingsFiles {
 public:
  /// `given` may be a preset, or "". New files go into `folder`.
  SettingsFiles(const std::string& given, std::vector<std::string> overrides,
                std::filesystem::path folder);

  /// Replaces the last saved file, unless someone else has written in it. Throws OutputError.
  std::filesystem::path save(const Options& options);

  struct Reload {
    std::filesystem::path path;
    Options options;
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

  Watched given_;
  Watched saved_;
  std::string saved_text_;
  std::filesystem::path folder_;
};

}  // namespace fourcorner::app::viewer
