// What the names of a folder's files say about their axes and times.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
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

/// It does so in "a_t3" and in "cellsT3", but not in "DSC0003".
bool starts_word(const std::string& name, std::size_t at) {
  const auto is = [&](std::size_t place, int (*kind)(int)) { return kind(name[place] & 255) != 0; };
  return at == 0 || !is(at - 1, isalpha) || (is(at - 1, islower) && is(at, isupper));
}

/// What comes before a plate's row B or D in the names. Behind that, "C3" is a well too.
std::set<std::string> before_wells(const std::vector<const Recording*>& files) {
  static const std::regex well(R"([bd]\d)", std::regex::icase);
  std::set<std::string> starts;
  for (const Recording* file : files) {
    const std::string name = fs::path(file->files().front()).filename();
    for (std::sregex_iterator next(name.begin(), name.end(), well), end; next != end; ++next) {
      if (starts_word(name, next->position())) starts.insert(name.substr(0, next->position()));
    }
  }
  return starts;
}

AxisName parse_name(const std::string& name, const std::set<std::string>& before_wells) {
  // Micro-Manager 1 has the time, the channel's name and the plane.
  static const std::regex positional(R"(img_(\d{9})_(.+)_(\d{3})\.tif)");
  // The first choice passes over a date and time, whose T and Z are no axes.
  static const std::regex axis(
      R"((?:19|20)\d\d-?\d\d-?\d\dt\d\d[-:_.]?\d\d[-:_.\d]*z?|)"
      R"((?:(time|tp|t)|(slice|plane|z)|(channel|ch|c))_?(-?\d{1,9}(?:\.\d{1,9})?)(?!\.?\d))");
  if (std::smatch found; std::regex_match(name, found, positional))
    return {"img_\1_\3_\2.tif", {found[1], found[3], found[2]}};
  AxisName parsed{name};
  const std::string lower = lower_case(name);
  const std::vector<std::smatch> all(std::sregex_iterator(lower.begin(), lower.end(), axis), {});
  for (const std::smatch& found : std::views::reverse(all)) {
    const int which = found[1].matched ? 0 : found[2].matched ? 1 : 2;
    const auto at = found.position();
    const bool is_well = found[3] == "c" && before_wells.contains(name.substr(0, at));
    if (!found[4].matched || is_well || !starts_word(name, at) || !parsed.parts[which].empty())
      continue;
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
    if (at == std::string::npos) return 0;
    const std::size_t number = text.find_first_not_of("\": ", at + key.size() + 1);
    return nanometres(text.substr(std::min(number, text.size()), 32), "um");
  }
  /// A part is a number, or else the name of a channel, which goes by its place in the list.
  double order_of(const std::string& part) const {
    double number = 0;
    const char* const end = part.data() + part.size();
    if (std::from_chars(part.data(), end, number).ptr == end && std::isfinite(number))
      return number;
    return static_cast<double>(text.find('"' + part + '"', text.find("\"ChNames\"")));
  }

  std::string text = std::string(1 << 16, '\0');
};

/// The parts that the names have for one axis, in order.
class AxisValues {
 public:
  AxisValues(const std::vector<AxisName>& names, int axis, const Summary& summary) {
    for (const AxisName& name : names) ranks_[name.parts[axis]];
    // A dash is a sign only if some numbers lack it.
    const bool has_dashes = ranks_.rbegin()->first.starts_with('-');
    for (const std::string& part : std::views::keys(ranks_))
      ordered.emplace_back(summary.order_of(part.substr(has_dashes ? 1 : 0)), part);
    std::ranges::sort(ordered);
    for (int rank = 0; const auto& [number, part] : ordered) ranks_[part] = rank++;
  }

  int rank_of(const std::string& part) const { return ranks_.at(part); }
  bool varies() const { return ordered.size() > 1; }

  /// The first number that even steps would have, and that is not there.
  std::optional<std::string> gap() const {
    const auto step_to = [&](std::size_t i) { return ordered[i].first - ordered[i - 1].first; };
    double step = INFINITY;
    for (std::size_t i = 1; i < ordered.size(); ++i) step = std::min(step, step_to(i));
    for (std::size_t i = 1; i < ordered.size(); ++i) {
      // Depths in names may be rounded.
      if (step > 0 && step_to(i) > 1.75 * step)
        return fmt::format("{:0{}.9g}", ordered[i - 1].first + step, ordered[i - 1].second.size());
    }
    return {};
  }

  std::vector<std::pair<double, std::string>> ordered;

 private:
  std::map<std::string, int> ranks_;
};

using NamedAxes = std::array<AxisValues, 3>;

/// A name that the others imply. Time may skip, but the planes of a volume cannot.
std::optional<std::string> absent_name(const NamedAxes& axes,
                                       const std::set<std::array<int, 3>>& present, AxisName name,
                                       Links links) {
  if (const auto gap = axes[1].gap(); gap && links == Links::volumes) {
    name.parts[1] = *gap;
    return spelt(name);
  }
  for (const auto& time : std::views::values(axes[0].ordered)) {
    for (const auto& plane : std::views::values(axes[1].ordered)) {
      for (const auto& channel : std::views::values(axes[2].ordered)) {
        if (!present.contains(
                {axes[0].rank_of(time), axes[1].rank_of(plane), axes[2].rank_of(channel)}))
          return spelt({name.pattern, {time, plane, channel}});
      }
    }
  }
  return {};
}

