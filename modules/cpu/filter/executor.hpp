#pragma once

#include <opencv2/imgproc.hpp>

#include "cpu/fft/real_fft.hpp"
#include "cpu/filter/convolver.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/clones.hpp"
#include "cpu/runtime/parallel.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::cpu {

struct Strip;
struct Team;
class VolumeConvolver;

template <class Action>
FOURCORNER_WIDE_VECTORS void along_row(const Action action, int width, int y) {
  for (int x = 0; x < width; ++x) action(x, y);
}

/// The terms come in a loop of their own, which can then use vectors.
template <class Term, class Part>
FOURCORNER_WIDE_VECTORS void list_terms(const Term term, int first, int count, int y, Part* parts) {
  FOURCORNER_INDEPENDENT
  for (int i = 0; i < count; ++i) parts[i] = term(first + i, y);
}

/// Four running sums hide the latency of each addition.
template <class Total, class Term>
Total sum_row(const Term& term, int width, int y) {
  using Part = decltype(term(0, 0));
  constexpr int run = sizeof(Part) <= 16 ? 128 : 4;
  Part parts[run];
  Total sums[4]{};
  for (int first = 0; first < width; first += run) {
    const int count = std::min(run, width - first);
    if constexpr (run > 4) {
      list_terms(term, first, count, y, parts);
    } else {
      for (int i = 0; i < count; ++i) parts[i] = term(first + i, y);
    }
    int i = 0;
    for (; i + 4 <= count; i += 4) {
      for (int lane = 0; lane < 4; ++lane)
        sums[lane] = sums[lane] + static_cast<Total>(parts[i + lane]);
    }
    for (; i < count; ++i) sums[0] = sums[0] + static_cast<Total>(parts[i]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Runs the shared filters on OpenMP threads; filter/operator.hpp has the contract.
class Executor {
 public:
  template <class T>
  using Buffer = cpu::Buffer<T>;
  template <class Real>
  using Convolver = cpu::Convolver<Real>;

  template <class Real>
  using RealFft = cpu::RealFft<Real>;
  using TileFft = cpu::TileFft;
  using Strip = cpu::Strip;
  using Team = cpu::Team;
  using VolumeConvolver = cpu::VolumeConvolver;
  static constexpr int pixels_in_turn = 256;

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    Buffer<T> buffer(values.size());
    std::copy(values.begin(), values.end(), buffer.data());
    return buffer;
  }

  template <class Action>
  void for_each(algo::Extent size, Action action) {
    for_each(size, 1, action);
  }

  template <class Action>
  void for_each(algo::Extent size, int cost, Action action) {
    parallel_for(size.height, threads_for(size.area() * cost), [=](int y, int /*thread*/) {
      // Locals cannot alias the pixels, so the loop keeps them in registers.
      const Action local = action;
      const int width = size.width;
      for (int x = 0; x < width; ++x) local(x, y);
    });
  }

  template <class Action>
  void for_each_run(algo::Extent size, int cost, Action action) {
    parallel_for(size.height, threads_for(size.area() * cost),
                 [=](int y, int /*thread*/) { along_row(action, size.width, y); });
  }

  template <class Term, class Total, class Then = filter::DoNothing>
  void reduce(algo::Extent size, Term term, Total* total, Then then = {}) {
    row_totals_.reserve(size.height * sizeof(Total));
    auto* const rows = reinterpret_cast<Total*>(row_totals_.data());
    parallel_for(size.height, threads_for(size.area()),
                 [=](int y, int /*thread*/) { rows[y] = sum_row<Total>(term, size.width, y); });
    Total sum{};
    for (int y = 0; y < size.height; ++y) sum = sum + rows[y];
    *total = sum;
    then();
  }

  template <class Term, class Total, class Then = filter::DoNothing>
  void reduce_each(const int* count, int max_count, algo::Extent size, Term term, Total* totals,
                   Then then = {}) {
    for (int i = 0; i < (count != nullptr ? *count : max_count); ++i) {
      reduce(
          size, [=](int x, int y) { return term(i, x, y); }, totals + i);
      then(i);
    }
  }

  /// It is defined in motion/frame_motion.cpp.
  template <class Action>
  void for_each_patch(int count, Action action);

  /// It is defined in denoise_lanes.cpp.
  template <class... Job>
  void in_lanes(Job... job);

  template <class Test>
  void list_where(const std::uint32_t* count, int max_count, Test test, int* list, int* listed) {
    *listed = 0;
    for (int i = 0; i < (count != nullptr ? static_cast<int>(*count) : max_count); ++i) {
      if (test(i)) list[(*listed)++] = i;
    }
  }

  template <class Work>
  void unless_zero(const int* flag, Work work) {
    if (*flag != 0) work();
  }

  static void copy(const float* from, float* to, std::size_t count) {
    std::copy_n(from, count, to);
  }
  static void wait() {}

  /// Reorders the values within each row.
  void row_quartiles(algo::Grid<float> values, filter::Quartiles* quartiles) {
    parallel_for(values.size.height, threads_for(values.size.area()), [=](int y, int /*thread*/) {
      float* const first = values.row(y);
      float* const last = std::remove_if(first, first + values.size.width,
                                         [](float value) { return std::isnan(value); });
      const int count = static_cast<int>(last - first);
      const auto select = [&](int quartile, float* from, float* to) {
        float* const nth = first + filter::Quartiles::rank(quartile, count);
        std::nth_element(from, nth, to);
        return nth;
      };
      quartiles[y] = {0, 0, 0, count};
      if (count == 0) return;
      float* const middle = select(2, first, last);
      quartiles[y].median = *middle;
      quartiles[y].upper = *select(3, middle, last);
      *middle = quartiles[y].median;
      quartiles[y].lower = *select(1, first, middle + 1);
    });
  }

  void to_grey(const algo::Image& color, const algo::Image& grey) {
    if (color.depth != algo::Depth::u8 || color.channels > 4)
      return filter::to_grey(*this, color, grey);
    const cv::Size size(color.size.width, color.size.height);
    cv::cvtColor(cv::Mat(size, CV_8UC(color.channels), color.data, color.row_bytes),
                 cv::Mat(size, CV_8U, grey.data, grey.row_bytes), cv::COLOR_BGR2GRAY);
  }

 private:
  Buffer<std::byte> row_totals_;
};

}  // namespace fourcorner::cpu
