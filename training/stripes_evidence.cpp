// Gives the training script the numbers that `destripe` measures.

#include "cpu/filter/executor.hpp"
#include "filter/destripe/measure.hpp"
#include "filter/destripe/picture.hpp"

using namespace fourcorner;
using namespace fourcorner::filter;
using namespace fourcorner::filter::destripe;

/// Writes a row for the direction near vertical and one for that near horizontal. Each has the
/// slope, and then the evidence. Returns the length of a row.
extern "C" __attribute__((visibility("default"))) int measure_stripes(float* pixels, int width,
                                                                      int height, float* rows) {
  cpu::Executor executor;
  const Extent size{width, height};
  const Channel in = Channel::of(Grid<float>{pixels, size});
  RobustRange<cpu::Executor> range;
  range.measure(executor, in, {});
  const GridBuffer<cpu::Executor, float> images[]{
      GridBuffer<cpu::Executor, float>(size), GridBuffer<cpu::Executor, float>({height, width})};
  load_image(executor, in.as<float>(), {}, range.scale(), images[0].grid());
  transpose(executor, images[0].grid(), images[1].grid());
  Direction directions[2];
  DirectionFinder(executor, size).find(executor, images[0].grid(), NAN, directions);
  Measure<cpu::Executor> measure(size);
  std::vector<float> scratch(Measure<cpu::Executor>::scratch_for(size));
  for (int side = 0; side < 2; ++side) {
    const Direction& direction = directions[side];
    const Evidence evidence =
        evidence_of(measure.along(executor, images[side].grid(), scratch.data(), &direction.slant,
                                  range.scale()),
                    direction);
    *rows++ = direction.slant.slope;
    rows = std::ranges::copy(evidence.values, rows).out;
  }
  return 1 + Evidence::count;
}
