#pragma once

#include "desktop/screen.hpp"

namespace fourcorner::app::viewer {

/// The filter types on offer, as alternatives of Filter. A notch is placed by a click instead.
const std::vector<int>& offered_types();
inline constexpr int no_type = -1;

/// Adds the toolbar's widgets, in as many rows as they need, and returns its height.
int add_toolbar(const State& state, std::vector<Widget>& widgets);
/// Adds the items of the open menu, if there is one, under its chooser.
void add_menu(const State& state, std::vector<Widget>& widgets);

}  // namespace fourcorner::app::viewer
