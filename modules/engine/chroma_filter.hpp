#pragma once

#include "fourcorner/processor.hpp"

namespace fourcorner {

/// Filters the colour planes that travel with a video's frames. Each plane has a Processor of its
/// own, since a back end is quickest on frames that are all alike.
class ChromaFilter {
 public:
  static bool takes(const Frame& frame, const Options& options);

  /// Each frame must be collected, in order, even if its brightness fails.
  void submit(const Frame& frame, const Options& options, BackendChoice backend);
  std::array<Result, 2> collect();
  /// Puts the planes and their findings into the frame's own result.
  static void add(const std::array<Result, 2>& planes, Result& result);

 private:
  Options options_;
  std::vector<Processor> processors_;
};

}  // namespace fourcorner
