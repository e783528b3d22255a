#include "desktop/screen.hpp"

#include "desktop/peaks.hpp"
#include "desktop/toolbar.hpp"

namespace fourcorner::app::viewer {
namespace {

constexpr int gap = 10;
constexpr int caption_height = 22;
constexpr int status_height = 26;
constexpr int transport_height = 32;

cv::Size2d shape_of(const State& state, Layout content) {
  if (content == Layout::spectrum) return {1, 1};
  return state.result ? cv::Size2d(state.result->input.image.size()) : cv::Size2d(16, 9);
}

/// The caption stays just above the picture, wherever in the cell that comes to lie.
Pane pane_in(const State& state, Layout content, cv::Rect cell) {
  const cv::Rect box(cell.x, cell.y + caption_height, std::max(cell.width, 1),
                     std::max(cell.height - caption_height, 1));
  const Viewport viewport(box, shape_of(state, content),
                          content == Layout::spectrum ? state.spectrum_view : state.image_view);
  const cv::Rect shown = viewport.visible();
  return {content,
          {shown.x, shown.y - caption_height, box.br().x - shown.x, caption_height},
          box,
          viewport};
}

/// Tall frames stand side by side. For wide ones, the result takes what the other two leave.
std::vector<Pane> three_panes(const State& state, cv::Rect area) {
  const cv::Size2d shape = shape_of(state, Layout::input);
  const double aspect = std::clamp(shape.width / shape.height, 0.25, 8.0);
  const auto panes = [&](cv::Rect input, cv::Rect result, cv::Rect spectrum) {
    return std::vector{pane_in(state, Layout::input, input + area.tl()),
                       pane_in(state, Layout::result, result + area.tl()),
                       pane_in(state, Layout::spectrum, spectrum + area.tl())};
  };
  const int tallest = area.height - caption_height;
  if (area.width < area.height || aspect > 2.6) {
    const int top = std::min(cvRound(area.width / aspect) + caption_height, area.height * 3 / 5);
    const int rest = area.height - top - gap;
    const int side = std::min(rest - caption_height, area.width / 2);
    return panes({0, top + gap, area.width - side - gap, rest}, {0, 0, area.width, top},
                 {area.width - side, top + gap, side, rest});
  }
  if (aspect < 1.1) {
    const int width = std::min(cvRound(tallest * aspect), (area.width - 2 * gap) / 3);
    const int side = std::min({tallest, area.width - 2 * (width + gap), cvRound(width / aspect)});
    const int left = (area.width - 2 * (width + gap) - side) / 2;
    return panes({left, 0, width, area.height}, {left + width + gap, 0, width, area.height},
                 {left + 2 * (width + gap), 0, side, area.height});
  }
  const int column =
      std::min(cvRound((tallest - caption_height - gap) / (1 + 1 / aspect)), area.width * 2 / 5);
  const int input = cvRound(column / aspect) + caption_height;
  const int top = (area.height - input - gap - column - caption_height) / 2;
  const int width = std::min(area.width - column - gap, cvRound(tallest * aspect));
  const int left = (area.width - column - gap - width) / 2;
  return panes({left, top, column, input}, {left + column + gap, 0, width, area.height},
               {left, top + input + gap, column, column + caption_height});
}

void add_transport(const State& state, Screen& screen) {
  const Place& place = state.place;
  const cv::Rect bar = screen.transport;
  screen.widgets.push_back({.kind = Widget::Kind::play,
                            .action = Action::play,
                            .active = state.playing,
                            .box = {gap, bar.y + 3, 34, bar.height - 6}});
  const int left = screen.widgets.back().box.br().x + gap;
  const bool by_files = place.files > 1;
  const auto last = static_cast<double>(by_files ? place.files : place.info.frame_count) - 1;
  const int label = last > 0 ? std::min(by_files ? 440 : 250, bar.width / 2) : bar.width - left;
  screen.position_label = {bar.width - label, bar.y, label - gap, bar.height};
  if (last <= 0) return;
  screen.widgets.push_back(
      {.kind = Widget::Kind::timeline,
       .action = Action::seek,
       .position =
           static_cast<double>(by_files ? place.position.file : place.position.frame) / last,
       .box = {left, bar.y, bar.width - label - left - gap, bar.height}});
}

}  // namespace

cv::Rect Widget::track() const {
  constexpr int inset = 8;
  const int y = kind == Kind::timeline ? box.y + box.height / 2 : box.br().y - 5;
  return {box.x + inset, y, std::max(box.width - 2 * inset, 1), 0};
}

const Widget* Screen::widget_at(cv::Point pixel) const {
  const auto found = std::find_if(widgets.rbegin(), widgets.rend(),
                                  [&](const Widget& each) { return each.box.contains(pixel); });
  return found == widgets.rend() ? nullptr : &*found;
}

const Pane* Screen::pane_at(cv::Point pixel) const {
  const auto found = std::find_if(panes.begin(), panes.end(), [&](const Pane& each) {
    return each.viewport.visible().contains(pixel);
  });
  return found == panes.end() ? nullptr : &*found;
}

const Pane* Screen::pane_of(Layout content) const {
  const auto found = std::find_if(panes.begin(), panes.end(),
                                  [&](const Pane& each) { return each.content == content; });
  return found == panes.end() ? nullptr : &*found;
}

Screen arrange(const State& state) {
  const int width = state.window.width;
  Screen screen;
  screen.toolbar = {0, 0, width, add_toolbar(state, screen.widgets)};
  screen.status = {0, state.window.height - status_height, width, status_height};
  int bottom = screen.status.y;
  if (state.place.has_timeline()) {
    bottom -= transport_height;
    screen.transport = {0, bottom, width, transport_height};
    add_transport(state, screen);
  }
  const int top = screen.toolbar.height + gap / 2;
  screen.picture_area = {gap, top, std::max(width - 2 * gap, 1), std::max(bottom - gap - top, 1)};
  screen.panes = state.layout == Layout::all
                     ? three_panes(state, screen.picture_area)
                     : std::vector{pane_in(state, state.layout, screen.picture_area)};
  add_menu(state, screen.widgets);
  return screen;
}

cv::Point2d snapped_frequency(const State& state, const Pane& spectrum, cv::Point pixel) {
  const cv::Point2d frequency = frequency_at(spectrum.viewport, pixel);
  std::vector<cv::Point2d> peaks = state.peaks;
  if (state.result) {
    for (const Tone& tone : state.result->tones) peaks.emplace_back(tone.fx, tone.fy);
  }
  return nearest_peak(peaks, frequency, click_reach / spectrum.viewport.whole().width)
      .value_or(frequency);
}

}  // namespace fourcorner::app::viewer
