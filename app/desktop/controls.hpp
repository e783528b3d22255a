#pragma once

#include "desktop/screen.hpp"

namespace fourcorner::app::viewer {

struct Mouse {
  enum class Kind { move, press, release, right_click, wheel_up, wheel_down };
  Kind kind;
  cv::Point pixel;
};

/// What reaches beyond the State: playing, files and quitting.
class Commands {
 public:
  virtual ~Commands() = default;
  /// `amount` is the steps, or for `seek` the share of the input.
  virtual void run(Action action, double amount) = 0;
};

/// Turns keys and clicks into changes of the State, and into commands.
class Controls {
 public:
  Controls(State& state, Commands& commands) : state_(state), commands_(commands) {}

  void on_key(int key);
  void on_mouse(Mouse mouse);

 private:
  struct Drag {
    cv::Point start;
    cv::Point last;
    std::optional<Widget> slider{};
    std::optional<Layout> pane{};
    bool holds_wipe = false;
    bool has_moved = false;
  };

  void act(Action action, int number);
  void cycle_type(int steps);
  void zoom(const Screen& screen, int steps);
  void press(const Screen& screen, cv::Point pixel);
  void drag(const Screen& screen, Drag& held, cv::Point pixel);
  void slide(const Widget& slider, cv::Point pixel);
  void add_notch(const Pane& spectrum, cv::Point pixel);
  View& view_of(const Pane& pane);

  State& state_;
  Commands& commands_;
  std::optional<Drag> drag_;
};

}  // namespace fourcorner::app::viewer
