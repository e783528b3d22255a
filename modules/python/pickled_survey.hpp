#pragma once

// What a survey has settled for the filters, as Python's plain values, so that it can travel to
// other processes.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "core/backend.hpp"
#include "filter/known.hpp"
#include "fourcorner/settings.hpp"

namespace fourcorner::python {

namespace nb = nanobind;

using PlainValue = std::variant<int, float, std::string, std::array<int, 4>>;
using PlainFinding =
    std::tuple<std::string, std::vector<std::pair<std::string, PlainValue>>, float, bool>;
/// After the findings come the pattern's rows, columns, type and samples.
using PlainKnown = std::tuple<std::vector<PlainFinding>, int, int, int, nb::bytes>;
using PlainFilter = std::pair<std::string, std::optional<PlainKnown>>;
/// The number is that of the filter which asked for the survey.
using PlainChoice = std::pair<std::ptrdiff_t, std::vector<PlainFilter>>;

inline PlainKnown to_plain(const filter::Known& known) {
  const auto plain = []<class Value>(const Value& value) -> PlainValue {
    if constexpr (std::is_same_v<Value, cv::Rect>) {
      return std::array{value.x, value.y, value.width, value.height};
    } else {
      return value;
    }
  };
  std::vector<PlainFinding> findings;
  for (const Finding& each : known.findings) {
    auto& values = std::get<1>(
        findings.emplace_back(PlainFinding{each.kind, {}, each.confidence, each.is_applied}));
    for (const auto& [name, value] : each.values)
      values.emplace_back(name, std::visit(plain, value));
  }
  const cv::Mat pattern = known.pattern.clone();
  return {findings, pattern.rows, pattern.cols, pattern.type(),
          nb::bytes(pattern.data, pattern.total() * CV_ELEM_SIZE(pattern.type()))};
}

inline Filter from_plain(const PlainFilter& given) {
  Filter filter = parse_options(given.first).filters.at(0);
  if (!given.second) return filter;
  const auto own = []<class Value>(const Value& value) -> Finding::Value {
    if constexpr (std::is_same_v<Value, std::array<int, 4>>) {
      return cv::Rect(value[0], value[1], value[2], value[3]);
    } else {
      return value;
    }
  };
  const auto& [plain_findings, rows, columns, type, samples] = *given.second;
  std::vector<Finding> findings;
  for (const auto& [kind, values, confidence, is_applied] : plain_findings) {
    Finding& each = findings.emplace_back(Finding{kind, {}, confidence, is_applied});
    for (const auto& [name, value] : values) each.values.emplace_back(name, std::visit(own, value));
  }
  const cv::Mat pattern(rows, columns, type, const_cast<char*>(samples.c_str()));
  return filter::with_findings(filter, findings, pattern.clone());
}

inline nb::list pickled(const Surveyed& surveyed, const Options& options) {
  nb::list choices;
  for (const auto& [asking, settled] : surveyed.filters) {
    PlainChoice choice{std::ranges::find(options.filters, asking) - options.filters.begin(), {}};
    for (const Filter& each : settled) {
      choice.second.emplace_back(to_yaml({.filters = {each}}),
                                 each.known ? std::optional(to_plain(*each.known)) : std::nullopt);
    }
    choices.append(choice);
  }
  return choices;
}

inline std::shared_ptr<const Surveyed> unpickled(const nb::list& choices, const Options& options) {
  const auto surveyed = std::make_shared<Surveyed>();
  for (const auto& [asking, settled] : nb::cast<std::vector<PlainChoice>>(choices)) {
    auto& filters =
        surveyed->filters.emplace_back(options.filters.at(asking), std::vector<Filter>()).second;
    for (const PlainFilter& each : settled) filters.push_back(from_plain(each));
  }
  return surveyed;
}

}  // namespace fourcorner::python
