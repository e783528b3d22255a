#include "cpu/filter/executor.hpp"
#include "filter/factories.hpp"
#include "filter/frame_filter_impl.hpp"

namespace fourcorner::filter {

template class FrameFilter<cpu::Executor>;
template const Factory<cpu::Executor>& factory_of(const Filter&);

}  // namespace fourcorner::filter
