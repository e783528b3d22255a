#include "desktop/paint/chrome.hpp"

#include <fmt/format.h>

#include <array>

#include "common/console.hpp"

namespace fourcorner::app::viewer {
namespace {

using Kind = Widget::Kind;
constexpr double corner = 5;
constexpr int line_height = 22;

cv::Rect2d inset(cv::Rect2d box, double left, double right) {
  return {box.x + left, box.y, box.width - left - right, box.height};
}

void paint_track(const Widget& widget, bool is_pointed, Canvas& canvas) {
  const cv::Rect track = widget.track();
  const cv::Point2d handle(track.x + std::clamp(widget.position, 0.0, 1.0) * track.width, track.y);
  canvas.line(track.tl(), track.br(), inks::hover, 3);
  canvas.line(track.tl(), handle, inks::accent, 3);
  canvas.disc(handle, is_pointed ? 6 : 5, inks::text);
}

void paint_play_sign(const Widget& widget, Canvas& canvas) {
  const cv::Point2d middle = cv::Point2d(widget.box.tl() + widget.box.br()) / 2;
  if (widget.active) {
    for (const double x : {-5, 2}) canvas.fill({middle.x + x, middle.y - 6, 3, 12}, inks::text);
  } else {
    canvas.fill(std::array{middle + cv::Point2d(-4, -7), middle + cv::Point2d(7, 0),
                           middle + cv::Point2d(-4, 7)},
                inks::text);
  }
}

void paint_widget(const Widget& widget, bool is_pointed, Canvas& canvas) {
  const cv::Rect2d box = widget.box;
  const Ink resting = is_pointed ? inks::hover : inks::control;
  const Ink active = widget.action == Action::record ? inks::problem : inks::accent;
  switch (widget.kind) {
    case Kind::button:
      canvas.fill(box, widget.active ? active : resting, corner);
      canvas.text(widget.label, box, inks::text, Align::centre);
      return;
    case Kind::menu_item:
      canvas.fill(box, widget.active ? active : resting);
      canvas.text(widget.label, inset(box, 10, 4), inks::text);
      return;
    case Kind::chooser: {
      canvas.fill(box, widget.active ? inks::hover : resting, corner);
      const double label = canvas.text(widget.label, inset(box, 10, 0), inks::faint);
      canvas.text(widget.value, inset(box, label + 18, 22), inks::text);
      const cv::Point2d tip(box.br().x - 13, box.y + box.height / 2 + 3);
      canvas.fill(std::array{tip, tip + cv::Point2d(-4, -5), tip + cv::Point2d(4, -5)},
                  inks::faint);
      return;
    }
    case Kind::slider: {
      const cv::Rect2d words = inset({box.x, box.y, box.width, 16}, 8, 8);
      canvas.text(widget.label, words, inks::faint);
      canvas.text(widget.value, words, inks::text, Align::right);
      return paint_track(widget, is_pointed, canvas);
    }
    case Kind::timeline: return paint_track(widget, is_pointed, canvas);
    case Kind::play: canvas.fill(box, resting, corner); return paint_play_sign(widget, canvas);
  }
}

std::string position_of(const State& state) {
  const Place& place = state.place;
  std::string words;
  if (place.files > 1) words = fmt::format("{} of {}   ", place.position.file + 1, place.files);
  if (place.info.live) words = "live   ";
  if (place.info.frame_count != 1) words += fmt::format("frame {}", place.position.frame);
  if (place.info.frame_count > 1) words += fmt::format(" / {}", place.info.frame_count - 1);
  if (place.info.frame_rate > 0 && state.result) {
    const long tenths = std::lround(std::max(state.result->input.time, 0.0) * 10);
    words += fmt::format("   {}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
  }
  if (place.files > 1) words += (place.info.frame_count != 1 ? "   " : "") + place.name;
  return words;
}

/// Returns the top edge of the box.
double paint_message(const std::string& words, Ink ink, cv::Rect picture_area, double bottom,
                     Canvas& canvas) {
  if (words.empty()) return bottom;
  const std::vector<std::string> lines = canvas.wrapped(words, picture_area.width - 60);
  double width = 0;
  for (const std::string& line : lines) width = std::max(width, canvas.width_of(line));
  width = std::min(width, picture_area.width - 30.0) + 28;
  const auto height = static_cast<double>(line_height * lines.size() + 12);
  const cv::Rect2d box(picture_area.x + (picture_area.width - width) / 2, bottom - height - 8,
                       width, height);
  canvas.fill(box, ink, corner);
  cv::Rect2d row(box.x + 14, box.y + 6, width - 27, line_height);
  for (const std::string& line : lines) {
    canvas.text(line, row, inks::text);
    row.y += line_height;
  }
  return box.y;
}

void paint_help(cv::Rect picture_area, Canvas& canvas) {
  std::vector<std::pair<std::string, std::string>> lines{
      {"Click", "Spectrum: add a notch"},
      {"Right click", "Spectrum: remove a notch"},
      {"Wheel, drag", "Zoom and pan"}};
  for (const Binding& binding : bindings()) {
    if (!binding.label.empty()) lines.emplace_back(binding.label, binding.meaning);
  }
  constexpr int column = 320;
  constexpr int padding = 20;
  const int rows = static_cast<int>(lines.size() + 1) / 2;
  const cv::Size2d size(2 * column + 2 * padding, rows * line_height + 2 * padding);
  const cv::Rect2d box(
      cv::Point2d(picture_area.x + std::max(picture_area.width - size.width, 0.0) / 2,
                  picture_area.y + std::max(picture_area.height - size.height, 0.0) / 2),
      size);
  canvas.fill(box, {inks::bar.rgb, 0.96}, 2 * corner);
  for (int i = 0; i < std::ssize(lines); ++i) {
    const cv::Point2d start = box.tl() + cv::Point2d(cv::Point(padding + i / rows * column,
                                                               padding + i % rows * line_height));
    const cv::Rect2d row(start, cv::Size2d(column, line_height));
    canvas.text(lines[i].first, inset(row, 0, column - 90), inks::gain, Align::right);
    canvas.text(lines[i].second, inset(row, 106, 0), inks::text);
  }
}

}  // namespace

std::vector<std::string> status_of(const State& state) {
  const FrameTimes& times = state.pace.median;
  std::vector<std::string> parts{
      state.backend,
      state.playing ? fmt::format("{:.1f} frames/s", state.pace.frames_a_second) : "paused",
      fmt::format("latency {:.0f} ms, p99 {:.0f}", 1e3 * times.latency,
                  1e3 * state.pace.slowest_latency),
      fmt::format("{}process {:.1f}, draw {:.1f} ms",
                  // Reading a live source is mostly waiting for it.
                  state.place.info.live ? "" : fmt::format("read {:.1f}, ", 1e3 * times.read),
                  1e3 * times.process, 1e3 * times.draw),
      counted(state.result ? std::ssize(state.result->keypoints) : 0, "corner"),
      fmt::format("{} dropped", state.dropped)};
  if (!state.place.has_timeline()) parts.erase(parts.begin() + 1);
  return parts;
}

void paint_chrome(const State& state, const Screen& screen, Canvas& canvas) {
  for (const cv::Rect& bar : {screen.toolbar, screen.transport, screen.status})
    canvas.fill(bar, inks::bar);
  canvas.text(position_of(state), screen.position_label, inks::text);
  cv::Rect2d rest = inset(screen.status, 10, 10);
  for (const std::string& part : status_of(state)) {
    // Rounding the widths up keeps the parts from jittering as their numbers change.
    rest = inset(rest, 30 * std::ceil((canvas.text(part, rest, inks::faint) + 16) / 30), 0);
  }

  const double bottom = state.result ? screen.picture_area.br().y
                                     : screen.picture_area.y + screen.picture_area.height / 2.0;
  paint_message(state.working && state.notice.empty() ? "Working…" : state.notice, inks::accent,
                screen.picture_area,
                paint_message(state.problem, inks::problem, screen.picture_area, bottom, canvas),
                canvas);
  if (state.overlay == Overlay::help) paint_help(screen.picture_area, canvas);
  const Widget* pointed = state.pointer ? screen.widget_at(*state.pointer) : nullptr;
  for (const Widget& widget : screen.widgets) paint_widget(widget, &widget == pointed, canvas);
}

}  // namespace fourcorner::app::viewer
