#pragma once

#include "filter/deperiodic/clipping.hpp"
#include "filter/deperiodic/neighbours.hpp"
#include "filter/deperiodic/picture.hpp"
#include "filter/deperiodic/refine.hpp"
#include "filter/deperiodic/skirts.hpp"
#include "filter/deperiodic/wander.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter::deperiodic {

/// What the steps leave behind, all on the unit scale.
struct Removal {
  Grid<float> image;
  Grid<float> cleaned;
  Grid<float> skirts;
  Grid<std::uint8_t> skipped;
  Wander wander;
  const ToneSet* tones;
  const UnitScale* scale;
};

/// Subtracts from the input itself, so that an image without waves comes out bit for bit.
template <class Executor, class In, class Out>
void write_result(Executor& executor, Plane<In> in, Removal removal, Plane<Out> out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    float removed = 0;
    if (removal.tones->count != 0) removed = removal.image(x, y) - removal.cleaned(x, y);
    if (removal.tones->skirts != 0) removed += removal.skirts(x, y);
    if (removal.wander.set->confirmed != 0) removed += removal.wander.at(x, y);
    if (removal.skipped(x, y) == blank) removed = 0;
    algo::put_rounded(out, x, y, in(x, y) - removed * removal.scale->range);
  });
}

template <class Executor>
void log_tones(Executor& executor, const ToneSet* tones, const Clipping* clipping,
               const RidgeSet* ridges, const UnitScale* scale, OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    for (int i = 0; i < ridges->count; ++i) {
      const Ridge& ridge = ridges->ridges[i];
      if (ridge.confidence == 0) continue;
      context.report(ridge.fx, 0, ridge.confidence * ridge.amplitude * scale->range);
    }
    for (int i = 0; i < tones->count; ++i) {
      const Wave& wave = tones->waves[i];
      const float amplitude =
          wave.strength() * (is_strong(*tones, i) ? clipping->strong_gain : clipping->weak_gain);
      if (amplitude < min_amplitude && wave.skirt == 0) continue;
      const double sign = algo::wrapped(wave.fx) < 0 ? -1 : 1;
      context.report(sign * algo::wrapped(wave.fx), sign * algo::wrapped(wave.fy),
                     amplitude * scale->range);
    }
  });
}

