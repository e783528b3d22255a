#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fourcorner/batch.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::app {

enum class Exit { done = 0, failed = 1, usage = 2, interrupted = 130 };

struct ViewRequest {
  std::string input;
  Options options{};
  std::string settings_file{};  ///< With `overrides`, where `options` came from.
  std::vector<std::string> overrides{};
  std::filesystem::path save_folder{};
};

/// On a GPU, it ends the process itself.
Exit run_batch_command(BatchRequest request, const Options& options);
/// Once its window has been opened, it ends the process itself.
Exit run_view(const ViewRequest& request);
Exit run_report(const std::filesystem::path& folder);
Exit run_devices();

}  // namespace fourcorner::app
