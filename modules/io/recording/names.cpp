// What the names of a folder's files say about their axes and times.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <regex>
#include <set>

#include "core/text.hpp"
#include "io/recording/find.hpp"
#include "io/recording/stack.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;

/// A name, less what numbers T, Z and C. Such a part is a byte from 1 to 3 in `pattern`.
struct AxisName {
  std::string pattern;
  std::array<std::string, 3> parts{};
};

AxisName parse_name(const std::string& name) {
  // Micro-Manager 1 has the time, the channel's name and the plane.
  static const std::regex positional(R"(img_(\d{9})_(.+)_(\d{3})\.tif)");
  static const std::regex axis(
      R"((?:(time|tp|t)|(slice|plane|z)|(channel|ch|c))[_-]?(\d{1,9})(?!\.?\d))");
  if (std::smatch found; std::regex_match(name, found, positional))
    return {"img_\1_\3_\2.tif", {found[1], found[3], found[2]}};
  AxisName parsed{name};
  const std::string lower = lower_case(name);
  const std::vector<std::smatch> all(std::sregex_iterator(lower.begin(), lower.end(), axis), {});
  for (const std::smatch& found : std::views::reverse(all)) {
    const int which = found[1].matched ? 0 : found[2].matched ? 1 : 2;
    const auto at = found.position();
    // It must start a word, as it does in "a_t3" and in "cellsT3", but not in "DSC0003".
    const bool is_in_word = at > 0 && std::isalpha(lower[at - 1] & 255) != 0 &&
                            (name[at - 1] != lower[at - 1] || name[at] == lower[at]);
    if (is_in_word || !parsed.parts[which].empty()) continue;
    parsed.parts[which] = found[4];
    parsed.pattern.replace(found.position(4), found.length(4), 1, static_cast<char>(which + 1));
  }
  return parsed;
}

std::string spelt(const AxisName& name) {
  std::string text;
  for (const char letter : name.pattern)
    text += letter >= 1 && letter <= 3 ? name.parts[letter - 1] : std::string(1, letter);
  return text;
}

/// The start of the file in which Micro-Manager describes separate images.
struct Summary {
  explicit Summary(const fs::path& folder) {
    text.resize(
        std::ifstream(folder / "metadata.txt").read(text.data(), std::ssize(text)).gcount());
  }

  double length(const std::string& key) const {
    const std::size_t at = text.find('"' + key + '"');
    return at == std::string::npos
               ? 0
               : nanometres(
                     text.substr(
                         std::min(text.find_first_not_of("\": ", at + key.size() + 1), text.size()),
                         32),
                     "um");
  }
  /// A part is a number, or else the name of a channel, which goes by its place in the list.
  std::pair<std::size_t, std::string> order_of(const std::string& part) const {
    if (std::ranges::all_of(part, is_digit) && part.size() < 10)
      return {std::atol(part.c_str()), ""};
    return {text.find('"' + part + '"', text.find("\"ChNames\"")), part};
  }

  std::string text = std::string(1 << 16, '\0');
};

using AxisValues =
    std::array<std::map<std::pair<std::size_t, std::string>, std::pair<int, std::string>>, 3>;

/// A name that the others imply. Time may skip, but the planes of a volume cannot.
std::optional<std::string> absent_name(const AxisValues& values,
                                       const std::set<std::array<int, 3>>& present, AxisName name) {
  std::vector<std::size_t> planes;
  for (const auto& [order, value] : values[1]) planes.push_back(order.first);
  std::size_t step = SIZE_MAX / 2;
  for (std::size_t i = 1; i < planes.size(); ++i) step = std::min(step, planes[i] - planes[i - 1]);
  for (std::size_t i = 1; i < planes.size(); ++i) {
    if (planes[i] - planes[i - 1] < 2 * step) continue;
    name.parts[1] = fmt::format("{:0{}}", planes[i - 1] + step, name.parts[1].size());
    return spelt(name);
  }
  for (const auto& time : std::views::values(values[0])) {
    for (const auto& plane : std::views::values(values[1])) {
      for (const auto& channel : std::views::values(values[2])) {
        if (!present.contains({time.first, plane.first, channel.first}))
          return spelt({name.pattern, {time.second, plane.second, channel.second}});
      }
    }
  }
  return {};
}

