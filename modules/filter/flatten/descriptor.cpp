#include "filter/descriptor.hpp"

namespace fourcorner::filter::flatten {

static void visit_keys(Flatten& filter, FieldVisitor& v) {
  v.number({"sigma",
            "Keep it a few times larger than the details that matter.",
            Unit::pixels,
            {{1, 300}}},
           filter.sigma, {1, 1e5});
}

Descriptor describe() {
  return {.defaults = Flatten{},
          .title = "Flatten",
          .help = "Evens out the lighting.",
          .keys = visit_keys,
          .scales_light = true};
}

}  // namespace fourcorner::filter::flatten
