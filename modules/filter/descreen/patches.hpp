#pragma once

// Step 3: the covered cells form patches, each of one screen. Patches of about the same ruling
// share a low-pass.

#include "filter/descreen/cover.hpp"

namespace fourcorner::filter::descreen {

inline constexpr int max_patches = 256;
inline constexpr int max_rulings = 4;

struct Cells {
  Grid<float> cover;
  Grid<int> sources;  ///< Each cell's tile.
  Grid<int> labels;   ///< The first cell of its patch, or -1.
  const TileScreen* tiles;

  FOURCORNER_HD const TileScreen& screen(int column, int row) const {
    return tiles[sources(column, row)];
  }
};

/// Sums over a patch's cells.
struct Patch {
  int cells = 0;
  int left = INT32_MAX, top = INT32_MAX, right = 0, bottom = 0;
  int with_several_inks = 0;
  float frequency = 0;
  float share = 0;       ///< The highest.
  float best_score = 0;  ///< The tile that shows the most inks most clearly speaks for the patch.
  int best_tile = 0;

  FOURCORNER_HD Patch operator+(const Patch& b) const {
    const bool is_better =
        b.best_score > best_score || (b.best_score == best_score && b.best_tile < best_tile);
    return {cells + b.cells,
            algo::lesser(left, b.left),
            algo::lesser(top, b.top),
            algo::greater(right, b.right),
            algo::greater(bottom, b.bottom),
            with_several_inks + b.with_several_inks,
            frequency + b.frequency,
            algo::greater(share, b.share),
            is_better ? b.best_score : best_score,
            is_better ? b.best_tile : best_tile};
  }
  /// Inks at several angles beat against each other at half their frequency.
  FOURCORNER_HD float cutoff() const {
    const float colour =
        algo::ramp(static_cast<float>(with_several_inks) / static_cast<float>(cells), 0.1F, 0.4F);
    return algo::mix(0.62F, 0.44F, colour) * frequency / static_cast<float>(cells);
  }
};

struct PatchList {
  int count;
  int firsts[max_patches];  ///< Their labels, which rise.
  Patch patches[max_patches];
  int ruling_of[max_patches];  ///< -1 for a speck, which is left alone.
  float cutoffs[max_rulings];
  int has_ruling[max_rulings];
};

FOURCORNER_HD bool share_a_lattice(const TileScreen& a, const TileScreen& b) {
  const float frequency = a.lattices[0].frequency();
  if (std::abs(frequency - b.lattices[0].frequency()) > 0.15F * frequency) return false;
  // Which inks show changes with the colour.
  if (a.inks > 1 || b.inks > 1) return true;
  const Lattice p = a.lattices[0];
  const Lattice q = b.lattices[0];
  return algo::lesser(std::abs(p.fx * q.fy - p.fy * q.fx), std::abs(p.fx * q.fx + p.fy * q.fy)) <
         0.1F * frequency * frequency;
}

/// Passes the least label on through the joined cells of each row or column, there and back.
template <class Executor>
void sweep_labels(Executor& executor, Cells cells, bool down) {
  const Extent size = cells.labels.size;
  const int length = down ? size.height : size.width;
  const std::ptrdiff_t stride = down ? size.width : 1;
  executor.for_each({down ? size.width : size.height, 1}, [=] FOURCORNER_DEVICE(int line,
                                                                                int /*y*/) {
    const std::ptrdiff_t first = down ? line : std::ptrdiff_t{line} * size.width;
    for (int pass = 0; pass < 2; ++pass) {
      int label = -1;
      int source = -1;
      for (int i = 0; i < length; ++i) {
        const std::ptrdiff_t at = first + stride * (pass == 0 ? i : length - 1 - i);
        const int own = cells.labels.data[at];
        const int own_source = cells.sources.data[at];
        const bool joins =
            own >= 0 && label >= 0 && label < own &&
            (source == own_source || share_a_lattice(cells.tiles[source], cells.tiles[own_source]));
        if (joins) cells.labels.data[at] = label;
        if (!joins) label = own;
        source = own_source;
      }
    }
  });
}

/// Follows each label to one that is its own cell's.
template <class Executor>
void follow_labels(Executor& executor, Grid<int> labels, Grid<int> followed) {
  executor.for_each(labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    int label = labels(column, row);
    while (label >= 0 && labels.data[label] != label) label = labels.data[label];
    followed(column, row) = label;
  });
}