/// The pages of a stack without axes take the first that the names leave free.
std::vector<Page> own_pages(const Recording& own, const AxisValues& values) {
  if (own.kind() == Recording::Kind::axes) return own.pages();
  std::vector<Page> pages(own.rank_of({}).second);
  for (int i = 0; i < std::ssize(pages); ++i) {
    pages[i].id.frame = i;
    (values[1].size() > 1 ? pages[i].place.time : pages[i].place.plane) = i;
  }
  return pages;
}

}  // namespace

std::string axis_pattern(const fs::path& file) {
  const AxisName name = parse_name(file.filename());
  return name.parts == AxisName{}.parts ? "" : file.parent_path() / lower_case(name.pattern);
}

std::shared_ptr<Recording> join_by_names(const std::vector<const Recording*>& parts) {
  const fs::path folder = fs::path(parts.front()->files().front()).parent_path();
  const Summary summary(folder);
  std::vector<std::string> files;
  std::vector<AxisName> names;
  AxisValues values;
  for (const Recording* part : parts) {
    names.push_back(parse_name(fs::path(files.emplace_back(part->files().front())).filename()));
    for (int axis = 0; axis < 3; ++axis)
      values[axis][summary.order_of(names.back().parts[axis])].second = names.back().parts[axis];
  }
  for (auto& axis : values) {
    for (int rank = 0; auto& [order, value] : axis) value.first = rank++;
  }
  const VoxelSize voxel{summary.length("PixelSize_um"), summary.length("z-step_um")};
  std::set<std::array<int, 3>> present;
  std::vector<Page> pages;
  for (int file = 0; file < std::ssize(files); ++file) {
    std::array<int, 3> at{};
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = values[axis].at(summary.order_of(names[file].parts[axis])).first;
    if (!present.insert(at).second) return nullptr;
    for (Page page : own_pages(*parts[file], values)) {
      for (int axis = 0; axis < 3; ++axis) {
        // An axis cannot run both through a file and across the names.
        if (values[axis].size() > 1 && page.place.*stack_axes[axis] > 0) return nullptr;
        page.place.*stack_axes[axis] += at[axis];
      }
      page.id.file = file;
      page.voxel = page.voxel.or_else(voxel);
      pages.push_back(page);
    }
  }
  // Single images of one moment and plane are more likely a series, such as "c1" and "c2".
  if (values[0].size() == 1 && values[1].size() == 1 && pages.size() == files.size())
    return nullptr;
  int planes = 1;
  for (const Page& page : pages) planes = std::max(planes, page.place.plane + 1);
  for (Page& page : pages) page.planes = planes;
  const auto recording =
      std::make_shared<Recording>(Recording::Kind::axes, std::move(files), std::move(pages));
  if (!summary.text.empty()) recording->described_by = folder / "metadata.txt";
  if (const auto absent = absent_name(values, present, names.front()))
    recording->missing[0] = folder / *absent;
  return recording;
}

std::optional<double> seconds_in_name(const fs::path& file) {
  // As in "a_250ms", "a_t0.15", TUM's "1305031102.175304" and EuRoC's nanoseconds.
  static const std::regex stamp(
      R"((?:.*[^\d.])?(\d+(?:\.\d+)?)_?(ms|s|sec|min)|(?:.*[^a-z])?t[_=-]?(\d+\.\d+)|(\d{9,10}\.\d+)|(\d{19}))");
  const std::string stem = lower_case(file.stem());
  std::smatch found;
  if (!std::regex_match(stem, found, stamp)) return {};
  if (found[1].matched) return seconds_of(found.str(1), found.str(2));
  return found[5].matched ? seconds_of(found.str(5), "ns")
                          : seconds_of(found.str(3) + found.str(4), "s");
}

}  // namespace fourcorner::io
