#pragma once

#include "batch/folder/run_marker.hpp"

namespace fourcorner::batch {

inline constexpr const char* lock_name = ".lock";

/// Keeps other runs out of a folder of results, but for the other shards of the same split. The
/// system lifts it when a process dies. Where the file system has no locks, a `RunMarker` stands
/// in.
class FolderLock {
 public:
  /// Makes the folder. Throws UsageError if another run is there.
  explicit FolderLock(const BatchRequest& request);
  ~FolderLock() { release(); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  void release();

 private:
  bool take(Shard shard) const;
  bool is_current() const;

  std::filesystem::path path_;
  int file_ = -1;
  std::optional<RunMarker> marker_;
};

}  // namespace fourcorner::batch