template <class Executor>
void start_labels(Executor& executor, Cells cells) {
  executor.for_each(cells.labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    const bool is_covered = cells.cover(column, row) > 0 && cells.sources(column, row) >= 0;
    cells.labels(column, row) = is_covered ? row * cells.labels.size.width + column : -1;
  });
}

/// Listing by counts rather than atomics keeps the order the same on every run.
template <class Executor>
void list_patches(Executor& executor, Cells cells, int* row_counts, PatchList* list) {
  const Extent size = cells.labels.size;
  executor.reduce_each(
      nullptr, size.height, {size.width, 1},
      [=] FOURCORNER_DEVICE(int row, int column, int /*y*/) {
        return cells.labels(column, row) == row * size.width + column ? 1 : 0;
      },
      row_counts);
  executor.for_each({1, size.height}, [=] FOURCORNER_DEVICE(int /*x*/, int row) {
    if (row_counts[row] == 0 && row + 1 < size.height) return;
    int place = 0;
    for (int above = 0; above < row; ++above) place += row_counts[above];
    const int end = algo::lesser(place + row_counts[row], max_patches);
    for (int cell = row * size.width; place < end; ++cell) {
      if (cells.labels.data[cell] == cell) list->firsts[place++] = cell;
    }
    if (row + 1 == size.height) list->count = end;
  });
  executor.reduce_each(
      &list->count, max_patches, size,
      [=] FOURCORNER_DEVICE(int index, int column, int row) {
        if (cells.labels(column, row) != list->firsts[index]) return Patch{};
        const TileScreen& screen = cells.screen(column, row);
        return Patch{1,
                     column,
                     row,
                     column + 1,
                     row + 1,
                     screen.inks > 1 ? 1 : 0,
                     screen.lattices[0].frequency(),
                     screen.share,
                     static_cast<float>(screen.inks) + screen.amplitude,
                     cells.sources(column, row)};
      },
      list->patches);
}

/// The largest patches choose the rulings, and the others take the nearest.
FOURCORNER_HD void choose_rulings(PatchList& list) {
  constexpr int open = -2;
  for (int i = 0; i < list.count; ++i) {
    const Patch& patch = list.patches[i];
    const float dots = algo::square(cell_side * patch.frequency) / static_cast<float>(patch.cells);
    // The stems and lines of text can look a little like a screen, but never as much as this.
    list.ruling_of[i] = patch.cells >= 36 && dots >= 64 && patch.share > 0.35F ? open : -1;
  }
  int rulings = 0;
  for (int& has : list.has_ruling) has = 0;
  while (true) {
    int largest = -1;
    for (int i = 0; i < list.count; ++i) {
      if (list.ruling_of[i] == open &&
          (largest < 0 || list.patches[i].cells > list.patches[largest].cells))
        largest = i;
    }
    if (largest < 0) return;
    const float cutoff = list.patches[largest].cutoff();
    int nearest = 0;
    const auto distance = [&](int ruling) {
      return std::abs(std::log(cutoff / list.cutoffs[ruling]));
    };
    for (int ruling = 1; ruling < rulings; ++ruling) {
      if (distance(ruling) < distance(nearest)) nearest = ruling;
    }
    if (rulings == 0 || (rulings < max_rulings && distance(nearest) > 0.08F)) {
      nearest = rulings++;
      list.cutoffs[nearest] = cutoff;
      list.has_ruling[nearest] = 1;
    }
    list.ruling_of[largest] = nearest;
  }
}

/// Gives each cell its ruling in place of its label, and reports the patches.
template <class Executor>
void assign_rulings(Executor& executor, Cells cells, Extent image, PatchList* list,
                    OperatorContext context) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    choose_rulings(*list);
    for (int i = 0; i < list->count; ++i) {
      const Patch& patch = list->patches[i];
      const TileScreen& screen = cells.tiles[patch.best_tile];
      for (int ink = 0; ink < screen.inks && list->ruling_of[i] >= 0; ++ink) {
        context.report(screen.lattices[ink].fx, screen.lattices[ink].fy, patch.left * cell_side,
                       patch.top * cell_side, algo::lesser(patch.right * cell_side, image.width),
                       algo::lesser(patch.bottom * cell_side, image.height));
      }
    }
  });
  executor.for_each(cells.labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    int& label = cells.labels(column, row);
    if (label < 0) return;
    int index = 0;
    while (index < list->count && list->firsts[index] != label) ++index;
    label = index < list->count ? list->ruling_of[index] : 0;
  });
}

}  // namespace fourcorner::filter::descreen
