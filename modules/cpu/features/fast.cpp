// FAST with a pixel in each 8-bit lane. A band of rows is scored one row at a time into a ring of
// three score rows, and the middle one is searched for survivors.

#include "cpu/features/fast.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "cpu/runtime/parallel.hpp"

// Vectors without a fixed size cannot go in an array.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/features/fast.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fourcorner::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint8_t, 64>;
using Pixels = hn::Vec<Tag>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));

#include "algo/fast_score.inl"

struct Ascending {
  static HWY_INLINE Pixels low(Pixels a, Pixels b) { return hn::Min(a, b); }
  static HWY_INLINE Pixels high(Pixels a, Pixels b) { return hn::Max(a, b); }
  static HWY_INLINE Pixels low(Pixels a, Pixels b, Pixels c) { return low(low(a, b), c); }
  static HWY_INLINE Pixels high(Pixels a, Pixels b, Pixels c) { return high(high(a, b), c); }
};

struct Descending {
  static HWY_INLINE Pixels low(Pixels a, Pixels b) { return hn::Max(a, b); }
  static HWY_INLINE Pixels high(Pixels a, Pixels b) { return hn::Min(a, b); }
  static HWY_INLINE Pixels low(Pixels a, Pixels b, Pixels c) { return low(low(a, b), c); }
  static HWY_INLINE Pixels high(Pixels a, Pixels b, Pixels c) { return high(high(a, b), c); }
};

HWY_INLINE Pixels load(const std::uint8_t* pixels) { return hn::LoadU(Tag(), pixels); }

HWY_INLINE bool any_above(Pixels a, Pixels b) {
  return !hn::AllTrue(Tag(), hn::Eq(hn::SaturatedSub(a, b), hn::Zero(Tag())));
}

/// Returns the contrasts of `lanes` pixels in a row: the response plus 1, or 0 for no corner.
template <int Arc>
HWY_INLINE Pixels score_pixels(const std::uint8_t* pixels, std::ptrdiff_t stride,
                               Pixels threshold) {
  const Pixels centre = load(pixels);
  Pixels ring[algo::ring_size];
  FOURCORNER_UNROLL
  for (int k = 0; k < algo::ring_size; k += 4)
    ring[k] = load(pixels + algo::ring_offset(k, stride));

  // Any arc holds one of the top and bottom pixels, and one of the left and right ones.
  const bool maybe_bright =
      any_above(hn::Min(hn::Max(ring[0], ring[8]), hn::Max(ring[4], ring[12])),
                hn::SaturatedAdd(centre, threshold));
  const bool maybe_dark = any_above(hn::SaturatedSub(centre, threshold),
                                    hn::Max(hn::Min(ring[0], ring[8]), hn::Min(ring[4], ring[12])));
  Pixels contrast = hn::Zero(Tag());
  if (!maybe_bright && !maybe_dark) return contrast;

  FOURCORNER_UNROLL
  for (int k = 0; k < algo::ring_size; ++k) ring[k] = load(pixels + algo::ring_offset(k, stride));
  contrast = hn::Max(hn::SaturatedSub(best_arc<Arc, Ascending>(ring), centre),
                     hn::SaturatedSub(centre, best_arc<Arc, Descending>(ring)));
  return hn::IfThenElseZero(hn::Gt(contrast, threshold), contrast);
}

template <int Arc>
void score_row(algo::Plane<std::uint8_t> grey, int y, int threshold, std::uint8_t* scores) {
  const int width = grey.size.width;
  if (y < algo::ring_radius || y >= grey.size.height - algo::ring_radius) {
    std::memset(scores, 0, width);
    return;
  }
  const Pixels limit = hn::Set(Tag(), static_cast<std::uint8_t>(threshold));
  const int end = width - algo::ring_radius;
  // The last vector overlaps the one before it, rather than read past the row.
  const int last = std::max(end - lanes, algo::ring_radius);
  for (int next = algo::ring_radius; next < end; next += lanes) {
    const int x = std::min(next, last);
    hn::StoreU(score_pixels<Arc>(grey.row(y) + x, grey.row_stride, limit), Tag(), scores + x);
  }
  std::memset(scores + end, 0, lanes);
}

