#pragma once

// Says what the automatic filters find in an input, and writes nothing.

#include "fourcorner/processor.hpp"

namespace fourcorner::batch {

struct Inspection {
  cv::Size size;
  /// Each kind is from the first frame that has any, in any channel of a recording. The doubtful
  /// ones come last.
  std::vector<Finding> findings;
  std::vector<Filter> recipe;
};

class Inspector {
 public:
  /// Without any filters, it takes all the automatic ones. Throws SettingsError.
  explicit Inspector(const Options& options);

  /// The input is no folder. Throws InputError, with the cause alone.
  Inspection inspect(const std::string& input);

 private:
  Options options_;
  Processor processor_;
};

}  // namespace fourcorner::batch
