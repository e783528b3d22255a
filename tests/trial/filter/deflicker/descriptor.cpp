#include "filter/descriptor.hpp"

#include "filter/deflicker/operator.hpp"

namespace fourcorner::filter::deflicker {

static void visit_keys(Deflicker& filter, FieldVisitor& v) {
  v.integer({"radius", "It averages so many frames before and after."}, filter.radius, {0, 8});
  v.integer({"survey", "It takes the level from so many frames."}, filter.survey, {0, 100});
  v.number({"level", "Above 0, every frame gets this mean."}, filter.level, {0, 1e9});
}

static std::vector<Filter> settle(const Deflicker& filter, const Sightings& sightings) {
  const auto& surveyed = sightings.frames;
  Deflicker settled = filter;
  settled.level = 0;
  for (const std::vector<Finding>& frame : surveyed)
    settled.level += *frame.front().find<float>("mean") / static_cast<double>(surveyed.size());
  return {settled};
}

Descriptor describe() {
  return {.defaults = Deflicker{},
          .title = "Deflicker",
          .help = "Gives each frame the brightness of those around it.",
          .keys = visit_keys,
          .frames =
              [](const Deflicker& own) {
                return OtherFrames{own.radius, own.radius, own.survey};
              },
          .settle = settle,
          .finding =
              [](const LogEntry& entry, const Placement& /*placement*/) {
                return Finding{"flicker", {{"mean", entry.values[0]}, {"gain", entry.values[1]}}};
              }};
}

}  // namespace fourcorner::filter::deflicker
