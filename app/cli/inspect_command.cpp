#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "cli/commands.hpp"
#include "common/console.hpp"
#include "for_app/inputs.hpp"
#include "fourcorner/settings.hpp"

namespace fourcorner::app {
namespace {

/// The settings that differ from the defaults are all that a recipe needs.
std::string recipe_in_yaml(Options options, std::vector<Filter> filters) {
  options.filters = std::move(filters);
  std::istringstream lines(to_yaml(options));
  const std::string usual = "\n" + to_yaml({});
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const bool is_of_pixels =
        line.starts_with("color:") || line.starts_with("region:") || line.starts_with("missing:");
    if (line.starts_with("version:") || line.starts_with("filters:") ||
        line.starts_with("  - {type:") ||
        (is_of_pixels && usual.find("\n" + line + "\n") == std::string::npos))
      text += line + "\n";
  }
  return text + "output: {save: [filtered]}\n";
}

std::vector<std::string> files_of(const std::string& input, Exit& exit) {
  if (io::kind_of(input) != io::InputKind::folder) return {input};
  std::vector<std::string> files;
  for (const io::FolderEntry& entry : io::list_folder(input)) {
    if (!entry.error.empty()) {
      complain(entry.path.string() + ": " + entry.error);
      exit = Exit::failed;
    } else if (!entry.skip_reason.empty()) {
      warn(fmt::format("skipped {}: {}", entry.path.string(), entry.skip_reason));
    } else {
      files.push_back(entry.path);
    }
  }
  return files;
}

}  // namespace

/// The words are comments, so what it prints of one file is a settings file as it stands.
Exit run_inspect(const std::vector<std::string>& inputs, const Options& options) {
  batch::Inspector inspector(options);
  Exit exit = Exit::done;
  const char* divider = "";
  for (const std::string& input : inputs) {
    for (const std::string& file : files_of(input, exit)) {
      const std::string name = without_passwords(file);
      try {
        const batch::Inspection found = inspector.inspect(file);
        fmt::print("{}# {}{}\n", std::exchange(divider, "---\n"), on_one_line(as_text(name)),
                   found.findings.empty() ? ": nothing wrong was found" : " has:");
        for (const std::string& line : filter::lines_for(found.findings))
          fmt::print("#   {}\n", line);
        fmt::print("{}", recipe_in_yaml(options, found.recipe));
      } catch (const InputError& error) {
        complain(name + ": " + error.what());
        exit = Exit::failed;
      }
    }
  }
  return exit;
}

}  // namespace fourcorner::app
