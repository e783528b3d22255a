#include "filter/descriptor.hpp"

namespace fourcorner::filter::descreen {

static void visit_keys(Descreen& filter, FieldVisitor& v) {
  v.number({"sharpness",
            "Lower it if dots remain, and raise it for more detail.",
            Unit::none,
            {{0.5, 1.5}}},
           filter.sharpness, {0.5, 1.5});
}

static Finding screen_of(const LogEntry& entry, const Placement& placement) {
  const auto& [region, rows, resolution] = placement;
  const auto corner = [&, step = rows](int at) {
    return cv::Point(cvRound(entry.values[at]), cvRound(entry.values[at + 1]) * step);
  };
  const double fx = entry.values[0];
  const double fy = entry.values[1] / static_cast<double>(rows);
  // An angle a hair below 90 degrees is the same screen as 0.
  const double angle = std::fmod(std::round(std::atan2(fy, fx) * 1800 / algo::pi) + 1800, 900) / 10;
  const double lines = std::hypot(fx * resolution.x_dpi(), fy * resolution.y_dpi());
  return {"screens",
          {{"period", static_cast<float>(1 / std::hypot(fx, fy))},
           {"angle", static_cast<float>(angle)},
           {"box", (cv::Rect(corner(2), corner(4)) + region.tl()) & region},
           {"lines_per_inch", lines > 0 ? static_cast<float>(lines) : NAN}}};
}

Descriptor describe() {
  return {.defaults = Descreen{},
          .title = "Descreen",
          .help = "Finds print screens, and removes them where they lie.",
          .keys = visit_keys,
          .finding = screen_of,
          .looks_for = "print screen"};
}

}  // namespace fourcorner::filter::descreen
