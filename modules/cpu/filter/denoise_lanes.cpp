// Runs the jobs of filter/denoise/jobs.hpp on the widest vectors that the processor has.

#include "cpu/filter/executor.hpp"
#include "filter/denoise/jobs.hpp"

// These have vectors whose size is not known when they are compiled.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/filter/denoise_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#define FOURCORNER_LANE_CODE HWY_INLINE
#define FOURCORNER_UNROLL_ON_GPU _Pragma("GCC unroll 1")

HWY_BEFORE_NAMESPACE();
namespace fourcorner::filter::denoise::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, cell_side>;
constexpr int columns_at_once = static_cast<int>(hn::MaxLanes(Tag()));

struct Values {
  HWY_INLINE Values() {}  // NOLINT(modernize-use-equals-default): it needs the target's attribute.
  HWY_INLINE Values(float value) : lanes(hn::Set(Tag(), value)) {}
  HWY_INLINE Values(hn::Vec<Tag> given) : lanes(given) {}

  HWY_INLINE Values operator+(Values b) const { return hn::Add(lanes, b.lanes); }
  HWY_INLINE Values operator-(Values b) const { return hn::Sub(lanes, b.lanes); }
  HWY_INLINE Values operator*(Values b) const { return hn::Mul(lanes, b.lanes); }

  hn::Vec<Tag> lanes;
};

HWY_INLINE Values load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Values values, float* to) { hn::StoreU(values.lanes, Tag(), to); }
HWY_INLINE void add_to(float* sums, Values values) { store(load(sums) + values, sums); }
HWY_INLINE Values mul_add(Values a, Values b, Values c) {
  return hn::MulAdd(a.lanes, b.lanes, c.lanes);
}
HWY_INLINE Values quotient(Values a, Values b) { return hn::Div(a.lanes, b.lanes); }
HWY_INLINE Values is_above(Values a, Values b) {
  return hn::IfThenElseZero(hn::Gt(a.lanes, b.lanes), hn::Set(Tag(), 1));
}
HWY_INLINE int opaque(int value) { return value; }
HWY_INLINE int first_column() { return 0; }
HWY_INLINE Values columns_from(int x) { return hn::Iota(Tag(), static_cast<float>(x)); }
HWY_INLINE float sum_across(Values a) { return hn::GetLane(hn::SumOfLanes(Tag(), a.lanes)); }

#include "filter/denoise/dct.inl"
#include "filter/denoise/follow.inl"
#include "filter/denoise/shrink.inl"

void match_row(const MatchCells& job, int y, int frame) {
  for (int x = 0; x < job.shifts.size.width; ++x) match_cell(job, x, y, frame);
}

void warp_row(const WarpTiles& job, int y, int frame) {
  for (int x = 0; x < job.tiles().width; ++x) warp_tile(job, x, y, frame);
}

// The job is a copy, which the sums cannot alias.
template <Shape Kind>
HWY_NOINLINE void shrink_cells(const ShrinkBlocks job, Tiling tiling, int layer, int cell) {
  for (int index = 0; index < tiling.blocks_in_cell(); ++index) {
    if (job.guide != nullptr) {
      shrink_block<Kind, true>(job, tiling, layer, index, cell);
    } else {
      shrink_block<Kind, false>(job, tiling, layer, index, cell);
    }
  }
}

/// A few cells get all tilings in turn, while they are in the cache.
void shrink_band(const ShrinkBlocks& job, std::span<const Tiling> tilings, int layer, int first,
                 int end) {
  constexpr std::array by_shape{shrink_cells<Shape::square>, shrink_cells<Shape::small>,
                                shrink_cells<Shape::wide>, shrink_cells<Shape::tall>};
  for (int cell = first; cell < end; cell += columns_at_once) {
    for (const Tiling tiling : tilings)
      by_shape[static_cast<int>(tiling.shape)](job, tiling, layer, cell);
  }
}

}  // namespace fourcorner::filter::denoise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fourcorner::filter::denoise {

HWY_EXPORT(match_row);
HWY_EXPORT(warp_row);
HWY_EXPORT(shrink_band);

static void run(const MatchCells& job) {
  const int rows = job.shifts.size.height;
  cpu::parallel_for(rows * job.count, cpu::threads_for(job.canvas.picture.area() * job.count),
                    [&](int i, int /*thread*/) {
                      HWY_DYNAMIC_DISPATCH(match_row)(job, i / job.count, i % job.count);
                    });
}

static void run(const WarpTiles& job) {
  cpu::parallel_for(job.tiles().height * job.count,
                    cpu::threads_for(job.canvas.picture.area() * job.count),
                    [&](int i, int /*thread*/) {
                      HWY_DYNAMIC_DISPATCH(warp_row)(job, i / job.count, i % job.count);
                    });
}

/// A band of cells adds to the next one too. So the even bands go first, and each sum is then added
/// up in the same order on any number of threads.
static void run(const ShrinkBlocks& job, std::span<const Tiling> tilings) {
  const auto cells = static_cast<int>(job.pixels.cells);
  const int length =
      2 * algo::round_up<int>(static_cast<int>(job.pixels.across) + 1, PixelSheet::lanes);
  for (int parity = 0; parity < 2; ++parity) {
    const int bands = (algo::ceil_div(cells, length) + 1 - parity) / 2;
    cpu::parallel_for(bands * job.layers, cpu::threads_for(job.pixels.area() * job.layers),
                      [&](int i, int /*thread*/) {
                        const int first = (i % bands * 2 + parity) * length;
                        HWY_DYNAMIC_DISPATCH(shrink_band)
                        (job, tilings, i / bands, first, std::min(first + length, cells));
                      });
  }
}

}  // namespace fourcorner::filter::denoise

namespace fourcorner::cpu {

template <class... Job>
void Executor::in_lanes(Job... job) {
  run(job...);
}
template void Executor::in_lanes(filter::denoise::MatchCells);
template void Executor::in_lanes(filter::denoise::WarpTiles);
template void Executor::in_lanes(filter::denoise::ShrinkBlocks,
                                 std::span<const filter::denoise::Tiling>);

}  // namespace fourcorner::cpu
#endif
