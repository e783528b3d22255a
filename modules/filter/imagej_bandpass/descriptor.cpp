#include "filter/imagej_bandpass/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::imagej_bandpass {

static void visit_keys(ImagejBandpass& filter, FieldVisitor& v) {
  v.number(
      {"large", "Structures that are larger than this are removed.", Unit::pixels, {{2, 1000}}},
      filter.large, {0.1, 1e5});
  v.number(
      {"small", "Structures that are smaller than this are removed.", Unit::pixels, {{0.3, 100}}},
      filter.small, {0, 1e5});
  v.require("small", filter.small < filter.large, "must be below large");
}

static void outline(ImagejBandpass& filter, Landmarks& marks) {
  for (const double size : {filter.large, filter.small}) marks.add_ring(0.42 / std::max(size, 0.1));
}

Descriptor describe() {
  return {.defaults = ImagejBandpass{},
          .title = "ImageJ band-pass",
          .help = "Does what ImageJ's Bandpass Filter does.",
          .keys = visit_keys,
          .gain = Gain{},
          .outline = outline,
          .keeps_mean = [](Given /*filter*/) { return true; }};
}

}  // namespace fourcorner::filter::imagej_bandpass
