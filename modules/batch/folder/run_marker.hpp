#pragma once

#include <thread>

#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

/// A file that tells other runs of this one, where there are no locks. Each run makes its own
/// before it looks for others, so of two that start together at least one gives way. A marker has
/// lapsed once its process is gone or, on another machine, once it has not been renewed for a
/// minute.
class RunMarker {
 public:
  /// Its name starts with `prefix`.
  RunMarker(const std::filesystem::path& prefix, Shard shard);
  ~RunMarker();
  RunMarker(const RunMarker&) = delete;
  RunMarker& operator=(const RunMarker&) = delete;

  /// The other shards of the same split do not count.
  bool is_alone() const;

 private:
  std::string prefix_;
  Shard shard_;
  std::filesystem::path path_;
  std::jthread renewer_;
};

}  // namespace fourcorner::batch
