#pragma once

// Where everything lies in the window. Drawing and clicking both go by it.

#include "desktop/actions.hpp"
#include "desktop/state.hpp"

namespace fourcorner::app::viewer {

struct Widget {
  enum class Kind { button, chooser, slider, timeline, play, menu_item };

  Kind kind;
  Action action;
  int number = 0;
  std::string label{};
  std::string value{};
  double position = 0;  ///< Of a slider or the timeline, from 0 to 1.
  bool active = false;
  cv::Rect box{};

  /// The line that a slider's handle runs on.
  cv::Rect track() const;
};

struct Pane {
  Layout content;
  cv::Rect caption;
  cv::Rect box;
  Viewport viewport;
};

struct Screen {
  cv::Rect toolbar;
  cv::Rect picture_area;
  cv::Rect transport;  ///< Empty for a single image.
  cv::Rect position_label;
  cv::Rect status;
  std::vector<Widget> widgets;  ///< Later ones lie on top.
  std::vector<Pane> panes;

  const Widget* widget_at(cv::Point pixel) const;
  const Pane* pane_at(cv::Point pixel) const;
  const Pane* pane_of(Layout content) const;
};

Screen arrange(const State& state);

/// How many pixels from a peak or a notch a click still counts for it.
inline constexpr double click_reach = 14;

/// Where a click on the spectrum would put a notch.
cv::Point2d snapped_frequency(const State& state, const Pane& spectrum, cv::Point pixel);

}  // namespace fourcorner::app::viewer
