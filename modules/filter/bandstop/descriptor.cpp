#include "filter/bandstop/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::bandstop {

Descriptor describe() {
  return {.defaults = Bandstop{},
          .title = "Band-stop",
          .help = "Removes the detail between two frequencies.",
          .keys = visit_shape<Bandstop>,
          .gain = Gain{},
          .outline = outline_shape<Bandstop>};
}

}  // namespace fourcorner::filter::bandstop
