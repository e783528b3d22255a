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
  Shard shard;
  std::int64_t max_frames = 0;  ///< Of each input; 0 for all.
};

Exit run_batch(const BatchRequest& request, const Options& options);
Exit run_view(const std::string& input, const Options& options);
Exit run_devices();

}  // namespace fourcorner::app
