#include "filter/blur/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::blur {

Descriptor describe() {
  return {.defaults = Blur{},
          .title = "Blur",
          .help = "Blurs with a Gaussian.",
          .keys =
              [](Blur& filter, FieldVisitor& v) {
                v.number(sigma_key(), filter.sigma, {0, 1e5});
              },
          .gain = Gain{},
          .outline = [](Blur& filter, Landmarks& marks) { marks.add_gaussian(filter.sigma); }};
}

}  // namespace fourcorner::filter::blur