/// The pages of a stack without axes take the first that the names leave free.
std::vector<Page> own_pages(const Recording& own, const NamedAxes& axes) {
  if (own.kind() == Recording::Kind::axes) return own.pages();
  std::vector<Page> pages(own.rank_of({}).second);
  for (int i = 0; i < std::ssize(pages); ++i) {
    pages[i].id.frame = i;
    (axes[1].varies() ? pages[i].place.time : pages[i].place.plane) = i;
  }
  return pages;
}

/// Returns null if the files do not fit together.
std::shared_ptr<Recording> join(const std::vector<const Recording*>& parts,
                                const std::vector<AxisName>& names, Links links) {
  std::vector<std::string> files(parts.size());
  std::ranges::transform(parts, files.begin(), [](auto* part) { return part->files().front(); });
  const fs::path folder = fs::path(files.front()).parent_path();
  const Summary summary(folder);
  const NamedAxes axes{{{names, 0, summary}, {names, 1, summary}, {names, 2, summary}}};
  const bool has_only_channels = !axes[0].varies() && !axes[1].varies();
  // Single images of one moment and plane are more likely a series, such as "c1" and "c2".
  if (has_only_channels && parts.front()->is_one_image() && summary.text.empty()) return nullptr;
  const VoxelSize voxel{summary.length("PixelSize_um"), summary.length("z-step_um")};
  const std::vector<double> seconds = seconds_in_names(files);
  const std::size_t length = own_pages(*parts.front(), axes).size();
  std::set<std::array<int, 3>> present;
  std::vector<Page> pages;
  int planes = 1;
  for (int file = 0; file < std::ssize(files); ++file) {
    std::array<int, 3> at{};
    for (int axis = 0; axis < 3; ++axis) at[axis] = axes[axis].rank_of(names[file].parts[axis]);
    const std::vector<Page> own = own_pages(*parts[file], axes);
    if (!present.insert(at).second || (has_only_channels && own.size() != length)) return nullptr;
    for (Page page : own) {
      for (int axis = 0; axis < 3; ++axis) {
        // An axis cannot run both through a file and across the names.
        if (axes[axis].varies() && page.place.*stack_axes[axis] > 0) return nullptr;
        page.place.*stack_axes[axis] += at[axis];
      }
      page.id.file = file;
      page.voxel = page.voxel.or_else(voxel);
      if (axes[0].varies() && !seconds.empty()) page.seconds = seconds[file];
      planes = std::max(planes, page.place.plane + 1);
      pages.push_back(page);
    }
  }
  for (Page& page : pages) page.planes = planes;
  auto recording =
      std::make_shared<Recording>(Recording::Kind::axes, std::move(files), std::move(pages));
  if (!summary.text.empty()) recording->described_by = folder / "metadata.txt";
  if (links == Links::none) return recording;
  if (const auto absent = absent_name(axes, present, names.front(), links))
    recording->missing[0] = folder / *absent;
  return recording;
}

}  // namespace

std::vector<std::shared_ptr<Recording>> join_by_names(const std::vector<const Recording*>& files,
                                                      Links links) {
  struct Group {
    std::vector<const Recording*> parts;
    std::vector<AxisName> names;
  };
  const std::set<std::string> wells = before_wells(files);
  // A stack never joins single images.
  std::map<std::pair<std::string, bool>, Group> groups;
  for (const Recording* file : files) {
    AxisName name = parse_name(fs::path(file->files().front()).filename(), wells);
    Group& group = groups[{lower_case(name.pattern), file->is_one_image()}];
    group.parts.push_back(file);
    group.names.push_back(std::move(name));
  }
  std::vector<std::shared_ptr<Recording>> joined;
  for (const auto& [parts, names] : std::views::values(groups)) {
    if (auto set = parts.size() > 1 ? join(parts, names, links) : nullptr) joined.push_back(set);
  }
  return joined;
}

std::vector<double> seconds_in_names(const std::vector<std::string>& files) {
  // As in "a_250ms", "a_1min20s", "a_t0.15", TUM's "1305031102.175304" and EuRoC's nanoseconds.
  static const std::regex stamp(
      R"((?:.*?[^\d.])??(?:(\d+)h)?(?:(\d+)m(?:in)?)?(\d+(?:\.\d+)?)_?(ms|s|sec|min)|)"
      R"((?:.*[^a-z])?t[_=-]?(\d+\.\d+)|(\d{9,10}\.\d+)|(\d{19}))");
  std::vector<double> seconds;
  for (const fs::path file : files) {
    const std::string stem = lower_case(file.stem());
    std::smatch found;
    if (!std::regex_match(stem, found, stamp)) return {};
    const auto part = [&](int group, const std::string& unit) {
      return seconds_of(found.str(group), unit).value_or(0);
    };
    seconds.push_back(part(1, "h") + part(2, "min") + part(3, found.str(4)) + part(5, "s") +
                      part(6, "s") + part(7, "ns"));
  }
  return seconds;
}

}  // namespace fourcorner::io
