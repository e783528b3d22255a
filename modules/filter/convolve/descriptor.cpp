#include "filter/shared_keys.hpp"
#include "filter/taps.hpp"

namespace fourcorner::filter::convolve {

static void visit_keys(Convolve& filter, FieldVisitor& v) {
  v.psf({"kernel", "What one point is spread into."}, filter.kernel);
  visit_channel(filter.channel, v);
}

static PsfUse psf_of(const Convolve& filter) {
  return {&filter.kernel, filter.channel, KernelUse::convolve};
}

Descriptor describe() {
  return {.defaults = Convolve{},
          .title = "Convolve",
          .help = "Applies a kernel of your own.",
          .keys = visit_keys,
          .psf = psf_of,
          .reach = [](const Convolve& filter) { return taps_of(psf_of(filter)).times(0.5); }};
}

}  // namespace fourcorner::filter::convolve
