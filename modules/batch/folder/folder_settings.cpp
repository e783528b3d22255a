#include "batch/folder/folder_settings.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "batch/folder/output_folder.hpp"
#include "fourcorner/settings.hpp"
#include "io/atomic_file.hpp"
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

void write_settings(const BatchRequest& request, const Options& options) {
  const fs::path path = request.folder / settings_name;
  if (request.resume && fs::exists(path)) return;
  io::AtomicFile file(path, manifest_path(request).filename().string());
  file.write(to_yaml(options));
  file.commit_to_disk();
}

}  // namespace fourcorner::batch
