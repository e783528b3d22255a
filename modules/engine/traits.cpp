#include "engine/traits.hpp"

#include <algorithm>

#include "core/frame_rules.hpp"
#include "filter/report.hpp"

namespace fourcorner {

OutputDepth depth_for_stills(const Options& options, bool in_volumes) {
  const OutputOptions& output = options.output;
  if (output.depth != OutputDepth::automatic) return output.depth;
  // Whoever asks for one of these wants a picture, which floats would turn into a TIFF.
  if (output.image == ImageFormat::png || output.image == ImageFormat::jpeg)
    return OutputDepth::same;
  const bool makes_peaks = std::ranges::any_of(options.filters, [&](const Filter& each) {
    return filter::descriptor_of(each).gives_floats ||
           (in_volumes && filter::psf_use(each).spreads > 0);
  });
  return makes_peaks ? OutputDepth::float32 : OutputDepth::same;
}

bool searches(const Options& options) {
  return std::ranges::any_of(options.filters, filter::searches) || measures_motion(options);
}

bool tells_colours_apart(const Options& options) {
  return options.color != Color::keep || options.features.detector != Detector::none ||
         filter::keeps_log(options) || aligns(options) || options.output.saves(Product::spectrum);
}

bool gains_by_graphs(const Options& options) {
  const auto is_one_transform = [](const Filter& each) {
    return filter::is_linear(each) && filter::psf_use(each).gain != filter::KernelUse::invert;
  };
  return options.features.detector == Detector::orb ||
         !std::all_of(options.filters.begin(), options.filters.end(), is_one_transform);
}

}  // namespace fourcorner
