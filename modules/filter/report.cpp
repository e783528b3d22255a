#include "filter/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/frame_layout.hpp"
#include "core/frame_rules.hpp"

namespace fourcorner::filter {

/// Two filters that may take the same pattern are judged together.
static void warn_of_nothing_found(const Options& options, const std::set<int>& finders,
                                  Result& result) {
  std::map<std::string_view, std::set<int, std::greater<>>> groups;
  for (const Filter& filter : options.filters) {
    const Descriptor& own = descriptor_of(filter);
    if (searches(filter) && !own.looks_for.empty())
      groups[own.yields_to.empty() ? filter.type() : own.yields_to].insert(index_of(filter));
  }
  for (const auto& [name, group] : groups) {
    if (std::ranges::any_of(group, [&](int each) { return finders.contains(each); })) continue;
    std::vector<std::string> types;
    Names sought;
    for (const int each : group) {
      types.emplace_back(table()[each].defaults.type());
      sought.push_back(table()[each].looks_for);
    }
    result.diagnostics.push_back(
        {codes::nothing_found,
         fmt::format("{} found no {}", fmt::join(types, " and "), fmt::join(sought, " or ")),
         types});
  }
}

std::vector<Finding> kinds_of_findings() {
  std::vector<Finding> kinds;
  for (const Descriptor& each : table()) {
    if (each.finding != nullptr) kinds.push_back(each.finding({}, {}));
  }
  return kinds;
}

const Descriptor& finder_of(const Finding& finding) {
  return *std::ranges::find_if(table(), [&](const Descriptor& each) {
    return each.finding != nullptr && each.finding({}, {}).kind == finding.kind;
  });
}

std::string words_for(const Finding& finding) {
  if (const auto words = finder_of(finding).words) return words(finding);
  std::string text = finding.kind + ":";
  for (const auto& [name, value] : finding.values) {
    if (const auto* number = std::get_if<float>(&value))
      text += fmt::format(" {} {:.3g},", name, *number);
    if (const auto* whole = std::get_if<int>(&value)) text += fmt::format(" {} {},", name, *whole);
    if (const auto* word = std::get_if<std::string>(&value))
      text += fmt::format(" {} {},", name, *word);
  }
  text.pop_back();
  return text;
}

std::vector<std::string> lines_for(const std::vector<Finding>& findings) {
  constexpr int most = 4;
  std::vector<std::string> lines;
  std::set<std::string> said;
  std::map<std::pair<std::string, bool>, int> counts;
  for (const Finding& each : findings) {
    // Most are the same in each colour.
    const std::string words = words_for(each);
    if (!said.insert(words).second || ++counts[{each.kind, each.is_applied}] > most) continue;
    lines.push_back(fmt::format("{}{} (confidence {:.2f})",
                                each.is_applied ? "" : "in doubt, and left alone: ", words,
                                each.confidence));
  }
  for (const auto& [which, count] : counts) {
    if (count > most)
      lines.push_back(fmt::format("and {} more {}{}", count - most, which.first,
                                  which.second ? "" : " in doubt"));
  }
  return lines;
}

bool keeps_log(const Options& options) { return log_capacity(options, {1, 1}, 1) > 0; }

std::size_t log_capacity(const Options& options, algo::Extent size, int channels) {
  std::size_t entries = 0;
  for (const Filter& each : options.filters) {
    const Descriptor& own = descriptor_of(each);
    if (own.finding != nullptr) entries += own.max_findings(size);
  }
  // Each of two fields has its own.
  return 2 * entries * channels;
}

void report(std::span<const LogEntry> log, const Options& options, Result& result) {
  const Frame& frame = result.input;
  const Placement placement{region_in(options.region, frame.size()),
                            FrameLayout(frame.info).has_fields ? 2 : 1, frame.info.resolution};
  std::set<int> finders;
  const auto add = [&](const Finding& finding, int finder) {
    (finding.is_applied ? result.findings : result.doubtful).push_back(finding);
    if (finding.is_applied) finders.insert(finder);
  };
  for (const Filter& each : options.filters) {
    if (!each.known) continue;
    for (const Finding& finding : each.known->findings) add(finding, index_of(each));
  }
  for (const LogEntry& entry : log) {
    Finding finding = table()[entry.filter].finding(entry, placement);
    finding.confidence = entry.verdict.confidence;
    finding.is_applied = entry.verdict.is_applied != 0;
    add(finding, entry.filter);
  }
  std::ranges::stable_sort(result.findings, std::greater(), [](const Finding& each) {
    const auto* const box = each.find<cv::Rect>("box");
    return box != nullptr ? box->area() : 0;
  });
  warn_of_nothing_found(options, finders, result);
}

}  // namespace fourcorner::filter
