#include "batch/folder/folder_settings.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "batch/folder/output_folder.hpp"
#include "fourcorner/settings.hpp"
#include "io/atomic_file.hpp"
#include "io/checksum.hpp"
#include "settings/schema.hpp"

namespace fourcorner::batch {

namespace fs = std::filesystem;

void require_same_settings(const fs::path& file, Options options) {
  const Options earlier = load_options(file);
  std::istringstream before(to_yaml(earlier));
  std::istringstream now(to_yaml(with_settings_of(std::move(options), earlier, keeps_results)));
  for (std::string old_line, new_line;
       std::getline(before >> std::ws, old_line) && std::getline(now >> std::ws, new_line);) {
    if (old_line == new_line) continue;
    throw UsageError(
        Diagnostic{codes::other_settings,
                   fmt::format("these settings differ from {}, which has '{}' for '{}'",
                               file.string(), old_line, new_line),
                   {file, old_line, new_line}});
  }
}

static FolderSettings settings_in(std::string text) {
  static const std::vector<std::string> ignored = keys_with(keeps_results);
  std::istringstream lines(text);
  std::uint32_t crc = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.starts_with('#') && std::ranges::count(ignored, line.substr(0, line.find(':'))) == 0)
      crc = io::crc32_of(line, crc);
  }
  return {std::move(text), crc};
}

FolderSettings FolderSettings::read(const fs::path& folder) {
  std::ostringstream text;
  text << std::ifstream(folder / settings_name, std::ios::binary).rdbuf();
  return settings_in(text.str());
}

FolderSettings FolderSettings::of_run(const BatchRequest& request, const Options& options) {
  FolderSettings present = read(request.folder);
  if (request.overwrite || present.text.empty()) return settings_in(to_yaml(options));
  require_same_settings(request.folder / settings_name, options);
  return present;
}

void FolderSettings::write(const BatchRequest& request, const Options& options) const {
  const fs::path path = request.folder / settings_name;
  const std::string writer = manifest_path(request).filename();
  // A kill may have left it as a second name of the settings, which writing to it would empty.
  std::remove(io::AtomicFile::temporary_for(path, writer).c_str());
  if (request.overwrite || !fs::exists(path)) {
    io::AtomicFile file(path, writer);
    file.write(text);
    if (request.overwrite) return file.commit_to_disk();
    if (file.commit_if_new()) return;
  }
  require_same_settings(path, options);
}

bool FolderSettings::were_used_for(const Json& line) const {
  if (line.contains("settings_crc")) return text.empty() || line.at("settings_crc") == crc;
  return !text.starts_with("version: 2");
}

}  // namespace fourcorner::batch
