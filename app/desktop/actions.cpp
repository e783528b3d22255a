#include "desktop/actions.hpp"

#include "desktop/state.hpp"

namespace fourcorner::app::viewer {

std::span<const Binding> bindings() {
  static constexpr Binding all[] = {
      {'1', Action::layout, 0, "1", "All panes"},
      {'2', Action::layout, 1, "2  3  4", "Input, result or spectrum"},
      {'3', Action::layout, 2},
      {'4', Action::layout, 3},
      {'5', Action::layout, 4, "5", "Before and after wipe"},
      {'6', Action::layout, 5, "6", "What was removed"},
      {'+', Action::zoom, 1, "+  -  0", "Zoom in, out, to fit"},
      {'=', Action::zoom, 1},
      {'-', Action::zoom, -1},
      {'0', Action::zoom, 0},
      {'k', Action::features, 0, "k", "Show or hide keypoints"},
      {' ', Action::play, 0, "Space", "Play or pause"},
      {keys::left, Action::step, -1, "←  →", "Step a frame"},
      {keys::right, Action::step, 1},
      {keys::up, Action::jump, -1, "↑  ↓", "Jump a file, or 10 s"},
      {keys::down, Action::jump, 1},
      {keys::page_up, Action::jump, -1},
      {keys::page_down, Action::jump, 1},
      {keys::home, Action::seek, 0, "Home  End", "First or last"},
      {keys::end, Action::seek, 1},
      {'f', Action::next_type, 1, "f  g", "Next or previous filter type"},
      {'g', Action::next_type, -1},
      {'n', Action::next_filter, 1, "n", "Next filter of the chain"},
      {'[', Action::knob, -1, "[  ]", "Cutoff, or the first slider"},
      {']', Action::knob, 1},
      {'d', Action::next_detector, 1, "d", "Next detector"},
      {',', Action::threshold, -1, ",  .", "Threshold"},
      {'.', Action::threshold, 1},
      {'u', Action::undo, 0, "u", "Undo"},
      {'z', Action::undo},
      {'s', Action::save, 0, "s", "Save the settings"},
      {'p', Action::snapshot, 0, "p", "Save the result as a picture"},
      {'r', Action::record, 0, "r", "Start or stop recording"},
      {'h', Action::overlay, static_cast<int>(Overlay::help), "h", "This help"},
      {'?', Action::overlay, static_cast<int>(Overlay::help)},
      {'q', Action::quit, 0, "q  Esc", "Quit"},
      {keys::escape, Action::escape}};
  return all;
}

}  // namespace fourcorner::app::viewer
