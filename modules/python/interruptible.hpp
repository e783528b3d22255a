#pragma once

#include <functional>

namespace fourcorner::python {

/// Lets other Python threads run meanwhile.
void run_without_gil(const std::function<void()>& work);

/// Runs `work` in a StopScope on another thread, while this one lets go of the GIL and listens for
/// Ctrl-C. If that or `on_tick` raises, the work is stopped and waited for first.
void run_interruptibly(const std::function<void()>& work,
                       const std::function<void()>& on_tick = {});

}  // namespace fourcorner::python
