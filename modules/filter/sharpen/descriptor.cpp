#include "filter/shared_keys.hpp"
#include "filter/sharpen/operator.hpp"

namespace fourcorner::filter::sharpen {

static void visit_keys(Sharpen& filter, FieldVisitor& v) {
  v.number(sigma_key(), filter.sigma, {0, 1e5});
  v.number({"amount", "How much of the fine detail is added again.", Unit::none, {{0.1, 10}}},
           filter.amount, {0, 100});
}

Descriptor describe() {
  return {.defaults = Sharpen{},
          .title = "Sharpen",
          .help = "Strengthens fine detail, as an unsharp mask does.",
          .keys = visit_keys,
          .gain = Gain{},
          .outline = [](Sharpen& filter, Landmarks& marks) { marks.add_gaussian(filter.sigma); }};
}

}  // namespace fourcorner::filter::sharpen
