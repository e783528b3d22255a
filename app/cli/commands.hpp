#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "fourcorner/error.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::app {

enum class Exit { done = 0, failed = 1, usage = 2, interrupted = 130 };

/// A request that cannot be carried out as given. Nothing has been written.
class UsageError : public Error {
 public:
  using Error::Error;
};

struct Shard {
  int index = 0;
  int count = 0;  ///< 0 for a run that is not split.
};

struct BatchRequest {
  std::vector<std::string> inputs;
  std::filesystem::path folder;
  bool resume = false;
  bool overwrite = false;
  Shard shard{};
  std::int64_t max_frames = 0;  ///< Of each input; 0 for all.
};

struct ViewRequest {
  std::string input;
  Options options{};
  std::string settings_file{};  ///< With `overrides`, where `options` came from.
  std::vector<std::string> overrides{};
  std::filesystem::path save_folder{};
};

Exit run_batch(const BatchRequest& request, const Options& options);
/// Once its window has been opened, it ends the process itself.
Exit run_view(const ViewRequest& request);
Exit run_report(const std::filesystem::path& folder);
Exit run_devices();

}  // namespace fourcorner::app
