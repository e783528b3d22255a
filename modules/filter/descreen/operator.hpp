#pragma once

#include "filter/descreen/decide.hpp"
#include "filter/factory.hpp"

namespace fourcorner::filter::descreen {

/// The mean of the channels, on the unit scale of the first.
template <class Executor>
void take_mean(Executor& executor, Channel in, int count, const UnitScale* scale,
               Grid<float> mean) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    in_own_precision(in, [&](auto sum) {
      for (int i = 0; i < count; ++i) sum += load<decltype(sum)>(in.next(i), x, y);
      mean(x, y) = algo::clamp(scale->map(sum / count), scale->low - 1, scale->low + 2);
    });
  });
}

/// It folds in the transforms' scale.
template <class Executor>
void stop_screen(Executor& executor, Grid<Complex<float>> bins, Extent padded,
                 const Ruling* ruling) {
  const float scale = 1 / static_cast<float>(padded.area());
  executor.for_each(bins.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const float fx = static_cast<float>(x) / static_cast<float>(padded.width);
    const float fy =
        static_cast<float>(algo::signed_bin(y, padded.height)) / static_cast<float>(padded.height);
    bins(x, y) = bins(x, y) * (scale * ruling->gain(fx, fy));
  });
}

/// Pixels that no screen covers are not written. A pixel between two rulings takes both in turn.
/// `smooth` holds the rows from `top` on.
template <class Executor>
void blend(Executor& executor, Grid<float> smooth, int top, Cells cells, int ruling, Channel out) {
  executor.for_each(
      {out.size.width, smooth.size.height}, 2, [=] FOURCORNER_DEVICE(int x, int band_row) {
        const int y = top + band_row;
        const float cover = cover_at(cells.cover.size, x, y, [&](int column, int row) {
          return cells.labels(column, row) == ruling ? cells.cover(column, row) : 0.F;
        });
        // Steeper than the cells give it, so that a covered cell is smooth up to its edge.
        if (cover <= 0) return;
        in_own_precision(out, [&](auto real) {
          using Real = decltype(real);
          store(out, x, y,
                algo::mix<Real>(load<Real>(out, x, y), smooth(x, band_row),
                                algo::lesser(3 * cover, 1.F)));
        });
      });
}

/// Finds print screens, and smooths them away where they lie.
template <class Executor>
class DescreenOperator final : public Operator {
 public:
  DescreenOperator(Executor& executor, const Descreen& filter, const OperatorSetup& setup)
      : executor_(executor), filter_(filter), size_(setup.size) {}

  void measure(Channel in, int count, OperatorContext context) override {
    const Grid<float> mean{pixels_.data(), size_};
    range_.measure(executor_, in, context.holes);
    take_mean(executor_, in, count, range_.scale(), mean);
    const TileScreens screens{fine_.find(executor_, mean), coarse_.find(executor_, mean)};
    merge_scales(executor_, screens, found_.data());
    tiles_ = screens.fine.data;
    fill(executor_, Grid<Rulings>{rulings_.data(), {1, 1}}, Rulings{});
    executor_.unless_zero(found_.data(), [&] {
      test_cells(executor_, mean, range_.scale(), screens.fine, sources_.grid(), cover_.grid());
      tidy_cover();
      find_patches(context);
    });
  }

  Claim claim() const override {
    return {&rulings_.data()->claim, labels_.grid(), &rulings_.data()->largest};
  }

  void run(Channel in, Channel out, OperatorContext /*context*/) override {
    convert(executor_, in, out);
    executor_.unless_zero(found_.data(), [&] {
      for (int ruling = 0; ruling < max_rulings; ++ruling)
        executor_.unless_zero(&rulings_.data()->is_used[ruling], [&] { smooth(in, ruling, out); });
    });
  }

 private:
  /// Beyond this the coarsest screen's low-pass has died away.
  static constexpr int margin = 48;

  Cells cells() const { return {cover_.grid(), sources_.grid(), labels_.grid(), tiles_}; }

