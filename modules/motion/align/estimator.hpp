#pragma once

#include "core/lru_cache.hpp"
#include "motion/align/coarse.hpp"
#include "motion/align/refine.hpp"

namespace fourcorner::motion {

/// How a frame lies to the reference.
struct Estimate {
  Affine transform;
  Agreement thumbnail;
  float variance;  ///< This is the shift's variance, in pixels squared.
  Affine free;     ///< It may also shear and stretch, if that was asked for.
  bool is_expected;

  /// Of the few places near the last one, none agrees much by chance.
  FOURCORNER_HD bool holds() const {
    return thumbnail.holds() || (is_expected && thumbnail.is_likely());
  }
};

/// The guesses under way, and the best so far.
struct Attempts {
  static constexpr int most = 8;
  Affine transforms[most];
  Fit fits[most];
  FitSums sums[most];
  Estimate best;
};

/// What is known of a frame beforehand.
struct Hints {
  const Affine* expected = nullptr;  ///< It probably lies near one of these two.
  bool wants_free = false;
};

/// Whether no corner of the picture lies further than an eighth of its size from where it was.
FOURCORNER_HD bool is_near(const Affine& transform, const Affine& expected, Extent size) {
  const Affine change = transform.plus(expected, -1);
  bool holds = true;
  for (int corner = 0; corner < 4; ++corner) {
    const Point<double> move =
        change({corner % 2 * 1.0 * size.width, corner < 2 ? 0.0 : size.height});
    holds = holds && move.dot(move) < algo::square((size.width + size.height) / 16.0);
  }
  return holds;
}

/// The two `expected` transforms, if there are any, follow the search's `count` guesses.
template <class Executor>
void start_fits(Executor& executor, Attempts* attempts, int count, const Affine* expected) {
  executor.for_each({Attempts::most, 1}, [=] FOURCORNER_DEVICE(int i, int /*y*/) {
    attempts->fits[i] = {{}, 1};
    if (expected != nullptr && i < 2) attempts->transforms[count + i] = expected[i];
  });
}

/// Goes on with one of `count` guesses: that which most of the picture approves. From a finer level
/// it takes only what is no less sure, since in a dim frame that level may hold only noise.
template <class Executor>
void keep_best(Executor& executor, Attempts* attempts, int count, int level, const Affine* expected,
               Extent size) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int, int) {
    const auto is_expected = [&](int i) {
      return expected != nullptr && is_near(attempts->transforms[i], *expected, size);
    };
    // A jump needs much more approval than staying does.
    const auto merit = [&](int i) {
      const float approval = attempts->sums[i].agreement.approval;
      return is_expected(i) ? 1.5F * approval + 1 : approval;
    };
    int winner = 0;
    float most = 0;
    for (int i = 0; count > 1 && i < count; ++i) {
      const float own = merit(i);
      if (i == 0 || own > most) winner = i;
      if (winner == i) most = own;
    }
    const FitSums& sums = attempts->sums[winner];
    const float variance =
        sums.information() > 0
            ? sums.scatter * algo::square(static_cast<float>(1 << level) / sums.information())
            : INFINITY;
    Estimate& best = attempts->best;
    if (count > 1)
      best = {attempts->transforms[winner], sums.agreement, variance, {}, is_expected(winner)};
    if (variance < 2 * best.variance) {
      best.transform = attempts->transforms[winner];
      best.variance = variance;
    }
    attempts->transforms[0] = best.transform;
    attempts->fits[0] = attempts->fits[winner];
  });
}

template <class Executor>
void keep_free(Executor& executor, Attempts* attempts) {
  executor.for_each(
      {1, 1}, [=] FOURCORNER_DEVICE(int, int) { attempts->best.free = attempts->transforms[0]; });
}

/// Refines several guesses on the thumbnail, and the best of them on each finer level.
template <class Executor>
class Estimator {
 public:
  /// Returns as many levels as it takes to get down to a thumbnail.
  static int count_levels(Extent size) {
    int count = 1;
    for (; count < Pyramid::max_levels; ++count) {
      const Extent last = Pyramid::size_at(size, count - 1);
      if (last.area() <= 43000 || algo::lesser(last.width, last.height) < 4 * patch_side) break;
    }
    return count;
  }

  explicit Estimator(Executor& executor) : executor_(executor) {}

  const Estimate* estimate(AlignModel model, const Pyramid& reference, const Pyramid& frame,
                           Hints hints) {
    static_assert(CoarseSearch<Executor>::max_guesses + 2 <= Attempts::most);
    const int top = reference.count - 1;
    const Extent thumbnail = reference.levels[top].size;
    const auto search = searches_.get(thumbnail, thumbnail.area(), [&] {
      return std::make_shared<CoarseSearch<Executor>>(executor_, thumbnail);
    });
    Attempts* const attempts = attempts_.data();
    int count = search->guess(model, reference, frame, attempts->transforms);
    start_fits(executor_, attempts, count, hints.expected);
    if (hints.expected != nullptr) count += 2;
    for (int level = top; level >= 0; --level, count = 1) {
      // At first every block has about the same say, or a sharp caption would hold the guess.
      const int passes = level < top ? 1 : model == AlignModel::affine ? 10 : 3;
      for (int pass = 0; pass < passes; ++pass)
        refine(model, reference, frame, level, count, pass + 1 < passes ? 0.5F : 0.005F);
      keep_best(executor_, attempts, count, level, hints.expected, reference.levels[0].size);
    }
    if (hints.wants_free) {
      for (const float least_error : {0.5F, 0.05F})
        refine(AlignModel::affine, reference, frame, top, 1, least_error);
      keep_free(executor_, attempts);
    }
    return &attempts->best;
  }

 private:
  void refine(AlignModel model, const Pyramid& reference, const Pyramid& frame, int level,
              int count, float least_error) {
    const Level own = reference.levels[level];
    const BlockPlaces places(reference.levels[0].size, level);
    laid_.reserve(count * Level::length(own.size));
    blocks_.reserve(count * places.grid.area());
    const Level laid(laid_.data(), own.size);
    Attempts* const attempts = attempts_.data();
    lay_over(executor_, frame, level, attempts->transforms, count, laid);
    measure_blocks(executor_, own, laid, count, blocks_.data());
    for (int left = 2; left >= 0; --left) {
      fit_blocks(executor_, model, places, blocks_.data(), least_error, count, attempts->fits,
                 attempts->sums, left == 0 ? attempts->transforms : nullptr);
    }
  }

  Executor& executor_;
  LruCache<Extent, CoarseSearch<Executor>> searches_{4, std::size_t{1} << 22};
  Buffer<Executor, float> laid_;
  Buffer<Executor, Block> blocks_;
  Buffer<Executor, Attempts> attempts_{1};
};

}  // namespace fourcorner::motion
