#pragma once

// Measures how much the filters have changed a frame.

#include "filter/operator.hpp"

namespace fourcorner::filter {

template <class Sum>
struct PartChange {
  using Whole = ChangeSums;

  Sum count = 0;
  Sum sum = 0;
  Sum squares = 0;
  Sum change = 0;

  FOURCORNER_HD PartChange operator+(const PartChange& b) const {
    return {count + b.count, sum + b.sum, squares + b.squares, change + b.change};
  }
  FOURCORNER_HD explicit operator ChangeSums() const {
    return {static_cast<double>(count), static_cast<double>(sum), static_cast<double>(squares),
            static_cast<double>(change)};
  }
};

/// `in` and `out` are the first of `colors` interleaved channels.
template <class Executor, class In, class Out>
void add_up_change(Executor& executor, Plane<In> in, Plane<Out> out, int colors, Holes holes,
                   FilterLog* log) {
  // Whole numbers add up faster, and most of all on a GeForce.
  using Sum = std::conditional_t<std::is_integral_v<Out>, std::int64_t, double>;
  constexpr int run = algo::clamp(Executor::pixels_in_turn, 4, 128);
  executor.reduce(
      {algo::ceil_div(in.size.width, run), in.size.height},
      [=] FOURCORNER_DEVICE(int piece, int y) {
        // Even with 512 bands, a run of bytes fits 32 bits. Vectors hold twice as many of those.
        std::conditional_t<sizeof(Out) == 1, std::uint32_t, Sum> count = 0, sum = 0, squares = 0,
                                                                 change = 0;
        const auto add = [&](const In* from, const Out* to, int samples) {
          count += samples;
          for (int i = 0; i < samples; ++i) {
            const auto before = static_cast<decltype(sum)>(from[i]);
            sum += before;
            squares += before * before;
            change += algo::square(static_cast<decltype(sum)>(to[i]) - before);
          }
        };
        const int first = piece * run;
        const int end = algo::lesser(first + run, in.size.width);
        if (holes.marks.data == nullptr && in.pixel_stride == colors &&
            out.pixel_stride == colors) {
          add(&in(first, y), &out(first, y), (end - first) * colors);
        } else {
          for (int x = first; x < end; ++x) {
            if (!holes.at(x, y)) add(&in(x, y), &out(x, y), colors);
          }
        }
        return PartChange<Sum>{count, sum, squares, change};
      },
      &log->last_change, [=] FOURCORNER_DEVICE() { log->change = log->change + log->last_change; });
}

/// `out` has the type of `in`, or floats.
template <class Executor>
void measure_change(Executor& executor, Channel in, Channel out, int colors, Holes holes,
                    FilterLog* log) {
  algo::with_sample_type(in.depth, [&](auto sample) {
    using In = decltype(sample);
    out.depth == in.depth
        ? add_up_change(executor, in.as<In>(), out.as<In>(), colors, holes, log)
        : add_up_change(executor, in.as<In>(), out.as<float>(), colors, holes, log);
  });
}

}  // namespace fourcorner::filter
