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

/// Applies `features.grid`, and returns how many corners lost their place to better ones.
inline std::size_t thin_by_grid(std::vector<algo::Corner>& corners, algo::Extent image,
                                const FeatureOptions& features) {
  const GridOptions& grid = features.grid;
  if (grid.cell == 0) return 0;
  // Sorted, these keys list each cell's corners from the best down.
  std::vector<std::uint64_t> keys(corners.size());
  const std::uint64_t columns = algo::ceil_div(image.width, grid.cell);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::uint64_t cell = corners[i].y() / grid.cell * columns + corners[i].x / grid.cell;
    keys[i] = (cell << 8 | (255 - corners[i].score())) << 28 | i;
  }
  std::sort(keys.begin(), keys.end());

  std::vector<bool> keeps(corners.size());
  std::size_t dropped = 0;
  std::size_t cell_start = 0;
  const auto index = [&](std::size_t rank) { return keys[rank] & 0xfffffffU; };
  const auto is_strong = [&](std::size_t rank) {
    return corners[index(rank)].score() >= features.threshold;
  };
  for (std::size_t rank = 0; rank < keys.size(); ++rank) {
    if (keys[rank] >> 36 != keys[cell_start] >> 36) cell_start = rank;
    if (is_strong(cell_start) && !is_strong(rank)) continue;
    keeps[index(rank)] = rank - cell_start < static_cast<std::size_t>(grid.per_cell);
    dropped += keeps[index(rank)] ? 0 : 1;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (keeps[i]) corners[kept++] = corners[i];
  }
  corners.resize(kept);
  return dropped;
}

}  // namespace fourcorner::cpu
