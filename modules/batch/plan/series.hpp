#pragma once

// The single images of a folder are frames of one sequence, so a result depends on other inputs.

#include "batch/plan/jobs.hpp"

namespace fourcorner::batch {

struct Series {
  std::vector<std::string> inputs;
  /// The first that is a single image and not blank; it becomes the reference.
  std::size_t founder = 0;
};

/// Which images of its series a frame depends on.
struct Context {
  bool previous = false;
  bool founder = false;
  bool all_before = false;
  bool all_after = false;

  static Context of(const Options& options);
  bool operator==(const Context&) const = default;
};

/// Gives each job its series, if the settings link frames, and what tells that its context changed.
void link_series(std::vector<Job>& jobs, const Options& options);

}  // namespace fourcorner::batch
