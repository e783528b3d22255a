#include "io/recording/stack.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "core/text.hpp"

namespace fourcorner::io {
namespace {

std::string_view imagej_value(std::string_view description, const std::string& key) {
  const std::size_t at = description.find('\n' + key + '=');
  if (at == std::string::npos) return {};
  description.remove_prefix(at + key.size() + 2);
  return description.substr(0, description.find('\n'));
}

std::int64_t imagej_count(const std::string& description, const std::string& key) {
  return std::max(std::atoll(std::string(imagej_value(description, key)).c_str()), 1LL);
}

Axes imagej_axes(const std::string& description) {
  const auto size = [&](const char* key) {
    return std::min(imagej_count(description, key), max_pages);
  };
  return {{'C', size("channels")}, {'Z', size("slices")}, {'T', size("frames")}};
}

std::string imagej_without_axes(const std::string& description) {
  std::istringstream lines(description);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    const std::string key = line.substr(0, line.find('='));
    if (key != "images" && key != "channels" && key != "slices" && key != "frames" &&
        key != "hyperstack" && key != "mode")
      kept += line + '\n';
  }
  return kept;
}

struct Shaped {
  std::vector<std::int64_t> shape;
  std::string axes;
  bool is_truncated = false;
};

Shaped parse_shaped(const std::string& description) {
  try {
    const auto json = nlohmann::json::parse(description);
    const auto is_length = [](const nlohmann::json& each) { return each.is_number_unsigned(); };
    if (!std::all_of(json.at("shape").begin(), json.at("shape").end(), is_length)) return {};
    return {json.at("shape"), json.value("axes", ""), json.value("truncated", false)};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

/// A shape alone does not say which axes lie within a page, but the number of pages does. Of those
/// before, one is Z; two are T and Z; and of the two behind T, the shorter is C.
Axes tifffile_axes(const Shaped& shaped, std::int64_t pages) {
  const bool is_named = shaped.axes.size() == shaped.shape.size();
  Axes axes;
  for (std::size_t i = 0; i < shaped.shape.size(); ++i) {
    const char name = is_named ? shaped.axes[i] : 'Q';
    const std::int64_t length = std::clamp<std::int64_t>(shaped.shape[i], 1, max_pages);
    // An axis of length 1 counts too, since it tells what the others are.
    if (pages_along(axes) >= pages && (length > 1 || i + 2 >= shaped.shape.size())) break;
    if (name != 'S') axes.emplace(axes.begin(), name, length);
  }
  const auto is_unnamed = [](const auto& axis) { return axis.first == 'Q' || axis.first == 'I'; };
  if (!std::ranges::all_of(axes, is_unnamed)) return axes;
  std::string_view names = "ZT";
  if (axes.size() > 2) names = axes[0].second < axes[1].second ? "CZT" : "ZCT";
  for (std::size_t i = 0; i < std::min(axes.size(), names.size()); ++i) axes[i].first = names[i];
  return axes;
}

double number_in(std::string_view text) {
  double value = NAN;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

std::int64_t pages_along(const Axes& axes) {
  std::int64_t pages = 1;
  for (const auto& [name, size] : axes) pages = std::min(pages * size, max_pages * max_pages);
  return pages;
}

Page page_along(const Axes& axes, std::int64_t number, int position) {
  Page page{.place = {.position = position}, .planes = 1};
  for (int positions = 1; const auto& [name, size] : axes) {
    const auto at = static_cast<int>(number % size);
    number /= size;
    if (const std::size_t axis = std::string_view("TZC").find(name); axis != std::string::npos) {
      page.place.*stack_axes[axis] = at;
    } else {
      page.place.position += at * std::exchange(positions, positions * size);
    }
    if (name == 'Z') page.planes = static_cast<int>(size);
  }
  return page;
}

double nanometres(std::string_view number, std::string_view unit, double times) {
  // ImageJ takes any name, so they are known by their stems. Each has its own size in nanometres.
  static const std::regex spelling(R"(\s*(.*?)(?:m|met(?:er|re)s?)\.?\s*)");
  static const std::map<std::string, double> prefixes{
      {"p", 1e-3}, {"pico", 1e-3}, {"n", 1},         {"nano", 1},      {"u", 1e3},  {"µ", 1e3},
      {"μ", 1e3},  {"\xB5", 1e3},  {"\\u00b5", 1e3}, {"\\u03bc", 1e3}, {"mu", 1e3}, {"micro", 1e3},
      {"m", 1e6},  {"milli", 1e6}, {"c", 1e7},       {"centi", 1e7},   {"", 1e9}};
  static const std::map<std::string, double> others{
      {"micron", 1e3},   {"microns", 1e3},   {"µ", 1e3},       {"Å", 0.1},        {"\\u00c5", 0.1},
      {"angstrom", 0.1}, {"angstroms", 0.1}, {"inch", 2.54e7}, {"inches", 2.54e7}};
  const std::string name = lower_case(std::string(unit.substr(0, 32)));
  std::smatch found;
  double size = others.contains(name) ? others.at(name) : 0;
  if (std::regex_match(name, found, spelling) && prefixes.contains(found[1]))
    size = prefixes.at(found[1]);
  const double length = std::abs(number_in(number)) * times * size;
  return std::isfinite(length) ? length : 0;
}

double if_square(double width, double height) {
  return height == 0 || std::abs(height - width) <= 0.05 * width ? width : 0;
}

std::optional<double> seconds_of(std::string_view number, std::string_view unit) {
  static const std::map<std::string_view, std::pair<double, double>> units{
      {"ns", {1, 1e9}},   {"us", {1, 1e6}},  {"µs", {1, 1e6}},    {"ms", {1, 1e3}},
      {"msec", {1, 1e3}}, {"s", {1, 1}},     {"sec", {1, 1}},     {"min", {60, 1}},
      {"h", {3600, 1}},   {"hr", {3600, 1}}, {"hour", {3600, 1}}, {"d", {86400, 1}}};
  if (!units.contains(unit) || !std::isfinite(number_in(number))) return {};
  return number_in(number) * units.at(unit).first / units.at(unit).second;
}

StackKind kind_of_stack(const std::string& description) {
  if (description.starts_with("ImageJ=")) return StackKind::imagej;
  if (description.starts_with('{') && !parse_shaped(description).shape.empty())
    return StackKind::tifffile;
  const bool is_ome = description.find("openmicroscopy.org/Schemas/OME") != std::string::npos;
  return is_ome ? StackKind::ome : StackKind::plain;
}

std::int64_t pages_behind_one_directory(const std::string& description, std::int64_t page_samples) {
  if (description.starts_with("ImageJ=")) return imagej_count(description, "images");
  const Shaped shaped = parse_shaped(description);
  if (!shaped.is_truncated) return 0;
  double samples = 1;
  for (const std::int64_t size : shaped.shape) samples *= static_cast<double>(size);
  return std::llround(std::clamp(samples / static_cast<double>(page_samples), 0.0, 1e15));
}

VoxelSize imagej_voxel_size(const std::string& description, const TiffDirectory& fields) {
  if (kind_of_stack(description) != StackKind::imagej) return {};
  const TiffField* const counted_by = find_field(fields, TIFFTAG_RESOLUTIONUNIT);
  const bool counts_by_cm = counted_by != nullptr && counted_by->number() == RESUNIT_CENTIMETER;
  const std::string_view unit = imagej_value(description, "unit");
  const std::string_view own = imagej_value(description, "zunit");
  std::string_view step = imagej_value(description, "spacing");
  // ImageJ leaves out a step of 1.
  if (step.empty() && imagej_count(description, "slices") > 1) step = "1";
  const auto size_by = [&](std::uint16_t tag) {
    const TiffField* const pixels = find_field(fields, tag);
    return pixels == nullptr ? 0
                             : nanometres("1", counts_by_cm ? "cm" : unit, 1 / pixels->fraction());
  };
  return {if_square(size_by(TIFFTAG_XRESOLUTION), size_by(TIFFTAG_YRESOLUTION)),
          nanometres(step, own.empty() ? unit : own)};
}

Member member_of(const std::filesystem::path& file,
                 const std::map<std::int64_t, std::string>& descriptions, std::int64_t pages) {
  const std::string& first = descriptions.begin()->second;
  const StackKind kind = kind_of_stack(first);
  if (kind == StackKind::ome) return ome_member(file, first, pages);
  if (kind == StackKind::plain || pages == 1) return {};
  const std::string_view unit = imagej_value(first, "tunit");
  const auto interval = seconds_of(imagej_value(first, "finterval"), unit.empty() ? "s" : unit);
  // A loop that writes one moment at a time leaves many series of one shape.
  const bool is_repeated = std::ranges::all_of(descriptions, [&](const auto& series) {
    return parse_shaped(series.second).shape == parse_shaped(first).shape;
  });
  if (is_repeated && std::ssize(descriptions) == pages) return {};
  // One axis without a name says no more than the number of pages does.
  if (kind == StackKind::tifffile && descriptions.size() == 1 && parse_shaped(first).axes.empty() &&
      tifffile_axes(parse_shaped(first), pages).size() == 1)
    return {};
  std::vector<Page> placed;
  int position = 0;
  int moment = 0;
  // tifffile describes each series in its first page.
  for (auto series = descriptions.begin(); series != descriptions.end(); ++series) {
    const std::int64_t end =
        std::next(series) == descriptions.end() ? pages : std::next(series)->first;
    const std::int64_t count = end - series->first;
    const Axes axes = kind == StackKind::imagej
                          ? imagej_axes(first)
                          : tifffile_axes(parse_shaped(series->second), count);
    if (pages_along(axes) != count) return {};
    for (std::int64_t number = 0; number < count; ++number) {
      Page& page = placed.emplace_back(page_along(axes, number, position));
      page.id.frame = series->first + number;
      page.place.time += moment;
      if (interval) page.seconds = *interval * page.place.time;
    }
    if (is_repeated && std::ranges::count(axes, 'T', &Axes::value_type::first) == 0) {
      ++moment;
    } else {
      position = placed.back().place.position + 1;
    }
  }
  return {std::make_shared<Recording>(Recording::Kind::axes, std::vector{file.string()},
                                      std::move(placed))};
}

std::string restate_stack(const std::string& description, const StackChange& change,
                          Warnings& warnings) {
  const StackKind kind = kind_of_stack(description);
  if (kind == StackKind::plain) return description;
  if (change.lost_pages) {
    warnings.left_behind(
        "the stack's axes, since the result does not have the pages that they describe");
    return kind == StackKind::imagej ? imagej_without_axes(description) : "";
  }
  if (kind == StackKind::ome) return restate_ome(description, change);
  if (kind == StackKind::imagej) return description;
  Shaped shaped = parse_shaped(description);
  if (!shaped.is_truncated && !change.turned_grey && change.crops.empty()) return description;
  auto json = nlohmann::json::parse(description);
  json.erase("truncated");
  for (const auto& [whole, part] : change.crops) {
    const auto found = std::ranges::find_end(shaped.shape, std::array{whole.height, whole.width});
    if (found.empty()) continue;
    const auto rows = found.begin() - shaped.shape.begin();
    json["shape"][rows] = part.height;
    json["shape"][rows + 1] = part.width;
  }
  if (change.turned_grey && shaped.shape.size() >= 3) {
    const std::size_t samples = shaped.shape.size() - (change.is_planar ? 3 : 1);
    json["shape"].erase(samples);
    if (shaped.axes.size() == shaped.shape.size()) json["axes"] = shaped.axes.erase(samples, 1);
  }
  return json.dump();
}

}  // namespace fourcorner::io
