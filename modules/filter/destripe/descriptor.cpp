#include "filter/report.hpp"

namespace fourcorner::filter::destripe {

static void visit_keys(Destripe& filter, FieldVisitor& v) {
  v.number_or_auto({"angle",
                    "The stripes' direction: 0 is horizontal and 90 is vertical.",
                    Unit::degrees,
                    {{0, 180}}},
                   filter.angle, {-360, 360}, 90);
  v.number({"strength",
            "Stripes up to about ten times this many pixels wide are removed.",
            Unit::none,
            {{0.1, 10}}},
           filter.strength, {0.1, 10});
  v.choice({"model",
            "Whether the stripes add to their lines, multiply them, fade along them, or have "
            "replaced them."},
           filter.model, {stripe_model_names.begin(), stripe_model_names.end()});
}

static Finding stripes_of(const LogEntry& entry, const Placement& /*placement*/) {
  const auto& values = entry.values;
  return {"stripes",
          {{"model", std::string(stripe_model_names.at(static_cast<int>(values[0])))},
           {"angle", values[1]},
           {"rms", values[2]},
           {"lines", static_cast<int>(values[3])},
           {"channel", entry.channel}}};
}

Descriptor describe() {
  return {.defaults = Destripe{},
          .title = "Destripe",
          .help = "Removes straight stripes, streaks and dead lines.",
          .keys = visit_keys,
          .finding = stripes_of,
          .looks_for = "stripes",
          .searches = [](const Destripe& filter) {
            return !filter.angle || filter.model != StripeModel::offset;
          }};
}

}  // namespace fourcorner::filter::destripe