/// Finds periodic noise and removes it. Each frame stands alone, so it follows any drift, and a
/// frame gives the same result wherever in a video it is.
template <class Executor>
class DeperiodicOperator final : public Operator {
 public:
  DeperiodicOperator(Executor& executor, const Deperiodic& filter, const OperatorSetup& setup)
      : executor_(executor), filter_(filter), size_(setup.size) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    if (size_.width < min_side || size_.height < min_side) return convert(executor_, in, out);
    ToneSet* const tones = tones_.data();
    image_.load(executor_, in, context.holes, spectrum_.window());
    const SpectrumView spectrum = spectrum_.transform();
    wander_.remove(executor_, spectrum, image_.skipped(), image_.grid());
    search(spectrum, {wander_.found().set, padded_.width}, tones);
    executor_.unless_zero(&tones->count, [&] {
      mark_skipped_blocks(executor_, image_.skipped(), image_.skipped_count(),
                          skipped_blocks_.grid());
      fit_waves(2);
      executor_.unless_zero(&tones->lone, [&] { look_for_neighbours(); });
      executor_.unless_zero(&tones->crowded, [&] { fit_waves(3); });
      judge_waves(executor_, filter_, size_, on_lattice_.data(), tones);
      subtract_unclipped(executor_, residual(), image_.scale(), cleaned_.grid(), spectrum_.window(),
                         clipping_.data());
      executor_.unless_zero(&clipping_.data()->at_limit, [&] { subtract_clipped(); });
      measure_skirts(executor_, spectrum_.transform(), on_lattice_.data(), levels_.grid(), tones);
      executor_.unless_zero(&tones->skirts, [&] { isolate_skirts(); });
    });
    log_tones(executor_, tones, clipping_.data(), wander_.found().set, image_.scale(), context);
    const Removal removal{image_.grid(),    cleaned_.grid(), spectrum_.pixels.grid(),
                          image_.skipped(), wander_.found(), tones,
                          image_.scale()};
    in.visit([&](auto from) {
      out.visit([&](auto to) { write_result(executor_, from, removal, to); });
    });
  }

 private:
  /// Smaller images have too few bins to tell a peak from its surroundings.
  static constexpr int min_side = 24;
  static constexpr int margin = 16;

  WaveTables tables() const { return {across_.grid(), down_.grid()}; }
  Residual residual() const { return {image_.grid(), image_.skipped(), tones_.data(), tables()}; }

  void search(const SpectrumView& spectrum, IsOnRidge is_taken, ToneSet* found) {
    find_waves(executor_, spectrum, static_cast<float>(usual_min_prominence / filter_.sensitivity),
               is_taken, {peaks_.grid(), peak_counts_.data(), peak_counts_.data() + 1}, found);
  }

  /// The transform's arrays are free between spectra.
  Grid<float> borrowed(int which, Extent size) const {
    return {which == 0 ? spectrum_.pixels.grid().data : &spectrum_.bins.grid().data->re, size};
  }

  void fit_waves(int steps) {
    settle_waves(executor_, tones_.data(), tables());
    for (int step = 0; step < steps; ++step) {
      draw(executor_, residual(), cleaned_.grid());
      refine_waves(executor_, cleaned_.grid(), tables(),
                   {borrowed(0, {blocks_.width * block_side, blocks_.height * block_side}),
                    energy_.grid(), weights_.grid(), block_levels_.grid(), skipped_blocks_.grid(),
                    total_energy_.data(), weight_moments_.data(), wave_moments_.data()},
                   image_.scale(), tones_.data());
    }
  }

  void look_for_neighbours() {
    draw(executor_, residual(), spectrum_.window());
    const SpectrumView left = spectrum_.transform();
    search(left, {}, hidden_.data());
    add_neighbours(executor_, left, hidden_.data(), tones_.data());
  }

  void subtract_clipped() {
    const PatternView pattern{borrowed(0, size_), borrowed(1, size_)};
    fit_clipping(executor_, residual(), pattern, clip_fit_.data(), clipping_.data());
    remove_pattern(executor_, image_.grid(), pattern, clipping_.data(), cleaned_.grid());
    apply_window(executor_, cleaned_.grid(), spectrum_.window());
  }

  void isolate_skirts() {
    const Grid<float> pixels = spectrum_.pixels.grid();
    const Grid<Complex<float>> bins = spectrum_.bins.grid();
    extend(executor_, cleaned_.channel(), {size_, padded_, Border::reflect}, pixels);
    spectrum_.fft.forward(pixels.data, bins.data);
    keep_skirts(executor_, tones_.data(), padded_, bins);
    spectrum_.fft.inverse(bins.data, pixels.data);
  }

  Executor& executor_;
  Deperiodic filter_;
  Extent size_;
  Extent padded_{algo::fast_length(size_.width + 2 * margin),
                 algo::fast_length(size_.height + 2 * margin)};
  Extent blocks_ = blocks_of(size_);

  Picture<Executor> image_{size_};
  WanderFinder<Executor> wander_{size_, padded_};
  WindowedSpectrum<Executor> spectrum_{executor_, size_, padded_};
  GridBuffer<Executor, float> cleaned_{size_};
  Buffer<Executor, ToneSet> tones_{1};
  Buffer<Executor, ToneSet> hidden_{1};
  GridBuffer<Executor, Complex<float>> across_{{size_.width, max_tones}};
  GridBuffer<Executor, Complex<float>> down_{{size_.height, max_tones}};

  GridBuffer<Executor, Peak> peaks_{{algo::ceil_div(padded_.width / 2 + 1, cell_side),
                                     algo::ceil_div(padded_.height, cell_side)}};
  Buffer<Executor, int> peak_counts_ = executor_.upload(std::vector{0, 0});

  GridBuffer<Executor, bool> skipped_blocks_{blocks_};
  GridBuffer<Executor, float> block_levels_{blocks_};
  GridBuffer<Executor, float> energy_{blocks_};
  GridBuffer<Executor, float> weights_{blocks_};
  Buffer<Executor, double> total_energy_{1};
  Buffer<Executor, WeightMoments> weight_moments_{1};
  Buffer<Executor, WaveMoments> wave_moments_{max_tones};

  Buffer<Executor, bool> on_lattice_{max_tones};
  Buffer<Executor, ClipFit> clip_fit_{1};
  Buffer<Executor, Clipping> clipping_{1};
  GridBuffer<Executor, float> levels_{{rings * sectors, max_tones}};
};

template <class Executor>
Factory<Executor> factory() {
  return {make_operator<Executor, Deperiodic, DeperiodicOperator<Executor>>};
}

}  // namespace fourcorner::filter::deperiodic