  void tidy_cover() {
    const auto spread = [&](Neighbourhood within, Pick pick) {
      spread_cover(executor_, cover_.grid(), sources_.grid(), tiles_, within, pick, false,
                   spare_cover_.grid());
      spread_cover(executor_, spare_cover_.grid(), sources_.grid(), tiles_, within, pick, true,
                   cover_.grid());
    };
    follow_ink(executor_, cover_.grid(), inky, spare_cover_.grid());
    follow_ink(executor_, spare_cover_.grid(), 0, cover_.grid());
    // Close the gaps, then wear away what is thin, and grow what is left to take in its rim.
    spread({1, 1}, Pick::most);
    spread({2, 2}, Pick::least);
    spread({2, 0}, Pick::most);
  }

  void find_patches(OperatorContext context) {
    // The spectrum's room is free until the smoothing.
    const Grid<Outline> outlines{reinterpret_cast<Outline*>(bins_.data()), cell_count_};
    Cells draft = cells();
    draft.labels = spare_labels_.grid();
    start_labels(executor_, draft);
    for (const bool down : {false, true, false, true}) sweep_labels(executor_, draft, down);
    follow_labels(executor_, draft.labels, labels_.grid(), outlines);
    const PatchList list{count_.data(), static_cast<int>(capacity_), firsts_.data(),
                         patches_.data(), outlines};
    list_patches(executor_, row_counts_.data(), list);
    sample_patches(executor_, {pixels_.data(), size_}, cells(), list);
    decide(executor_, cells(), size_, list, filter_, ruling_of_.data(), rulings_.data(), context);
  }

  void smooth(Channel in, int ruling, Channel out) {
    for (int top = 0; top < size_.height; top += band_rows_) {
      const int rows = algo::lesser(band_rows_, size_.height - top);
      const int first = algo::greater(top - margin, 0);
      const Channel band = in.rows(first, algo::lesser(top + rows + margin, size_.height) - first);
      const Grid<float> pixels{pixels_.data(), padded_};
      extend(executor_, band, {band.size, padded_, Border::reflect}, pixels);
      fft_.forward(pixels.data, bins_.data());
      stop_screen(executor_, {bins_.data(), algo::half_spectrum(padded_)}, padded_,
                  rulings_.data()->all + ruling);
      fft_.inverse(bins_.data(), pixels.data);
      blend(executor_, {pixels.row(top - first), {padded_.width, rows}}, top, cells(), ruling, out);
    }
  }

  Executor& executor_;
  Descreen filter_;
  Extent size_;
  /// The transforms of a whole large page would take several times its own memory.
  int band_rows_ =
      size_.area() <= 1 << 26 ? size_.height : algo::lesser(size_.height, 2048 - 4 * margin);
  Extent padded_{algo::fast_length(size_.width + 2 * margin),
                 algo::fast_length(band_rows_ + (band_rows_ < size_.height ? 4 : 2) * margin)};
  Extent cell_count_{algo::ceil_div(size_.width, cell_side),
                     algo::ceil_div(size_.height, cell_side)};

  RobustRange<Executor> range_;
  LatticeFinder<Executor> fine_{executor_, {size_, 1}};
  LatticeFinder<Executor> coarse_{executor_, {size_, 2}};
  const TileScreen* tiles_ = nullptr;
  Buffer<Executor, int> found_{1};

  GridBuffer<Executor, float> cover_{cell_count_};
  GridBuffer<Executor, float> spare_cover_{cell_count_};
  GridBuffer<Executor, int> sources_{cell_count_};
  GridBuffer<Executor, int> labels_{cell_count_};
  GridBuffer<Executor, int> spare_labels_{cell_count_};
  Buffer<Executor, int> row_counts_{static_cast<std::size_t>(cell_count_.height)};
  std::size_t capacity_ = cell_count_.area() / min_cells + 1;
  Buffer<Executor, int> count_{1};
  Buffer<Executor, int> firsts_{capacity_};
  Buffer<Executor, Patch> patches_{capacity_};
  Buffer<Executor, int> ruling_of_{capacity_};
  Buffer<Executor, Rulings> rulings_{1};

  typename Executor::template RealFft<float> fft_{executor_, padded_};
  Buffer<Executor, float> pixels_{algo::greater(padded_.area(), size_.area())};
  Buffer<Executor, Complex<float>> bins_{
      algo::greater(algo::half_spectrum(padded_).area(),
                    algo::ceil_div(cell_count_.area() * sizeof(Outline), sizeof(Complex<float>)))};
};

template <class Executor>
Factory<Executor> factory() {
  return {make_operator<Executor, Descreen, DescreenOperator<Executor>>};
}

}  // namespace fourcorner::filter::descreen
