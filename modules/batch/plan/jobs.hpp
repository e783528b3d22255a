#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fourcorner/batch.hpp"
#include "io/inputs.hpp"

namespace fourcorner::batch {

/// Tells a resumed run whether a file has changed.
struct Fingerprint {
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  bool operator==(const Fingerprint&) const = default;
};

/// Of a file that is not there, both members are 0.
Fingerprint fingerprint_of(const std::filesystem::path& path);

/// Absolute, and without links as far as it exists.
std::filesystem::path real_path(const std::filesystem::path& path);

struct Series;

struct Job {
  std::string input{};  ///< As it can be opened.
  io::InputKind kind = io::InputKind::file;
  std::string name{};  ///< Its results' path within each product's folder, less the extension.
  /// Tells it from any other input: a file's path from the folder of results, or a URL without its
  /// password.
  std::string source{};
  Fingerprint fingerprint{};
  std::string skip_reason{};
  std::string error{};                     ///< Known before it is opened.
  std::shared_ptr<const Series> series{};  ///< If its result depends on other files of its folder.
  std::size_t place = 0;                   ///< In the series.
  /// Changes when those files do. For matches alone, it is when the one before was modified.
  std::int64_t context_stamp = 0;
  /// Of the files that the settings name. A script may write those anew for each run.
  std::uint32_t settings_files_crc = 0;
};

/// The inputs of all shards, in order, each with a name that no other has.
std::vector<Job> plan_jobs(const BatchRequest& request, const Options& options);

}  // namespace fourcorner::batch
