#pragma once

namespace fourcorner::app {

/// The first Ctrl-C, SIGTERM or SIGHUP then sets `interrupted`, and the second ends the process.
void catch_interrupts();
bool interrupted();

}  // namespace fourcorner::app
