#include "filter/highpass/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::highpass {

Descriptor describe() {
  return {.defaults = Highpass{},
          .title = "High-pass",
          .help = "Removes shading that is coarser than the cutoff.",
          .keys = visit_shape<Highpass>,
          .gain = Gain{},
          .outline = outline_shape<Highpass>,
          .keeps_mean = [](const Highpass& filter) { return filter.keep_mean; }};
}

}  // namespace fourcorner::filter::highpass
