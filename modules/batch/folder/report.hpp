#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fourcorner::batch {

struct Report {
  int manifests = 0;
  std::int64_t done = 0;
  std::int64_t frames = 0;
  std::int64_t keypoints = 0;
  std::vector<std::string> absent_shards;  ///< As I/N.
  std::vector<std::string> failed;         ///< Each input with its error.
  std::vector<std::string> missing;        ///< Each input with what it lacks.
  std::vector<std::string> skipped;        ///< Each input with the reason.
  std::vector<std::string> warnings;       ///< Each with its input.
};

/// Reads all the manifests of a folder, and checks its files against them. Throws UsageError.
Report sum_up(const std::filesystem::path& folder);

}  // namespace fourcorner::batch
