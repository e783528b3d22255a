#pragma once

// The stripes' direction: they put their power on one ray of the spectrum. The spectrum is that of
// the Laplacian's sign, in which a faint stripe counts as much as the sharpest edge.

#include "filter/destripe/slant.hpp"
#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter::destripe {

/// The strongest of some rays, and the sum of all.
struct Rays {
  float strength = -1;
  int index = 0;
  float sum = 0;

  FOURCORNER_HD Rays operator+(const Rays& b) const {
    const bool is_other = b.strength > strength || (b.strength == strength && b.index < index);
    return {is_other ? b.strength : strength, is_other ? b.index : index, sum + b.sum};
  }
};

struct Direction {
  Slant slant;
  float over_all;   ///< Its ray is so many times as strong as the mean, which is what chance gives.
  float over_near;  ///< A scene's lines also fill the rays beside theirs.
  int is_worth_a_look;
};

template <class Executor>
void take_signs(Executor& executor, Grid<float> image, Windowing window) {
  executor.for_each(window.out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    window.out(x, y) = 0;
    if (x == 0 || y == 0 || x + 1 >= image.size.width || y + 1 >= image.size.height) return;
    const float curvature = (image(x, y) - image(x - 1, y)) + (image(x, y) - image(x + 1, y)) +
                            (image(x, y) - image(x, y - 1)) + (image(x, y) - image(x, y + 1));
    window.put(x, y,
               static_cast<float>(curvature > 1e-6F) - static_cast<float>(curvature < -1e-6F));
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

/// The first row then holds the whole rays.
template <class Executor>
void join_parts(Executor& executor, Grid<float> rays) {
  executor.for_each({rays.size.width, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    float sum = 0;
    for (int part = 0; part < rays.size.height; ++part) sum += rays(index, part);
    rays(index, 0) = sum;
  });
}

FOURCORNER_HD float ray_strength(Grid<float> rays, int index) {
  return rays(algo::clamp(index, 0, rays.size.width - 1), 0);
}

/// Most stripes follow the sensor exactly, so a slant must be clearly better.
FOURCORNER_HD float slope_of(Grid<float> rays, const Rays& best, int rows) {
  const int upright = rays.size.width / 2;
  const float mean = best.sum / static_cast<float>(rays.size.width);
  const bool is_clear = best.strength > 1.5F * mean &&
                        (std::abs(best.index - upright) <= 4 ||
                         best.strength - mean > 2 * (ray_strength(rays, upright) - mean));
  if (!is_clear) return 0;
  const float before = ray_strength(rays, best.index - 1);
  const float after = ray_strength(rays, best.index + 1);
  const float bend = 2 * best.strength - before - after;
  const double place = best.index + (bend > 0 ? 0.5 * (after - before) / bend : 0);
  const double slope = algo::clamp(place / upright - 1, -1.0, 1.0);
  return std::abs(slope) * rows < 0.4 ? 0 : static_cast<float>(slope);
}

/// `stated` is a slope, or NaN.
template <class Executor>
void pick_ray(Executor& executor, Grid<float> rays, Extent image, float stated, Rays* best,
              Direction* direction) {
  executor.reduce(
      {rays.size.width, 1},
      [=] FOURCORNER_DEVICE(int index, int /*y*/) {
        const float strength = ray_strength(rays, index);
        return Rays{strength, index, strength};
      },
      best,
      [=] FOURCORNER_DEVICE() {
        const float slope = std::isnan(stated) ? slope_of(rays, *best, image.height) : stated;
        const auto index =
            static_cast<int>(std::rint((slope + 1) * static_cast<float>(image.height)));
        const float strength = ray_strength(rays, index);
        const auto beside = [&](int apart) {
          return ray_strength(rays, std::abs(index - apart)) +
                 ray_strength(rays, index + (index + apart < rays.size.width ? apart : -apart));
        };
        *direction = {{slope, image},
                      strength * static_cast<float>(rays.size.width) / (best->sum + 1e-20F),
                      6 * strength / (beside(6) + beside(12) + beside(24) + 1e-20F),
                      1};
      });
}

/// Near 45 degrees, both halves of the search see the same stripes.
template <class Executor>
void drop_double(Executor& executor, Direction* directions) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    if (directions[0].slant.slope * directions[1].slant.slope < 0.7F) return;
    directions[directions[0].over_all < directions[1].over_all ? 0 : 1].is_worth_a_look = 0;
  });
}

/// The likeliest direction near vertical, and the likeliest near horizontal.
template <class Executor>
class DirectionFinder {
 public:
  DirectionFinder(Executor& executor, Extent size)
      : spectrum_(executor, size, {algo::fast_length(size.width), algo::fast_length(size.height)}),
        rays_(size, [](Extent image) {
          return Extent{2 * image.height + 1, 16};
        }) {}

  /// `stated` is the slope that both get, or NaN.
  void find(Executor& executor, Grid<float> image, float stated, Direction* directions) {
    take_signs(executor, image, spectrum_.window());
    const SpectrumView spectrum = spectrum_.transform();
    for (const bool transposed : {false, true}) {
      sum_rays(executor, spectrum, transposed, rays_.grid(transposed));
      join_parts(executor, rays_.grid(transposed));
      pick_ray(executor, rays_.grid(transposed), turned(image.size, transposed), stated,
               best_.data(), directions + (transposed ? 1 : 0));
    }
    if (std::isnan(stated)) drop_double(executor, directions);
  }

 private:
  WindowedSpectrum<Executor> spectrum_;
  TurnableGrid<Executor, float> rays_;
  Buffer<Executor, Rays> best_{1};
};

}  // namespace fourcorner::filter::destripe
