#pragma once

#include "desktop/paint/canvas.hpp"
#include "desktop/screen.hpp"

namespace fourcorner::app::viewer {

/// All but the panes: the bars with their widgets, messages and the help.
void paint_chrome(const State& state, const Screen& screen, Canvas& canvas);

/// The parts of the status line.
std::vector<std::string> status_of(const State& state);

}  // namespace fourcorner::app::viewer
