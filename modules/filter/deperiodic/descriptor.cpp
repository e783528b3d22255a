#include "filter/descriptor.hpp"

namespace fourcorner::filter::deperiodic {

static void visit_keys(Deperiodic& filter, FieldVisitor& v) {
  v.number({"sensitivity", "Higher also finds weaker ripples.", Unit::none, {{0.1, 2}}},
           filter.sensitivity, {0.01, 2});
  v.flag({"partial", "Also removes fine patterns that cover only a part of the picture."},
         filter.partial);
}

static Finding tone_of(const LogEntry& entry, const Placement& /*placement*/) {
  const auto& values = entry.values;
  return {
      "tones",
      {{"fx", values[0]}, {"fy", values[1]}, {"amplitude", values[2]}, {"channel", entry.channel}}};
}

Descriptor describe() {
  return {.defaults = Deperiodic{},
          .title = "Deperiodic",
          .help = "Finds even ripples and flicker bands, and removes them.",
          .keys = visit_keys,
          .finding = tone_of,
          .looks_for = "periodic noise",
          // It would notch the text to be rid of a screen.
          .yields_to = Descreen::type};
}

}  // namespace fourcorner::filter::deperiodic
