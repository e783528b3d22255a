#pragma once

// The picture to search, on the scale of its bulk. Holes and flat margins have no wave to
// find or to remove. What lies far beyond the bulk would drown the waves, so it has no say either.

#include "filter/deperiodic/tone_set.hpp"
#include "filter/margins.hpp"

namespace fourcorner::filter::deperiodic {

/// Counts of the pixels that margins enclose.
struct Enclosed {
  int all = 0;
  int like_margin = 0;

  FOURCORNER_HD Enclosed operator+(const Enclosed& b) const {
    return {all + b.all, like_margin + b.like_margin};
  }
};

FOURCORNER_HD MarginRule flat_rule(const UnitScale& scale) {
  return {0.005 * scale.range, INFINITY};
}

struct PictureView {
  Grid<float> pixels;
  Grid<std::uint8_t> skipped;
  const UnitScale* scale;
  Windowing window;

  FOURCORNER_HD void put(int x, int y, float mapped, bool is_skipped) const {
    const float value = is_skipped ? 0 : algo::clamp(mapped, scale->low, scale->low + 1);
    pixels(x, y) = value;
    window.put(x, y, value);
  }
};

/// Marks the pixels to skip. It also draws the picture, which is final if there are none.
template <class Executor, class Sample>
void mark_skipped(Executor& executor, Plane<Sample> in, MarginView margins, Holes holes,
                  Claim claimed, PictureView picture, Enclosed* enclosed, int* count) {
  const UnitScale* const scale = picture.scale;
  // Bands that run along the rows leave each row flat, so a margin must be flat both ways.
  executor.reduce(
      {in.size.width, in.size.height / 8},
      [=] FOURCORNER_DEVICE(int x, int row) {
        const int y = 8 * row;
        if (margins.in_row(x, y) && margins.in_column(x, y)) return Enclosed{};
        const auto is_like = [&](int run, Sample edge) {
          return run > 0 &&
                 std::abs(static_cast<double>(edge) - in(x, y)) <= flat_rule(*scale).tolerance;
        };
        const bool like_margin =
            is_like(margins.rows[y].first, in(0, y)) || is_like(margins.columns[x].first, in(x, 0));
        return Enclosed{1, like_margin ? 1 : 0};
      },
      enclosed);
  constexpr int run = algo::lesser(Executor::pixels_in_turn, 64);
  const Extent padded = picture.window.out.size;
  executor.reduce(
      {algo::ceil_div(padded.width, run), padded.height},
      [=] FOURCORNER_DEVICE(int piece, int y) {
        const int first = piece * run;
        int end = algo::lesser(first + run, padded.width);
        while (end > first && picture.window.pads(end - 1, y)) --end;
        if (end == first) return 0;
        // Paper that goes on between the lines is no margin: it is what shows them to be text.
        const bool is_paper = 3 * enclosed->like_margin > enclosed->all;
        const bool is_plain =
            run > 1 && holes.marks.data == nullptr && claimed.kind == nullptr &&
            in.pixel_stride == 1 &&
            (is_paper || !(margins.in_row(first, y) || margins.in_row(end - 1, y)));
        // Copies cannot alias the pixels, so a plain run can use vectors.
        const UnitScale own = *scale;
        const PictureView view{picture.pixels, picture.skipped, &own, picture.window};
        const auto mark = [&](int x, Sample sample, bool is_blank) {
          const float mapped = own.map(sample);
          const float value = mapped - own.low;
          const std::uint8_t why =
              is_blank ? blank : (value < -0.01F || value > 1.01F ? outlier : 0);
          view.put(x, y, mapped, why != 0);
          view.skipped(x, y) = why;
          return why != 0 ? 1 : 0;
        };
        int marked = 0;
        if (is_plain) {
          const Sample* const row = in.row(y);
          FOURCORNER_INDEPENDENT
          for (int x = first; x < end; ++x) marked += mark(x, row[x], false);
          return marked;
        }
        for (int x = first; x < end; ++x) {
          marked += mark(x, in(x, y),
                         holes.at(x, y) || claimed.has_place(x, y) ||
                             (!is_paper && margins.in_row(x, y) && margins.in_column(x, y)));
        }
        return marked;
      },
      count);
}

template <class Executor>
MarginView find_flat_margins(Executor& executor, Channel in, const UnitScale* scale, Runs* runs) {
  return find_margins(
      executor, in, [=] FOURCORNER_DEVICE() { return flat_rule(*scale); }, 8, runs);
}

template <class Executor, class Sample>
void redraw(Executor& executor, Plane<Sample> in, PictureView picture) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    picture.put(x, y, picture.scale->map(in(x, y)), picture.skipped(x, y) != 0);
  });
}

template <class Executor>
class Picture {
 public:
  explicit Picture(Extent size)
      : pixels_(size), skipped_(size), runs_(std::size_t{1} * size.width + size.height) {}

  void load(Executor& executor, Channel in, Holes holes, Claim claimed, Windowing window) {
    range_.measure(executor, in, holes);
    const MarginView margins = find_flat_margins(executor, in, scale(), runs_.data());
    const PictureView picture{grid(), skipped(), scale(), window};
    in.visit([&](auto plane) {
      mark_skipped(executor, plane, margins, holes, claimed, picture, enclosed_.data(),
                   count_.data());
      executor.unless_zero(count_.data(), [&] {
        range_.measure_again(executor, in, {skipped()});
        redraw(executor, plane, picture);
      });
    });
  }

  Grid<float> grid() const { return pixels_.grid(); }
  Grid<std::uint8_t> skipped() const { return skipped_.grid(); }
  const int* skipped_count() const { return count_.data(); }
  const UnitScale* scale() const { return range_.scale(); }

 private:
  GridBuffer<Executor, float> pixels_;
  GridBuffer<Executor, std::uint8_t> skipped_;
  RobustRange<Executor> range_;
  Buffer<Executor, Enclosed> enclosed_{1};
  Buffer<Executor, Runs> runs_;
  Buffer<Executor, int> count_{1};
};

}  // namespace fourcorner::filter::deperiodic
