#pragma once

#include <functional>

namespace fourcorner::app {

enum class Exit { done = 0, failed = 1, usage = 2, interrupted = 130 };

/// The whole of a `main`: sets the process up, calls `run`, and reports what that throws.
int run_program(Exit (*run)(int argc, char** argv), int argc, char** argv);

/// Reports what `step` throws.
bool succeeds(const std::function<void()>& step);

/// For a window. Neither a long filter nor a silent stream can be interrupted, and their threads
/// hold nothing that needs saving, so they are not waited for.
[[noreturn]] void exit_at_once(Exit exit);

}  // namespace fourcorner::app
