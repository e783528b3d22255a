#include "cpu/filter/executor.hpp"
#include "filter/frame_filter_impl.hpp"

template class fourcorner::filter::FrameFilter<fourcorner::cpu::Executor>;
