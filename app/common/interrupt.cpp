#include "common/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "common/program.hpp"

namespace fourcorner::app {
namespace {

std::atomic<long long> first_signal_ms = 0;

void on_signal(int /*signal*/) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000 + 1;
  long long first_ms = 0;
  if (first_signal_ms.compare_exchange_strong(first_ms, now_ms)) return;
  // `timeout` and Slurm signal both the process and its group, which is still one request.
  if (now_ms - first_ms > 250) _exit(static_cast<int>(Exit::interrupted));
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed terminal must not cost a recording. Under nohup, it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A file size limit should fail the write, not kill the run.
  std::signal(SIGXFSZ, SIG_IGN);
  // A reader that closes the pipe of the messages should not kill the run either.
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() { return first_signal_ms != 0; }

}  // namespace fourcorner::app
