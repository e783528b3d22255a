#pragma once

#include <span>
#include <string_view>

namespace fourcorner::app::viewer {

/// What a key or a widget does. Some take a number, such as which layout or how many steps.
enum class Action {
  layout,
  overlay,
  zoom,
  features,
  select_filter,
  next_filter,
  filter_type,
  next_type,
  knob,
  threshold,
  detector,
  next_detector,
  undo,
  play,
  step,
  jump,
  seek,
  save,
  snapshot,
  record,
  escape,
  quit
};

/// Keys without a character have their X11 numbers, which is what highgui gives.
namespace keys {
inline constexpr int escape = 27;
inline constexpr int home = 0xff50;
inline constexpr int left = 0xff51;
inline constexpr int up = 0xff52;
inline constexpr int right = 0xff53;
inline constexpr int down = 0xff54;
inline constexpr int page_up = 0xff55;
inline constexpr int page_down = 0xff56;
inline constexpr int end = 0xff57;
}  // namespace keys

struct Binding {
  int key;
  Action action;
  int number = 0;
  /// For the help, where one line may speak for several keys.
  std::string_view label{};
  std::string_view meaning{};
};

std::span<const Binding> bindings();

}  // namespace fourcorner::app::viewer
