#include "desktop/toolbar.hpp"

#include <fmt/format.h>

#include <array>

#include "settings/schema.hpp"

namespace fourcorner::app::viewer {
namespace {

using Kind = Widget::Kind;

constexpr int margin = 10;
constexpr int row_height = 28;
constexpr int row_gap = 6;
constexpr int group_gap = 16;
constexpr int slider_width = 170;
constexpr std::array detector_names{"FAST", "ORB", "none"};

/// Places widgets from left to right, and starts a new row where one would not fit.
class Rows {
 public:
  Rows(std::vector<Widget>& widgets, int width) : widgets_(widgets), right_(width - margin) {}

  void add(Widget widget, int width) {
    if (next_.x + width > right_ && next_.x > margin) new_row();
    widget.box = {next_, cv::Size(width, row_height)};
    next_.x += width + 3;
    widgets_.push_back(std::move(widget));
  }
  /// What follows takes `width`, and goes to the right edge if there is room.
  void flush_right(int width) { next_.x = std::max(next_.x + group_gap, right_ - width); }
  void new_row() { next_ = {margin, next_.y + row_height + row_gap}; }
  int height() const { return next_.y + row_height + row_gap + 1; }

 private:
  std::vector<Widget>& widgets_;
  int right_;
  cv::Point next_{margin, row_gap + 1};
};

std::string name_of(int type) {
  return type == no_type ? "none" : std::string(filter_names().at(type));
}

int selected_type(const Recipe& recipe) {
  return recipe.selected() == nullptr ? no_type : static_cast<int>(recipe.selected()->index());
}

Widget slider(Action action, int number, const Knob& knob) {
  return {Kind::slider,   action, number, knob.key, fmt::format("{:.4g}", knob.value),
          knob.position()};
}

Widget chooser(const State& state, Overlay menu, std::string label, std::string value) {
  return {Kind::chooser,        Action::overlay,  static_cast<int>(menu),
          std::move(label),     std::move(value), 0,
          state.overlay == menu};
}

void add_buttons(const State& state, Rows& rows) {
  constexpr int width = 80;
  int layout = 0;
  for (const char* name : {"All", "Input", "Result", "Spectrum", "Wipe", "Removed"}) {
    rows.add({Kind::button, Action::layout, layout, name, "", 0, Layout{layout} == state.layout},
             width);
    ++layout;
  }
  rows.flush_right(5 * (width + 3) - 3);
  rows.add({Kind::button, Action::undo, 0, "Undo"}, width);
  rows.add({Kind::button, Action::save, 0, "Save"}, width);
  rows.add({Kind::button, Action::snapshot, 0, "Snapshot"}, width);
  rows.add({Kind::button, Action::record, 0, state.recording ? "Stop" : "Record", "", 0,
            state.recording},
           width);
  rows.add({Kind::button, Action::overlay, static_cast<int>(Overlay::help), "Help", "", 0,
            state.overlay == Overlay::help},
           width);
}

void add_settings(const State& state, Rows& rows) {
  const Recipe& recipe = state.recipe;
  const std::size_t filters = recipe.options().filters.size();
  rows.add(chooser(state, Overlay::chain_menu, "Filter",
                   recipe.selected() == nullptr
                       ? "new"
                       : fmt::format("{} of {}", recipe.selected_index() + 1, filters)),
           130);
  rows.add(chooser(state, Overlay::type_menu, "Type", name_of(selected_type(recipe))), 196);
  int number = 0;
  for (const Knob& knob : recipe.knobs())
    rows.add(slider(Action::knob, number++, knob), slider_width);

  constexpr int detector_width = 140;
  rows.flush_right(detector_width + 3 + slider_width);
  const auto detector = static_cast<std::size_t>(recipe.options().features.detector);
  rows.add(chooser(state, Overlay::detector_menu, "Detector", detector_names.at(detector)),
           detector_width);
  rows.add(slider(Action::threshold, 0, recipe.threshold()), slider_width);
}

std::vector<Widget> menu_items(const State& state) {
  const Recipe& recipe = state.recipe;
  std::vector<Widget> items;
  const auto add = [&](Action action, int number, std::string label, int current) {
    items.push_back({Kind::menu_item, action, number, std::move(label), "", 0, number == current});
  };
  if (state.overlay == Overlay::type_menu) {
    for (const int type : offered_types())
      add(Action::filter_type, type, name_of(type), selected_type(recipe));
  } else if (state.overlay == Overlay::detector_menu) {
    const auto current = static_cast<int>(recipe.options().features.detector);
    for (int i = 0; i < std::ssize(detector_names); ++i)
      add(Action::detector, i, detector_names[i], current);
  } else if (state.overlay == Overlay::chain_menu) {
    const auto current = static_cast<int>(recipe.selected_index());
    int number = 0;
    for (const Filter& filter : recipe.options().filters) {
      std::string label = fmt::format("{}  {}", number + 1, filter_names().at(filter.index()));
      if (const auto* notch = std::get_if<Notch>(&filter))
        label += fmt::format(" {:.3f}, {:.3f}", notch->fx, notch->fy);
      add(Action::select_filter, number++, label, current);
    }
    add(Action::select_filter, number, "new", current);
  }
  return items;
}

}  // namespace

const std::vector<int>& offered_types() {
  static const std::vector<int> types = [] {
    std::vector<int> all{no_type};
    for (int type = 0; type < std::ssize(filter_names()); ++type) {
      if (!std::holds_alternative<Notch>(default_filter(type))) all.push_back(type);
    }
    return all;
  }();
  return types;
}

int add_toolbar(const State& state, std::vector<Widget>& widgets) {
  Rows rows(widgets, state.window.width);
  add_buttons(state, rows);
  rows.new_row();
  add_settings(state, rows);
  return rows.height();
}

void add_menu(const State& state, std::vector<Widget>& widgets) {
  const auto open = std::find_if(widgets.begin(), widgets.end(), [](const Widget& each) {
    return each.kind == Kind::chooser && each.active;
  });
  if (open == widgets.end()) return;
  const int top = open->box.br().y + 2;
  cv::Rect box(open->box.x, top, std::max(open->box.width, 196), 25);
  for (Widget& item : menu_items(state)) {
    if (box.br().y > state.window.height) box = {box.br().x, top, box.width, box.height};
    item.box = box;
    widgets.push_back(std::move(item));
    box.y += box.height;
  }
}

}  // namespace fourcorner::app::viewer
