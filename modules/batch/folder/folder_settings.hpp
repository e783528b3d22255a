#pragma once

// The settings that a folder of results was made with.

#include "batch/folder/json_lines.hpp"
#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

inline constexpr const char* settings_name = "config.yaml";

/// Throws UsageError if the results would differ from those that the settings in `file` give.
void require_same_settings(const std::filesystem::path& file, Options options);

/// The text of that file. Only a run that overwrites changes it, so its checksum stays the same in
/// later releases, whose settings may have more keys.
struct FolderSettings {
  /// The text is empty if the folder has none.
  static FolderSettings read(const std::filesystem::path& folder);
  /// The folder's own, unless the run is the first or overwrites. Throws as the check above does.
  static FolderSettings of_run(const BatchRequest& request, const Options& options);

  /// Throws UsageError if a shard with other settings has come first.
  void write(const BatchRequest& request, const Options& options) const;
  /// Whether the input of a manifest's line was done with these. Version 1 had no checksum.
  bool were_used_for(const Json& line) const;

  std::string text;
  std::uint32_t crc;  ///< It leaves out the keys that do not change results.
};

}  // namespace fourcorner::batch
