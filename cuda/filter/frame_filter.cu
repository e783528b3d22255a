#include "cuda/filter/executor.cuh"
#include "filter/frame_filter_impl.hpp"

namespace fourcorner {

void gpu::Executor::to_grey(const algo::Image& color, const algo::Image& grey) {
  filter::to_grey(*this, color, grey);
}

template class filter::FrameFilter<gpu::Executor>;

}  // namespace fourcorner
