#include <cstdlib>
#include <utility>

#include "common/console.hpp"
#include "common/flags.hpp"
#include "common/interrupt.hpp"
#include "common/program.hpp"
#include "core/passwords.hpp"
#include "desktop/paint/painter.hpp"
#include "desktop/session.hpp"
#include "desktop/window.hpp"

namespace fourcorner::app {
namespace {

void show_until_closed(viewer::Session& session, const std::string& title) {
  viewer::Window window(title);
  viewer::Painter painter;
  viewer::State& state = session.state();
  explain_fallback(state.fallback_reason);
  std::optional<viewer::Meter::Clock::time_point> drawing_since;
  for (bool changed = true;; changed = false) {
    // The toolkit puts the last picture on the screen in here.
    changed |= window.dispatch(session.controls());
    if (const auto start = std::exchange(drawing_since, std::nullopt)) session.on_drawn(*start);
    if (interrupted() || session.wants_to_quit() || !window.is_open()) return;
    const cv::Size size = window.size();
    changed |= std::exchange(state.window, size) != size;
    changed |= session.update(std::chrono::milliseconds(changed ? 0 : 8));
    if (!changed) continue;
    drawing_since = viewer::Meter::Clock::now();
    window.show(painter.paint(state));
  }
}

/// Once its window has been opened, it ends the process itself.
Exit run(int argc, char** argv) {
  CLI::App cli("The window of `fourcorner view`.", "fourcorner-view");
  std::string input;
  SettingsFlags settings;
  cli.add_option("INPUT", input, input_help)->required();
  settings.add_to(cli);
  if (!parse_flags(cli, argc, argv)) return Exit::done;

  catch_interrupts();
  viewer::Session session(
      {input, settings.load(), settings.file_or_preset, settings.all_overrides()});
  Exit exit = Exit::done;
  const auto reporting_errors = [&](auto step) {
    try {
      step();
    } catch (...) {
      complain(message_of(std::current_exception()));
      exit = Exit::failed;
    }
  };
  reporting_errors([&] { show_until_closed(session, "fourcorner: " + without_passwords(input)); });
  reporting_errors([&] { session.stop_recording(); });
  // The workers hold nothing that needs saving, and neither a long filter nor a silent stream can
  // be interrupted, so they are not waited for.
  std::quick_exit(static_cast<int>(interrupted() ? Exit::interrupted : exit));
}

}  // namespace
}  // namespace fourcorner::app

int main(int argc, char** argv) {
  return fourcorner::app::run_program(fourcorner::app::run, argc, argv);
}
