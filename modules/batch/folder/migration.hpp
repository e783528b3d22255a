#pragma once

// The one place that knows what version 1 of a folder's records meant.

#include "batch/folder/json_lines.hpp"
#include "batch/plan/jobs.hpp"
#include "engine/sequence/dependencies.hpp"

namespace fourcorner::batch {

class ManifestMigration {
 public:
  ManifestMigration(const Options& options, bool has_volumes);

  /// Gives a line of version 1 the `context_crc` of its job, if its result is still right.
  void migrate(Json& line, const Job& job);

 private:
  const std::vector<std::int64_t>& stamps_of(const Member& member);

  sequence::Dependencies needs_;
  bool has_volumes_;
  std::map<const Recording*, std::vector<std::int64_t>> stamps_;
};

/// Makes release 0.2's line on a finished part into ours, with `signature` if it is of the same
/// file and the folder's own settings.
void migrate_part(Json& line, const Job& job, const std::filesystem::path& folder,
                  std::uint32_t signature);

}  // namespace fourcorner::batch
