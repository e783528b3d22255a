#pragma once

namespace fourcorner::app {

enum class Exit { done = 0, failed = 1, usage = 2, interrupted = 130 };

/// The whole of a `main`: sets the process up, calls `run`, and reports what that throws.
int run_program(Exit (*run)(int argc, char** argv), int argc, char** argv);

}  // namespace fourcorner::app
