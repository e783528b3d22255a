#include "batch/folder/folder_settings.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "batch/folder/output_folder.hpp"
#include "fourcorner/settings.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

/// Every later release spells out `missing`.
bool is_from_first_release(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return !text.view().empty() && text.view().find("\nmissing:") == std::string_view::npos;
}

/// Whether `now` is a preset's list of filters, and `then` what release 0.1 made of the same
/// command.
bool is_same_preset(const std::vector<Filter>& then, const std::vector<Filter>& now) {
  if (then.size() != 1 || now.empty()) return false;
  if (const auto* destripe = std::get_if<Destripe>(&now.front())) {
    return now.size() == 1 && destripe->model == StripeModel::automatic &&
           then.front() == Filter(Destripe{destripe->angle, destripe->strength});
  }
  const auto* before = std::get_if<Deperiodic>(&then.front());
  const auto* after = std::get_if<Deperiodic>(&now.front());
  return before != nullptr && after != nullptr && before->sensitivity == after->sensitivity &&
         now.size() == 2 && now.back() == Filter(Descreen{});
}

}  // namespace

Options options_to_run(const BatchRequest& request, const Options& options) {
  const fs::path file = request.folder / settings_name;
  if (!request.resume || !is_from_first_release(file)) return options;
  Options resumed = options;
  const std::vector<Filter> earlier = load_options(file).filters;
  if (is_same_preset(earlier, options.filters)) resumed.filters = earlier;
  return resumed;
}

/// The back end and the device may change, so that a run that the GPU could not finish can end on
/// the CPU. So may the settings that decide only whether an input fails.
void require_same_settings(const fs::path& file, Options options) {
  const Options earlier = load_options(file);
  options.backend = earlier.backend;
  options.device = earlier.device;
  options.damaged = earlier.damaged;
  options.reconnect = earlier.reconnect;
  std::istringstream before(to_yaml(earlier));
  std::istringstream now(to_yaml(options));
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
  if (request.resume && is_from_first_release(path)) return;
  io::AtomicFile file(path, manifest_path(request).filename().string());
  file.write(to_yaml(options));
  file.commit_to_disk();
}

}  // namespace fourcorner::batch