void list_row(const std::uint8_t* above, const std::uint8_t* scores, const std::uint8_t* below,
              int y, algo::Extent size, const algo::FastRule& rule,
              std::vector<algo::Corner>& corners) {
  for (int x = algo::ring_radius; x < size.width - algo::ring_radius; x += lanes) {
    const Pixels score = load(scores + x);
    Pixels rival = hn::Zero(Tag());
    if (hn::AllTrue(Tag(), hn::Eq(score, rival))) continue;
    if (rule.nonmax) {
      const Pixels earlier =
          hn::Max(Ascending::high(load(above + x - 1), load(above + x), load(above + x + 1)),
                  load(scores + x - 1));
      const Pixels later =
          hn::Max(Ascending::high(load(below + x - 1), load(below + x), load(below + x + 1)),
                  load(scores + x + 1));
      rival = hn::Max(earlier, hn::SaturatedSub(later, hn::Set(Tag(), rule.keep_ties ? 1 : 0)));
    }
    std::uint64_t survivors = 0;
    hn::StoreMaskBits(Tag(), hn::Gt(score, rival), reinterpret_cast<std::uint8_t*>(&survivors));
    for (; survivors != 0; survivors &= survivors - 1) {
      const int column = x + std::countr_zero(survivors);
      if (rule.admits(column, y, size))
        corners.push_back(algo::Corner::at(column, y, scores[column] - 1));
    }
  }
}

}  // namespace

void detect_band(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                 FastDetector::Band& band) {
  const int stride = grey.size.width + 2 * lanes;
  band.scores.assign(3 * stride, 0);
  band.corners.clear();
  const auto scores = [&](int y) { return band.scores.data() + (y % 3) * stride; };
  const auto score =
      std::array{score_row<9>, score_row<10>, score_row<11>, score_row<12>}[rule.arc - 9];
  score(grey, band.top - 1, rule.threshold, scores(band.top - 1));
  score(grey, band.top, rule.threshold, scores(band.top));
  for (int y = band.top; y < band.bottom; ++y) {
    score(grey, y + 1, rule.threshold, scores(y + 1));
    list_row(scores(y - 1), scores(y), scores(y + 1), y, grey.size, rule, band.corners);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace fourcorner::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fourcorner::cpu {

HWY_EXPORT(detect_band);
HWY_EXPORT(target_name);

const char* vector_instructions() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

void FastDetector::detect(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                          std::vector<algo::Corner>& corners) {
  corners.clear();
  const int rows = grey.size.height - 2 * algo::ring_radius;
  if (rows <= 0 || grey.size.width <= 2 * algo::ring_radius) return;

  constexpr int one_vector = 64 + 2 * algo::ring_radius;
  if (grey.size.width < one_vector) {
    widened_.resize(std::size_t{one_vector} * grey.size.height);
    const algo::Plane<std::uint8_t> wide{widened_.data(), grey.size, one_vector};
    for (int y = 0; y < grey.size.height; ++y)
      std::copy_n(grey.row(y), grey.size.width, wide.row(y));
    grey = wide;
  }

  // Corners bunch, so there are more bands than threads.
  const int threads = threads_for(grey.size.area() / 4);
  const int count = threads == 1 ? 1 : std::min(4 * threads, algo::ceil_div(rows, 16));
  if (std::ssize(bands_) < count) bands_.resize(count);
  parallel_for(count, threads, [&](int index, int /*thread*/) {
    Band& band = bands_[index];
    band.top = algo::ring_radius + static_cast<int>(std::int64_t{rows} * index / count);
    band.bottom = algo::ring_radius + static_cast<int>(std::int64_t{rows} * (index + 1) / count);
    band.out_of_memory = false;
    try {
      HWY_DYNAMIC_DISPATCH(detect_band)(grey, rule, band);
    } catch (const std::bad_alloc&) {
      band.out_of_memory = true;
    }
  });
  for (int index = 0; index < count; ++index) {
    if (bands_[index].out_of_memory) throw std::bad_alloc();
    corners.insert(corners.end(), bands_[index].corners.begin(), bands_[index].corners.end());
  }
}

}  // namespace fourcorner::cpu
#endif
