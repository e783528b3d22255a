#include <cstring>

#include "cpu/filter/executor.hpp"
#include "cpu/motion/strip.hpp"
#include "cpu/runtime/clones.hpp"
#include "motion/frame_motion_impl.hpp"
#include "motion/patch.hpp"

namespace fourcorner::cpu {

/// One thread that takes a patch half a row at a time; motion/patch.hpp has the contract.
struct Team {
  static constexpr int width = Strip::length;
  static constexpr int steps = motion::patch_side * motion::patch_side / width;
  using Values = Strip::Values;

  static FOURCORNER_HD Values x(int step) {
    return Values{0, 1, 2, 3, 4, 5, 6, 7} +
           (static_cast<float>((step & 1) * width) - motion::patch_reach);
  }
  static FOURCORNER_HD Values y(int step) {
    return Values{} + (static_cast<float>(step >> 1) - motion::patch_reach);
  }

  static FOURCORNER_HD Values load(const float* corner, std::ptrdiff_t stride, int step) {
    return Strip::load(corner + (step >> 1) * stride + std::ptrdiff_t{step & 1} * width);
  }

  static FOURCORNER_HD Values sample(const float* origin, std::ptrdiff_t stride, const Values& x,
                                     const Values& y) {
    using Indices = Strip::Wholes;
    const Indices column = __builtin_convertvector(x, Indices);
    const Indices row = __builtin_convertvector(y, Indices);
    const Indices at = row * static_cast<int>(stride) + column;
    const Values across = x - __builtin_convertvector(column, Values);
    const auto along_row = [&](const float* first) FOURCORNER_INLINE {
      // Neighbours are fetched together, which halves the loads.
      using Pairs = double __attribute__((vector_size(4 * width)));
      const auto pair = [&](int lane) FOURCORNER_INLINE {
        double both = 0;
        std::memcpy(&both, first + at[lane], sizeof both);
        return both;
      };
      const auto a = __builtin_bit_cast(Values, Pairs{pair(0), pair(1), pair(4), pair(5)});
      const auto b = __builtin_bit_cast(Values, Pairs{pair(2), pair(3), pair(6), pair(7)});
      const Values left = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
      return left + (__builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15) - left) * across;
    };
    const Values above = along_row(origin);
    return above +
           (along_row(origin + stride) - above) * (y - __builtin_convertvector(row, Values));
  }

  static FOURCORNER_HD float sum(const Values& values) {
    const auto four = __builtin_shufflevector(values, values, 0, 1, 2, 3) +
                      __builtin_shufflevector(values, values, 4, 5, 6, 7);
    const auto two = four + __builtin_shufflevector(four, four, 2, 3, 2, 3);
    return two[0] + two[1];
  }

  template <class Action>
  static FOURCORNER_HD void share(int count, Action action) {
    for (int i = 0; i < count; ++i) action(i);
  }
};

namespace {

template <class Action>
FOURCORNER_WIDE_VECTORS void on_patch(const Action& action, int index) {
  action(index, Team{});
}

}  // namespace

template <class Action>
void Executor::for_each_patch(int count, Action action) {
  // Patches differ in their work, and those in use lie together.
#pragma omp parallel for schedule(dynamic, 32) \
    num_threads(std::min(count / 32 + 1, omp_get_max_threads()))
  for (int index = 0; index < count; ++index) on_patch(action, index);
}

}  // namespace fourcorner::cpu

template class fourcorner::motion::FrameMotion<fourcorner::cpu::Executor>;
