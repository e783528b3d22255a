#include "cuda/filter/executor.cuh"
#include "filter/factories.hpp"
#include "filter/frame_filter_impl.hpp"

namespace fourcorner {

void gpu::Executor::to_grey(const algo::Image& color, const algo::Image& grey) {
  filter::to_grey(*this, color, grey);
}

template class filter::FrameFilter<gpu::Executor>;
template const filter::Factory<gpu::Executor>& filter::factory_of(const Filter&);

}  // namespace fourcorner
