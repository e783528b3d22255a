// Gives the training script the numbers that `deperiodic` measures.

#include "cpu/filter/executor.hpp"
#include "filter/deperiodic/operator.hpp"

using namespace fourcorner;
using namespace fourcorner::filter;
using namespace fourcorner::filter::deperiodic;

/// Writes a row for each wave, with its frequencies and then the
/// evidence. Returns how many there are.
extern "C" __attribute__((visibility("default"))) int measure_tones(float* pixels, int width,
                                                                    int height, float* rows) {
  cpu::Executor executor;
  const Extent size{width, height};
  // At this sensitivity nothing is applied, which saves the time.
  const Deperiodic settings{0};
  const Filter filter = settings;
  DeperiodicOperator work(executor, settings, {{&filter, 1}, size, {}, {}});
  const GridBuffer<cpu::Executor, float> result(size);
  work.run(Channel::of(Grid<float>{pixels, size}), result.channel(), {});
  for (int index = 0; index < work.tones()->count; ++index) {
    const Wave& wave = work.tones()->waves[index];
    *rows++ = static_cast<float>(wave.fx);
    *rows++ = static_cast<float>(wave.fy);
    rows = std::ranges::copy(Evidence(work.evidence(), index).values, rows).out;
  }
  return work.tones()->count;
}
