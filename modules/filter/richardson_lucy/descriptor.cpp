#include "filter/shared_keys.hpp"
#include "filter/taps.hpp"

namespace fourcorner::filter::richardson_lucy {

static void visit_keys(RichardsonLucy& filter, FieldVisitor& v) {
  visit_blur(filter.psf, v);
  v.integer({"iterations", "More are sharper, but slower and noisier.", Unit::none, {{1, 200}}},
            filter.iterations, {1, 10000});
  visit_channel(filter.channel, v);
  v.number({"background", "The camera's offset: what a pixel reads without any light."},
           filter.background, {0, 1e30});
  v.flag({"accelerate", "Gets as far in fewer iterations."}, filter.accelerate);
  v.number({"regularize", "Holds noise down in flat areas. 0 turns it off."}, filter.regularize,
           {0, 0.1});
}

static PsfUse psf_of(const RichardsonLucy& filter) {
  return {&filter.psf, filter.channel, {}, 0, 1, filter.accelerate ? 7 : 6, 1};
}

Descriptor describe() {
  return {.defaults = RichardsonLucy{},
          .title = "Deconvolve (Richardson-Lucy)",
          .help =
              "Undoes a known blur in photon counts. With a PSF that has depth, it takes whole "
              "volumes.",
          .keys = visit_keys,
          .psf = psf_of,
          .reach = [](const RichardsonLucy& filter) { return taps_of(filter.psf).times(3); },
          .arrays = 10,
          .gives_floats = true,
          .needs_sums = true};
}

}  // namespace fourcorner::filter::richardson_lucy
