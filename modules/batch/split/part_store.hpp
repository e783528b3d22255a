#pragma once

#include <filesystem>
#include <map>

#include "batch/write/committer.hpp"

namespace fourcorner::batch {

/// The finished parts of one video, in a hidden folder that outlasts a stop or a kill.
class PartStore {
 public:
  /// With `request.resume`, it keeps the parts that are whole, and were made of the same file with
  /// the same settings.
  PartStore(const BatchRequest& request, const Options& options, const Job& job);

  /// Frees the disk of whatever any run has left for that job.
  static void remove(const BatchRequest& request, const Job& job);

  /// What the paths of a part's files start with, within the folder of results.
  std::string prefix_of(int part) const;
  /// Null if it is not finished.
  const Written* find(int part) const;
  /// Its files must be on the disk.
  void add(int part, const Written& written);

 private:
  void load(const Job& job);

  const BatchRequest& request_;
  std::string name_;
  std::uint32_t signature_;
  std::map<int, Written> finished_;
};

}  // namespace fourcorner::batch
