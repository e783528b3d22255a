#pragma once

// Decides which patches are print, and how each is to be smoothed. A screen has many dots on one
// lattice. Cloth and buildings have few, or theirs bends with the folds and the perspective.

#include "filter/descreen/patches.hpp"
#include "filter/network.hpp"

namespace fourcorner::filter::descreen {

/// The first ruling has notches. The others are low-passes.
inline constexpr int max_rulings = 5;

struct Rulings {
  int is_used[max_rulings];
  Ruling all[max_rulings];
  Ruling largest;  ///< It is that of the largest patch.
  Claim::Kind claim;
};

/// `part` is the share of the frame that the patch covers.
FOURCORNER_HD float confidence_in(const Patch& patch, int cells, float part) {
  // Print has about 250 dots or more, sharp peaks that hold most of its detail, and fills a photo.
  constexpr float usual_dots = 250;
  constexpr float usual_sharpness = 0.85F;
  constexpr float usual_share = 0.6F;
  if (patch.count == 0) return 0;
  const float dots =
      algo::square(cell_side * patch.frequency / patch.count) * static_cast<float>(cells);
  const float log_odds = std::log(dots / usual_dots) +
                         6 * (patch.sharpness / patch.count - usual_sharpness) +
                         3 * (patch.share - usual_share) + part * part;
  // The stems and lines of text can look a little like a screen, however many there are.
  return algo::lesser(confidence_of(2 * log_odds), algo::ramp(patch.share, 0.25F, 0.45F)) *
         (1 - patch.lettering / patch.count);
}

/// Inks at several angles beat against each other at half their frequency.
FOURCORNER_HD float cutoff_for(const Patch& patch) {
  const float colour = algo::ramp(patch.with_several_inks / patch.count, 0.1F, 0.4F);
  return algo::mix(0.62F, 0.44F, colour) * patch.frequency / patch.count;
}

/// A coarse screen of one ink lets much of the picture's detail through between its peaks. In a
/// scan of one bit, what lies there is the noise of its threshold.
FOURCORNER_HD bool suits_notches(const Patch& patch) {
  return patch.greys > 0 && patch.between > 0.08F * patch.count &&
         patch.frequency < 0.3F * patch.count && patch.with_several_inks < 0.1F * patch.count;
}

/// The largest patches choose the rulings, and the others take the nearest. A patch that is still
/// to get one has `max_rulings`.
FOURCORNER_HD void choose_rulings(const PatchList& list, const TileScreen* tiles, float sharpness,
                                  int* ruling_of, Rulings& rulings) {
  const auto distance = [&](int index, int ruling) {
    return std::abs(
        std::log(sharpness * cutoff_for(list.patches[index]) / rulings.all[ruling].cutoff));
  };
  const auto lattice_of = [&](int index) {
    return tiles[list.patches[index].best_tile].lattices[0];
  };
  int most_cells = 0;
  for (int ruling = 0; ruling < max_rulings; ++ruling) {
    const auto is_open = [&](int index) {
      return ruling_of[index] == max_rulings && (ruling > 0 || suits_notches(list.patches[index]));
    };
    int largest = -1;
    for (int i = 0; i < *list.count; ++i) {
      if (is_open(i) && (largest < 0 || list.outline(i).cells > list.outline(largest).cells))
        largest = i;
    }
    if (largest < 0) continue;
    const Lattice lattice = lattice_of(largest);
    rulings.is_used[ruling] = 1;
    rulings.all[ruling] = {sharpness * cutoff_for(list.patches[largest]),
                           ruling == 0 ? 0.3F * lattice.frequency() / sharpness : 0, lattice};
    if (list.outline(largest).cells > most_cells) rulings.largest = rulings.all[ruling];
    most_cells = algo::greater(most_cells, list.outline(largest).cells);
    for (int i = 0; i < *list.count; ++i) {
      if (is_open(i) && distance(i, ruling) < 0.08F &&
          (ruling > 0 || lies_along(lattice_of(i), lattice)))
        ruling_of[i] = ruling;
    }
  }
  for (int i = 0; i < *list.count; ++i) {
    if (ruling_of[i] != max_rulings) continue;
    ruling_of[i] = 1;
    for (int ruling = 2; ruling < max_rulings; ++ruling) {
      if (distance(i, ruling) < distance(i, ruling_of[i])) ruling_of[i] = ruling;
    }
  }
  const bool is_most = 4.0 * most_cells > 3.0 * static_cast<double>(list.outlines.size.area());
  rulings.claim = is_most ? Claim::frequencies : Claim::places;
}

/// Reports the patches, and gives each cell its ruling in place of its label.
template <class Executor>
void decide(Executor& executor, Cells cells, Extent image, PatchList list, Descreen filter,
            int* ruling_of, Rulings* rulings, OperatorContext context) {
  const Thresholds thresholds = Thresholds::at(filter.sensitivity);
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    for (int i = 0; i < *list.count; ++i) {
      const Outline& outline = list.outline(i);
      const float part =
          static_cast<float>(outline.cells) / static_cast<float>(cells.labels.size.area());
      const Patch& patch = list.patches[i];
      const bool is_stated =
          std::abs(filter.period * patch.frequency - patch.count) < 0.1 * patch.count;
      const Verdict verdict =
          thresholds.judge(filter.period > 0 ? static_cast<float>(is_stated)
                                             : confidence_in(patch, outline.cells, part));
      ruling_of[i] = verdict.is_applied != 0 ? max_rulings : -1;
      const TileScreen& screen = cells.tiles[list.patches[i].best_tile];
      for (int ink = 0; ink < screen.inks && verdict.confidence >= thresholds.reported; ++ink) {
        context.report(verdict, screen.lattices[ink].fx, screen.lattices[ink].fy,
                       -outline.sides[0] * cell_side, -outline.sides[1] * cell_side,
                       algo::lesser(outline.sides[2] * cell_side, image.width),
                       algo::lesser(outline.sides[3] * cell_side, image.height));
      }
    }
    choose_rulings(list, cells.tiles, static_cast<float>(filter.sharpness), ruling_of, *rulings);
  });
  executor.for_each(cells.labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    int& label = cells.labels(column, row);
    const int index = label < 0 ? -1 : list.outlines.data[label].index;
    label = index < 0 ? -1 : ruling_of[index];
  });
}

}  // namespace fourcorner::filter::descreen
