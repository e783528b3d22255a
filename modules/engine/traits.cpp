#include "engine/traits.hpp"

#include <algorithm>

#include "core/frame_rules.hpp"
#include "filter/report.hpp"

namespace fourcorner {

bool searches(const Options& options) { return filter::keeps_log(options) || aligns(options); }

bool tells_colours_apart(const Options& options) {
  return options.color != Color::keep || options.features.detector != Detector::none ||
         searches(options) || options.output.saves(Product::spectrum);
}

bool gains_by_graphs(const Options& options) {
  const auto is_one_transform = [](const Filter& each) {
    return filter::is_linear(each) && filter::psf_use(each).gain != filter::KernelUse::invert;
  };
  return options.features.detector == Detector::orb ||
         !std::all_of(options.filters.begin(), options.filters.end(), is_one_transform);
}

}  // namespace fourcorner
