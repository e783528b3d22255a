#include "cpu/filter/executor.hpp"
#include "cpu/motion/team.hpp"
#include "cpu/runtime/clones.hpp"
#include "motion/frame_motion_impl.hpp"

namespace fourcorner {
namespace {

template <class Action>
FOURCORNER_WIDE_VECTORS void on_patch(const Action& action, int index) {
  action(index, cpu::Team{});
}

}  // namespace

template <class Action>
void cpu::Executor::for_each_patch(int count, Action action) {
  // Patches differ in their work, and those in use lie together.
#pragma omp parallel for schedule(dynamic, 32) \
    num_threads(std::min(count / 32 + 1, omp_get_max_threads()))
  for (int index = 0; index < count; ++index) on_patch(action, index);
}

template class motion::FrameMotion<cpu::Executor>;

}  // namespace fourcorner
