#pragma once

#include "desktop/meter.hpp"
#include "desktop/playlist.hpp"
#include "desktop/recipe.hpp"
#include "desktop/viewport.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner::app::viewer {

enum class Layout { all, input, result, spectrum, wipe, removed };
enum class Overlay { none, help, chain_menu, type_menu, detector_menu };

/// All that the window shows. Controls and Session change it, and Painter draws it.
struct State {
  cv::Size window{1280, 720};
  Recipe recipe{};

  Layout layout = Layout::all;
  Overlay overlay = Overlay::none;
  View image_view{};
  View spectrum_view{};
  double wipe = 0.5;  ///< Across the pane.
  bool shows_features = true;
  std::optional<cv::Point> pointer{};

  std::optional<Result> result{};
  std::int64_t results = 0;  ///< How many there have been.
  Place place{};
  std::vector<cv::Point2d> peaks{};

  bool playing = false;
  bool working = false;  ///< The frame on screen is out of date, and has been for a while.
  bool recording = false;
  std::string backend{};
  std::string fallback_reason{};
  Pace pace{};
  std::int64_t dropped = 0;
  std::string notice{};   ///< Goes after a few seconds.
  std::string problem{};  ///< Stays until it is solved.
};

}  // namespace fourcorner::app::viewer
