#pragma once

#include "batch/read/inputs.hpp"
#include "batch/write/job_writer.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::batch {

/// All of a run that belongs to one back end.
struct Workers {
  /// `chosen` has the settings of `volumes.later()`. The volumes start on its back end.
  Workers(Processor chosen, const BatchRequest& request, const Options& options,
          sequence::Volumes& volumes, std::stop_token stop);

  Processor processor;
  WriterSetup setup;
  Inputs inputs;
};

}  // namespace fourcorner::batch
