#include "filter/notch/operator.hpp"
#include "filter/shared_keys.hpp"

namespace fourcorner::filter::notch {

static void visit_keys(Notch& filter, FieldVisitor& v) {
  v.number({"fx", "The ripple's frequency from left to right.", Unit::frequency_step}, filter.fx,
           {-0.5, 0.5});
  v.number({"fy", "The ripple's frequency from top to bottom.", Unit::frequency_step}, filter.fy,
           {-0.5, 0.5});
  v.number({"radius",
            "How far from its centre the notch still stops half.",
            Unit::frequency_step,
            {{0.001, 0.1}}},
           filter.radius, frequency_limits);
  v.number({"length",
            "Above 0, the notch is a line. 1 spans the spectrum.",
            Unit::frequency_step,
            {{0, 1}}},
           filter.length, {0, 1.5});
  v.number({"angle",
            "That line's direction: 0 is along fx, and 90 along fy.",
            Unit::degrees,
            {{0, 180}}},
           filter.angle, {-360, 360});
  v.require("fx", filter.fx != 0 || filter.fy != 0,
            "a notch needs fx or fy; to remove the lowest frequencies, use highpass");
}

static void outline(Notch& filter, Landmarks& marks) {
  marks.finest_width = std::min(marks.finest_width, filter.radius);
  marks.cuts.insert(std::abs(marks.axis == Axis::x ? filter.fy : filter.fx));
  ++marks.notches;
}

Descriptor describe() {
  return {.defaults = Notch{},
          .title = "Notch",
          .help = "Removes one ripple. Drag its ring in the spectrum to move it.",
          .keys = visit_keys,
          .gain = Gain{},
          .outline = outline};
}

}  // namespace fourcorner::filter::notch
