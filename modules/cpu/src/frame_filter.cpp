#include "executor.hpp"
#include "fourcorner/filter/frame_filter_impl.hpp"

template class fourcorner::filter::FrameFilter<fourcorner::cpu::Executor>;
