#include "filter/shared_keys.hpp"
#include "filter/taps.hpp"

namespace fourcorner::filter::wiener {

static void visit_keys(Wiener& filter, FieldVisitor& v) {
  visit_blur(filter.psf, v);
  v.number({"noise", "Lower is sharper, but brings out more noise.", Unit::none, {{1e-5, 0.5}}},
           filter.noise, {1e-12, 1000});
  visit_channel(filter.channel, v);
}

static PsfUse psf_of(const Wiener& filter) {
  return {&filter.psf, filter.channel, KernelUse::invert, filter.noise, 2};
}

Descriptor describe() {
  return {.defaults = Wiener{},
          .title = "Deblur (Wiener)",
          .help = "Undoes a known blur, such as defocus or motion, in one step.",
          .keys = visit_keys,
          .psf = psf_of,
          .reach = [](const Wiener& filter) { return taps_of(filter.psf).times(3); },
          .arrays = 4};
}

}  // namespace fourcorner::filter::wiener
