#include "batch/workers.hpp"

#include "batch/pass.hpp"
#include "core/frame_rules.hpp"
#include "engine/processor_access.hpp"

namespace fourcorner::batch {
namespace {

Decoding decoding_for(Processor& processor, const Options& options, std::stop_token stop) {
  Decoding decoding = ProcessorAccess::decoding(processor);
  decoding.planes = planes_for(options);
  decoding.converts_on_gpu = true;
  decoding.stop = std::move(stop);
  return decoding;
}

}  // namespace

Workers::Workers(Processor chosen, const BatchRequest& request, const Options& options,
                 sequence::Volumes& volumes, std::stop_token stop)
    : processor(std::move(chosen)),
      setup{request, options, io::traits_of(io::VideoEncoding::of(options.output)),
            ProcessorAccess::encoders(processor)},
      inputs(request, volumes, decoding_for(processor, options, std::move(stop))) {
  // An input is all of one back end's making.
  ProcessorAccess::stay_on_backend(processor);
  if (wants_filtered(options)) processor.count_clipped();
  // The Processor gets volumes that are already changed.
  if (!volumes.any()) ProcessorAccess::measure_change(processor);
  // Other work on the GPU could upset their recording.
  if (request.allow_graphs && !setup.encoder.is_hardware && !volumes.any())
    processor.allow_graphs();
  volumes.start(processor.backend());
}

}  // namespace fourcorner::batch
