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

bool keeps_log(const Options& options) { return std::ranges::any_of(options.filters, searches); }

void report(const FilterLog& log, const Options& options, Result& result) {
  const Frame& frame = result.input;
  const Placement placement{region_in(options.region, frame.size()),
                            FrameLayout(frame.info).has_fields ? 2 : 1, frame.info.resolution};
  std::set<int> finders;
  for (const LogEntry& entry : std::span(log.entries, log.count)) {
    result.findings.push_back(table()[entry.filter].finding(entry, placement));
    finders.insert(entry.filter);
  }
  std::ranges::stable_sort(result.findings, std::greater(), [](const Finding& each) {
    const auto* const box = each.find<cv::Rect>("box");
    return box != nullptr ? box->area() : 0;
  });
  warn_of_nothing_found(options, finders, result);
}

}  // namespace fourcorner::filter
