#pragma once

// The stripes' direction: they put their power on one ray of the spectrum. The spectrum is that of
// the Laplacian's sign, in which a faint stripe counts as much as the sharpest edge.

#include "filter/destripe/slant.hpp"
#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter::destripe {

struct Ray {
  float strength = -1;
  int index = 0;

  /// Returns the stronger ray, or the first of equals.
  FOURCORNER_HD Ray operator+(const Ray& b) const {
    return b.strength > strength || (b.strength == strength && b.index < index) ? b : *this;
  }
};

struct Direction {
  Slant slant;
  float strength;
  int is_worth_a_look;
};

template <class Executor>
void take_signs(Executor& executor, Grid<float> image, Grid<float> signs) {
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    signs(x, y) = 0;
    if (x == 0 || y == 0 || x + 1 == image.size.width || y + 1 == image.size.height) return;
    const float curvature = (image(x, y) - image(x - 1, y)) + (image(x, y) - image(x + 1, y)) +
                            (image(x, y) - image(x, y - 1)) + (image(x, y) - image(x, y + 1));
    signs(x, y) = static_cast<float>(curvature > 1e-6F) - static_cast<float>(curvature < -1e-6F);
  });
}

/// Each row of `rays` is a part of each ray. Neighbouring rays are half a bin apart at their ends.
template <class Executor>
void sum_rays(Executor& executor, SpectrumView spectrum, bool transposed, Grid<float> rays) {
  const int across = transposed ? spectrum.padded.height : spectrum.padded.width;
  const int along = transposed ? spectrum.padded.width : spectrum.padded.height;
  const int samples = algo::lesser(across / 2, 256);
  executor.for_each(rays.size, samples, [=] FOURCORNER_DEVICE(int index, int part) {
    const double slope = 2.0 * index / (rays.size.width - 1) - 1;
    float sum = 0;
    for (int sample = samples / 16 + part; sample < samples; sample += rays.size.height) {
      const int u = sample * (across / 2) / samples;
      const double v = slope * u * along / across;
      const auto below = static_cast<int>(std::floor(v));
      const auto size_at = [&](int bin) {
        return std::sqrt(transposed ? spectrum.power(bin, u) : spectrum.power(u, bin));
      };
      sum += algo::mix(size_at(below), size_at(below + 1), static_cast<float>(v - below));
    }
    rays(index, part) = sum / static_cast<float>(samples);
  });
}

FOURCORNER_HD float ray_strength(Grid<float> rays, int index) {
  float sum = 0;
  for (int part = 0; part < rays.size.height; ++part)
    sum += rays(algo::clamp(index, 0, rays.size.width - 1), part);
  return sum;
}

template <class Executor>
void pick_ray(Executor& executor, Grid<float> rays, Extent image, Ray* best, Direction* direction) {
  executor.reduce(
      {rays.size.width, 1},
      [=] FOURCORNER_DEVICE(int index, int /*y*/) {
        return Ray{ray_strength(rays, index), index};
      },
      best);
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const float before = ray_strength(rays, best->index - 1);
    const float after = ray_strength(rays, best->index + 1);
    const float bend = 2 * best->strength - before - after;
    const double place = best->index + (bend > 0 ? 0.5 * (after - before) / bend : 0);
    const double slope = algo::clamp(2 * place / (rays.size.width - 1) - 1, -1.0, 1.0);
    // Most stripes follow the sensor exactly.
    const bool is_upright = std::abs(slope) * image.height < 0.4;
    *direction = {{is_upright ? 0 : static_cast<float>(slope), image}, best->strength, 1};
  });
}

/// Near 45 degrees, both halves of the search see the same stripes.
template <class Executor>
void drop_double(Executor& executor, Direction* directions) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    if (directions[0].slant.slope * directions[1].slant.slope < 0.7F) return;
    directions[directions[0].strength < directions[1].strength ? 0 : 1].is_worth_a_look = 0;
  });
}

/// The strongest direction near vertical, and the strongest near horizontal.
template <class Executor>
class DirectionFinder {
 public:
  DirectionFinder(Executor& executor, Extent size)
      : spectrum_(executor, size, {algo::fast_length(size.width), algo::fast_length(size.height)}),
        rays_(size, [](Extent image) {
          return Extent{2 * image.height + 1, 16};
        }) {}

  void find(Executor& executor, Grid<float> image, Grid<float> scratch, Direction* directions) {
    take_signs(executor, image, scratch);
    const SpectrumView spectrum = spectrum_.of(executor, scratch);
    for (const bool transposed : {false, true}) {
      sum_rays(executor, spectrum, transposed, rays_.grid(transposed));
      pick_ray(executor, rays_.grid(transposed), turned(image.size, transposed), best_.data(),
               directions + (transposed ? 1 : 0));
    }
    drop_double(executor, directions);
  }

 private:
  WindowedSpectrum<Executor> spectrum_;
  TurnableGrid<Executor, float> rays_;
  Buffer<Executor, Ray> best_{1};
};

}  // namespace fourcorner::filter::destripe
