#include "filter/lowpass/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::lowpass {

Descriptor describe() {
  return {.defaults = Lowpass{},
          .title = "Low-pass",
          .help = "Smooths away detail and grain that are finer than the cutoff.",
          .keys = visit_shape<Lowpass>,
          .gain = Gain{},
          .outline = outline_shape<Lowpass>};
}

}  // namespace fourcorner::filter::lowpass
