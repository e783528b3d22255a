#pragma once

namespace fourcorner::app {

/// Makes the first Ctrl-C, SIGTERM or SIGHUP set `interrupted`, and the second end the process at
/// once.
void catch_interrupts();
bool interrupted();

}  // namespace fourcorner::app
