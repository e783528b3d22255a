#include "desktop/paint/canvas.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "common/console.hpp"

namespace fourcorner::app::viewer {
namespace {

constexpr double font_size = 13;

/// Cairo stops drawing for good at the first byte that is not UTF-8, and file names may hold any.
std::string printable(std::string words) {
  if (std::all_of(words.begin(), words.end(), [](signed char byte) { return byte >= ' '; }))
    return words;
  using Json = nlohmann::json;
  return Json::parse(Json(on_one_line(words)).dump(-1, ' ', false, Json::error_handler_t::replace));
}

void drop_last_letter(std::string& words) {
  while (words.size() > 1 && (words.back() & 0xc0) == 0x80) words.pop_back();
  words.pop_back();
}

}  // namespace

Canvas::Canvas(cv::Mat4b pixels) : pixels_(std::move(pixels)) {
  cairo_surface_t* surface = cairo_image_surface_create_for_data(
      pixels_.data, CAIRO_FORMAT_RGB24, pixels_.cols, pixels_.rows, static_cast<int>(pixels_.step));
  cairo_.reset(cairo_create(surface));
  cairo_surface_destroy(surface);
  cairo_select_font_face(cairo_.get(), "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                         CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo_.get(), font_size);
  cairo_set_line_cap(cairo_.get(), CAIRO_LINE_CAP_ROUND);
}

cv::Mat4b Canvas::pixels(cv::Rect part) { return pixels_(part); }

void Canvas::clip(cv::Rect box) {
  cairo_reset_clip(cairo_.get());
  if (box.empty()) return;
  cairo_rectangle(cairo_.get(), box.x, box.y, box.width, box.height);
  cairo_clip(cairo_.get());
}

cairo_t* Canvas::with(Ink ink) {
  const cv::Vec3d bgr = cv::Vec3d(ink.bgr()) / 255;
  cairo_set_source_rgba(cairo_.get(), bgr[2], bgr[1], bgr[0], ink.opacity);
  cairo_new_path(cairo_.get());
  return cairo_.get();
}

void Canvas::fill(cv::Rect2d box, Ink ink, double corner) {
  cairo_t* pen = with(ink);
  if (corner == 0) {
    cairo_rectangle(pen, box.x, box.y, box.width, box.height);
  } else {
    const cv::Point2d near = box.tl() + cv::Point2d(corner, corner);
    const cv::Point2d far = box.br() - cv::Point2d(corner, corner);
    int quarter = 0;
    for (const cv::Point2d centre : {far, {near.x, far.y}, near, {far.x, near.y}}) {
      cairo_arc(pen, centre.x, centre.y, corner, quarter * CV_PI / 2, (quarter + 1) * CV_PI / 2);
      ++quarter;
    }
  }
  cairo_fill(pen);
}

void Canvas::fill(std::span<const cv::Point2d> polygon, Ink ink) {
  cairo_t* pen = with(ink);
  for (const cv::Point2d corner : polygon) cairo_line_to(pen, corner.x, corner.y);
  cairo_fill(pen);
}

void Canvas::line(cv::Point2d from, cv::Point2d to, Ink ink, double width) {
  cairo_t* pen = with(ink);
  cairo_set_line_width(pen, width);
  cairo_move_to(pen, from.x, from.y);
  cairo_line_to(pen, to.x, to.y);
  cairo_stroke(pen);
}

void Canvas::disc(cv::Point2d centre, double radius, Ink ink) {
  cairo_t* pen = with(ink);
  cairo_arc(pen, centre.x, centre.y, radius, 0, 2 * CV_PI);
  cairo_fill(pen);
}

void Canvas::ring(cv::Point2d centre, double radius, Ink ink, double width) {
  cairo_t* pen = with(ink);
  cairo_set_line_width(pen, width);
  cairo_arc(pen, centre.x, centre.y, radius, 0, 2 * CV_PI);
  cairo_stroke(pen);
}

double Canvas::width_of(const std::string& words) {
  cairo_text_extents_t extents{};
  cairo_text_extents(cairo_.get(), printable(words).c_str(), &extents);
  return extents.x_advance;
}

double Canvas::text(const std::string& words, cv::Rect2d box, Ink ink, Align align) {
  std::string shown = printable(words);
  double width = width_of(shown);
  for (std::string kept = shown; width > box.width && !kept.empty(); width = width_of(shown)) {
    drop_last_letter(kept);
    shown = kept.empty() ? kept : kept + "…";
  }
  cairo_t* pen = with(ink);
  cairo_move_to(pen, std::round(box.x + (box.width - width) * static_cast<int>(align) / 2),
                std::round(box.y + box.height / 2 + 0.35 * font_size));
  cairo_show_text(pen, shown.c_str());
  return width;
}

std::vector<std::string> Canvas::wrapped(const std::string& words, double width) {
  std::vector<std::string> lines;
  std::istringstream all(words);
  for (std::string word; all >> word;) {
    if (lines.empty() || width_of(lines.back() + ' ' + word) > width) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return lines;
}

}  // namespace fourcorner::app::viewer
