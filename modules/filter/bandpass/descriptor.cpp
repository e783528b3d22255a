#include "filter/bandpass/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::bandpass {

Descriptor describe() {
  return {.defaults = Bandpass{},
          .title = "Band-pass",
          .help = "Keeps only the detail between two frequencies.",
          .keys = visit_shape<Bandpass>,
          .gain = Gain{},
          .outline = outline_shape<Bandpass>,
          .keeps_mean = [](const Bandpass& filter) { return filter.keep_mean; }};
}

}  // namespace fourcorner::filter::bandpass
