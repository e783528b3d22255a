#include "batch/page/page.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cfloat>
#include <cmath>
#include <fstream>
#include <opencv2/core/utility.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "batch/page/close_up.hpp"
#include "core/text.hpp"
#include "filter/report.hpp"
#include "fourcorner/error.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::batch {
namespace {

/// More would make the page too heavy to open.
constexpr std::ptrdiff_t most_close_ups = 100;
constexpr std::string_view first_line = "<!DOCTYPE html><!-- fourcorner report -->";
constexpr const char* style =
    "body{font:15px/1.4 system-ui,sans-serif;margin:2em auto;max-width:60em;padding:0 1em}"
    "section{border-top:1px solid #8886;padding:.5em "
    "0;content-visibility:auto;contain-intrinsic-size:auto 4em}"
    "h3{font-size:1em;margin:0;overflow-wrap:anywhere}ul,p{margin:.2em 0}"
    "figure{display:inline-block;margin:.4em .5em 0 0}img{display:block;image-rendering:pixelated}"
    "figcaption,small{opacity:.7;font-size:.85em}:root{color-scheme:light dark}";

std::string in_base64(const std::vector<std::uint8_t>& bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    unsigned bits = 0;
    for (std::size_t i = at; i < at + 3; ++i)
      bits = bits << 8U | (i < bytes.size() ? bytes[i] : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += at + i <= bytes.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

std::string data_url_of(const cv::Mat& picture) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = picture.cols;
  png.height = picture.rows;
  png.format = picture.channels() == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_BGR;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::vector<std::uint8_t> bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, picture.data, 0, nullptr) == 0)
    throw Error(png.message);
  bytes.resize(size);
  return "data:image/png;base64," + in_base64(bytes);
}

pugi::xml_node add(pugi::xml_node parent, const char* tag, const std::string& text = "") {
  pugi::xml_node child = parent.append_child(tag);
  child.text() = text.c_str();
  return child;
}

struct Figures {
  std::vector<std::pair<std::string, std::string>> each{};  ///< It has captions and their pictures.
  std::string note{};
};

Figures figures_of(const Finished& finished) {
  try {
    const CloseUp shown = close_up_of(finished);
    const std::string frame = finished.most_changed_frame > 0
                                  ? fmt::format(" in frame {}", finished.most_changed_frame)
                                  : "";
    return {
        {{"Before", data_url_of(shown.before)},
         {"After", data_url_of(shown.after)},
         {fmt::format("Difference, up to ±{:.3g}", shown.largest), data_url_of(shown.difference)}},
        fmt::format("At full size, from ({}, {}){}.", shown.box.x, shown.box.y, frame)};
  } catch (const std::exception& error) {
    return {{}, "No pictures: " + as_text(error.what())};
  }
}

void add_result(pugi::xml_node body, const Finished& finished, const Figures* figures) {
  const pugi::xml_node section = add(body, "section");
  add(section, "h3", finished.input);
  add(section, "p",
      std::isnan(finished.change) ? "The change was not measured."
      : finished.change == 0      ? "Unchanged."
                                  : fmt::format("Changed by {:.3g}%.", 100 * finished.change));
  const pugi::xml_node list = finished.findings.empty() ? pugi::xml_node() : add(section, "ul");
  for (const std::string& line : filter::lines_for(finished.findings)) add(list, "li", line);
  if (figures == nullptr) return;
  for (const auto& [caption, url] : figures->each) {
    pugi::xml_node figure = add(section, "figure");
    pugi::xml_node image = figure.append_child("img");
    image.append_attribute("alt") = caption.c_str();
    image.append_attribute("src") = url.c_str();
    add(figure, "figcaption", caption);
  }
  add(add(section, "p"), "small", figures->note);
}

void add_list(pugi::xml_node body, const char* title, const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  const pugi::xml_node details = add(body, "details");
  add(details, "summary", fmt::format("{}: {}", title, lines.size()));
  const pugi::xml_node list = add(details, "ul");
  for (const std::string& line : lines) add(list, "li", line);
}

}  // namespace

std::filesystem::path write_page(const std::filesystem::path& folder, const Report& report) {
  std::filesystem::path path = folder / "report.html";
  if (std::string line; std::getline(std::ifstream(path), line) && line != first_line)
    throw OutputError(path.string() + " is not a report that fourcorner wrote; move it away first");
  std::vector<Finished> ranked = report.finished;
  std::ranges::stable_sort(ranked, std::greater(), [](const Finished& each) {
    return std::isnan(each.change) ? DBL_MIN : each.change;
  });
  const auto changed =
      std::ranges::count_if(ranked, [](const Finished& each) { return each.change != 0; });
  std::vector<Figures> figures(std::min(changed, most_close_ups));
  cv::parallel_for_(
      {0, static_cast<int>(figures.size())},
      [&](const cv::Range& range) {
        for (int i = range.start; i < range.end; ++i) figures[i] = figures_of(ranked[i]);
      },
      4);

  pugi::xml_document page;
  pugi::xml_node html = page.append_child("html");
  html.append_attribute("lang") = "en";
  pugi::xml_node head = html.append_child("head");
  head.append_child("meta").append_attribute("charset") = "utf-8";
  const std::string title = "Results in " + as_text(folder);
  add(head, "title", title);
  add(head, "style", style);
  const pugi::xml_node body = add(html, "body");
  add(body, "h1", title);
  add(body, "p",
      fmt::format("{} done, of which {} are unchanged. The change is the rms difference over the "
                  "input's standard deviation. The most changed come first{}.",
                  report.done, report.done - changed,
                  changed > most_close_ups
                      ? fmt::format(", and the first {} have pictures", most_close_ups)
                      : ""));
  add_list(body, "Failed", report.failed);
  add_list(body, "Missing", report.missing);
  add_list(body, "Skipped", report.skipped);
  add_list(body, "Warnings", report.warnings);
  for (std::size_t i = 0; i < ranked.size(); ++i)
    add_result(body, ranked[i], i < figures.size() ? &figures[i] : nullptr);

  std::ostringstream text;
  text << first_line << '\n';
  page.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  io::AtomicFile file(path);
  file.write(text.view());
  file.commit();
  return path;
}

}  // namespace fourcorner::batch
