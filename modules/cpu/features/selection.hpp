#pragma once

// Thins out corners. Everything here keeps their order, and the first of equals.

#include <algorithm>
#include <functional>
#include <vector>

#include "algo/fast.hpp"

namespace fourcorner::cpu {

enum class Ties { first, all };

template <class Item, class Strength>
void keep_strongest(std::vector<Item>& items, std::size_t count, Ties ties, Strength strength) {
  if (items.size() <= count) return;
  if (count == 0) return items.clear();
  std::vector<decltype(strength(items.front()))> strengths(items.size());
  std::transform(items.begin(), items.end(), strengths.begin(), strength);
  const auto last = strengths.begin() + static_cast<std::ptrdiff_t>(count) - 1;
  std::nth_element(strengths.begin(), last, strengths.end(), std::greater());
  auto ties_left =
      ties == Ties::all ? std::ssize(items) : std::count(strengths.begin(), last + 1, *last);
  std::size_t kept = 0;
  for (const Item& item : items) {
    if (strength(item) > *last || (strength(item) == *last && ties_left-- > 0))
      items[kept++] = item;
  }
  items.resize(kept);
}

inline int score_of(const algo::Corner& corner) { return corner.score(); }

/// The best corners of one cell of the grid.
class CellRanking {
 public:
  void offer(std::uint32_t index, int score, const FeatureOptions& features) {
    ++all_;
    strong_ += score >= features.threshold ? 1 : 0;
    const std::uint64_t key = static_cast<std::uint64_t>(score) << 32 | ~index;
    if (std::ssize(heap_) == features.grid.per_cell) {
      if (key < heap_.front()) return;
      std::ranges::pop_heap(heap_, std::greater());
      heap_.pop_back();
    }
    heap_.push_back(key);
    std::ranges::push_heap(heap_, std::greater());
  }

  /// Lists the winners and starts over. Returns how many competed and lost. Beside a corner at the
  /// threshold, the weaker ones do not compete.
  std::size_t close(int threshold, std::vector<std::uint32_t>& winners) {
    std::size_t lost = strong_ > 0 ? strong_ : all_;
    for (const std::uint64_t key : heap_) {
      if (strong_ > 0 && static_cast<int>(key >> 32) < threshold) continue;
      winners.push_back(~static_cast<std::uint32_t>(key));
      --lost;
    }
    heap_.clear();
    all_ = strong_ = 0;
    return lost;
  }

 private:
  std::vector<std::uint64_t> heap_;  ///< The weakest is on top.
  std::size_t all_ = 0;
  std::size_t strong_ = 0;
};

/// Applies `features.grid` to corners in row-major order, and returns how many lost their place to
/// better ones.
inline std::size_t thin_by_grid(std::vector<algo::Corner>& corners, algo::Extent image,
                                const FeatureOptions& features) {
  const int side = features.grid.cell;
  if (side == 0) return 0;
  std::vector<CellRanking> row(algo::ceil_div(image.width, side));
  std::vector<std::uint32_t> winners;
  std::size_t dropped = 0;
  std::size_t kept = 0;
  for (std::uint32_t next = 0; next < corners.size();) {
    const int bottom = (corners[next].y() / side + 1) * side;
    for (; next < corners.size() && corners[next].y() < bottom; ++next)
      row[corners[next].x / side].offer(next, corners[next].score(), features);
    winners.clear();
    for (CellRanking& cell : row) dropped += cell.close(features.threshold, winners);
    std::ranges::sort(winners);
    for (const std::uint32_t index : winners) corners[kept++] = corners[index];
  }
  corners.resize(kept);
  return dropped;
}

}  // namespace fourcorner::cpu
