#include "desktop/controls.hpp"

#include <cctype>
#include <utility>

#include "desktop/peaks.hpp"
#include "desktop/toolbar.hpp"

namespace fourcorner::app::viewer {
namespace {

/// A hand that clicks moves a little.
constexpr double min_drag = 4;
constexpr double max_pixel_size = 96;

double rounded(double frequency) {
  return std::clamp(std::round(frequency * 1e5) / 1e5, -0.5, 0.5);
}

}  // namespace

void Controls::on_key(int key) {
  if (key >= 'A' && key <= 'Z') key = std::tolower(key);
  for (const Binding& binding : bindings()) {
    if (binding.key == key) act(binding.action, binding.number);
  }
}

void Controls::act(Action action, int number) {
  Recipe& recipe = state_.recipe;
  switch (action) {
    case Action::layout: state_.layout = Layout{number}; break;
    case Action::overlay:
      state_.overlay = state_.overlay == Overlay{number} ? Overlay::none : Overlay{number};
      break;
    case Action::zoom: zoom(arrange(state_), number); break;
    case Action::features: state_.shows_features = !state_.shows_features; break;
    case Action::select_filter: recipe.select(number); break;
    case Action::next_filter: recipe.select(recipe.selected_index() + 1); break;
    case Action::filter_type:
      recipe.set_type(number == no_type ? std::nullopt : std::optional<std::size_t>(number));
      break;
    case Action::next_type: cycle_type(number); break;
    case Action::knob:
      if (const std::vector<Knob> knobs = recipe.knobs(); !knobs.empty())
        recipe.set_knob(knobs.front().key, knobs.front().nudged(number));
      break;
    case Action::threshold: recipe.set_threshold(recipe.threshold().nudged(number)); break;
    case Action::detector: recipe.set_detector(Detector{number}); break;
    case Action::next_detector:
      recipe.set_detector(Detector{(static_cast<int>(recipe.options().features.detector) + 1) % 3});
      break;
    case Action::undo:
      if (!recipe.undo()) state_.notice = "Nothing to undo";
      break;
    case Action::escape:
      if (std::exchange(state_.overlay, Overlay::none) == Overlay::none) act(Action::quit, 0);
      break;
    default: commands_.run(action, number);
  }
}

void Controls::cycle_type(int steps) {
  const std::vector<int>& types = offered_types();
  const Filter* selected = state_.recipe.selected();
  const auto current =
      std::find(types.begin(), types.end(),
                selected == nullptr ? no_type : static_cast<int>(selected->index()));
  auto place = current == types.end() ? 0 : current - types.begin();
  // Passing through "none" would remove the filter, and select the one after it.
  const bool is_last = state_.recipe.selected_index() + 1 >= state_.recipe.options().filters.size();
  do {
    place = (place + steps + std::ssize(types)) % std::ssize(types);
  } while (types[place] == no_type && !is_last);
  act(Action::filter_type, types[place]);
}

View& Controls::view_of(const Pane& pane) {
  return pane.content == Layout::spectrum ? state_.spectrum_view : state_.image_view;
}

void Controls::zoom(const Screen& screen, int steps) {
  if (steps == 0) state_.image_view = state_.spectrum_view = {};
  if (steps == 0 || !state_.result) return;
  const Pane* pointed = state_.pointer ? screen.pane_at(*state_.pointer) : nullptr;
  const Pane& pane = pointed != nullptr ? *pointed : screen.panes[screen.panes.size() / 2];
  const cv::Point anchor =
      pointed != nullptr ? *state_.pointer : (pane.box.tl() + pane.box.br()) / 2;
  View& view = view_of(pane);
  const double pixel_size = pane.viewport.whole().width / state_.result->input.image.cols;
  view = pane.viewport.zoomed(std::pow(std::sqrt(2.0), steps), anchor,
                              view.zoom * max_pixel_size / pixel_size);
}

void Controls::on_mouse(Mouse mouse) {
  state_.pointer = mouse.pixel;
  const Screen screen = arrange(state_);
  const Pane* pane = screen.pane_at(mouse.pixel);
  const bool on_spectrum = pane != nullptr && pane->content == Layout::spectrum && state_.result;
  switch (mouse.kind) {
    case Mouse::Kind::press: return press(screen, mouse.pixel);
    case Mouse::Kind::move:
      if (drag_) drag(screen, *drag_, mouse.pixel);
      return;
    case Mouse::Kind::release:
      state_.recipe.end_gesture();
      if (const auto ended = std::exchange(drag_, std::nullopt);
          ended && ended->pane == Layout::spectrum && !ended->has_moved && on_spectrum)
        add_notch(*pane, ended->start);
      return;
    case Mouse::Kind::right_click:
      if (on_spectrum) {
        state_.recipe.remove_notch(frequency_at(pane->viewport, mouse.pixel),
                                   click_reach / pane->viewport.whole().width);
      }
      return;
    default:
      if (pane != nullptr) zoom(screen, mouse.kind == Mouse::Kind::wheel_up ? 1 : -1);
  }
}

void Controls::press(const Screen& screen, cv::Point pixel) {
  drag_.reset();
  const Overlay open = std::exchange(state_.overlay, Overlay::none);
  if (const Widget* widget = screen.widget_at(pixel)) {
    if (widget->kind == Widget::Kind::slider || widget->kind == Widget::Kind::timeline) {
      drag_ = {pixel, pixel, *widget};
      state_.recipe.begin_gesture();
      slide(*widget, pixel);
    } else if (widget->action != Action::overlay || Overlay{widget->number} != open) {
      act(widget->action, widget->number);
    }
  } else if (const Pane* pane = screen.pane_at(pixel); pane != nullptr && open == Overlay::none) {
    const cv::Rect shown = pane->viewport.visible();
    const bool near_wipe = std::abs(shown.x + state_.wipe * shown.width - pixel.x) < click_reach;
    drag_ = {pixel, pixel, std::nullopt, pane->content,
             pane->content == Layout::wipe && (near_wipe || state_.image_view.zoom == 1)};
    drag(screen, *drag_, pixel);
  }
}

void Controls::drag(const Screen& screen, Drag& held, cv::Point pixel) {
  if (held.slider) return slide(*held.slider, pixel);
  const Pane* pane = held.pane ? screen.pane_of(*held.pane) : nullptr;
  if (pane == nullptr) return;
  if (held.holds_wipe) {
    const cv::Rect shown = pane->viewport.visible();
    state_.wipe = std::clamp(1.0 * (pixel.x - shown.x) / std::max(shown.width, 1), 0.0, 1.0);
    return;
  }
  held.has_moved = held.has_moved || cv::norm(pixel - held.start) >= min_drag;
  if (held.has_moved)
    view_of(*pane) = pane->viewport.dragged(pixel - std::exchange(held.last, pixel));
}

void Controls::slide(const Widget& slider, cv::Point pixel) {
  const double position = 1.0 * (pixel.x - slider.track().x) / slider.track().width;
  Recipe& recipe = state_.recipe;
  if (slider.action == Action::seek) return commands_.run(Action::seek, position);
  if (slider.action == Action::threshold)
    return recipe.set_threshold(recipe.threshold().value_at(position));
  for (const Knob& knob : recipe.knobs()) {
    if (knob.key == slider.label) recipe.set_knob(knob.key, knob.value_at(position));
  }
}

void Controls::add_notch(const Pane& spectrum, cv::Point pixel) {
  cv::Point2d frequency = snapped_frequency(state_, spectrum, pixel);
  if (frequency.x < 0) frequency = -frequency;
  // Wide enough for the peak's bins, but never so wide that it takes the image's mean too.
  const cv::Size size = state_.result->input.image.size();
  const double radius = std::min(std::max(Notch().radius, 2.0 / std::min(size.width, size.height)),
                                 cv::norm(frequency) / 3);
  if (rounded(radius) == 0) return;
  for (const Filter& filter : state_.recipe.options().filters) {
    const auto* notch = std::get_if<Notch>(&filter);
    if (notch != nullptr && nearest_peak({{notch->fx, notch->fy}}, frequency, notch->radius / 3))
      return;
  }
  state_.recipe.add_notch({rounded(frequency.x), rounded(frequency.y), rounded(radius)});
}

}  // namespace fourcorner::app::viewer
