#include <cstdlib>
#include <utility>

#include "cli/commands.hpp"
#include "common/console.hpp"
#include "common/interrupt.hpp"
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

}  // namespace

Exit run_view(const ViewRequest& request) {
  viewer::Session session(request);
  Exit exit = Exit::done;
  const auto reporting_errors = [&](auto step) {
    try {
      step();
    } catch (...) {
      complain(message_of(std::current_exception()));
      exit = Exit::failed;
    }
  };
  reporting_errors([&] { show_until_closed(session, "fourcorner: " + request.input); });
  reporting_errors([&] { session.stop_recording(); });
  // The workers hold nothing that needs saving, and neither a long filter nor a silent stream can
  // be interrupted, so they are not waited for.
  std::quick_exit(static_cast<int>(interrupted() ? Exit::interrupted : exit));
}

}  // namespace fourcorner::app
