#pragma once

#include <deque>
#include <opencv2/core/types.hpp>
#include <optional>

#include "desktop/knobs.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::app::viewer {

/// The settings that the user is working on, with undo. An edit that would be invalid does nothing.
class Recipe {
 public:
  explicit Recipe(Options options = {});

  const Options& options() const { return now_.options; }
  void replace(Options options);
  bool undo();
  /// Edits between these two are undone together.
  void begin_gesture() { gesture_ = Gesture::begun; }
  void end_gesture() { gesture_ = Gesture::none; }

  /// The filter that the toolbar shows. It is null for the free place at the end of the chain.
  const Filter* selected() const;
  std::size_t selected_index() const { return now_.selected; }
  void select(std::size_t index);
  /// `type` counts the alternatives of Filter. Nothing removes the filter.
  void set_type(std::optional<std::size_t> type);

  /// Those of the selected filter.
  std::vector<Knob> knobs() const;
  void set_knob(const std::string& key, double value);
  Knob threshold() const;
  void set_threshold(double threshold);
  void set_detector(Detector detector);

  void add_notch(const Notch& notch);
  /// Removes the nearest, if the frequency is on it or within `reach` of it.
  bool remove_notch(cv::Point2d frequency, double reach);

 private:
  struct Version {
    Options options;
    std::size_t selected = 0;
  };
  enum class Gesture { none, begun, has_edited };

  template <class Change>
  void edit(Change change);

  Version now_;
  std::deque<Version> history_;
  Gesture gesture_ = Gesture::none;
};

/// Such as "lowpass, 2 notches".
std::string summary_of(const std::vector<Filter>& filters);

}  // namespace fourcorner::app::viewer
