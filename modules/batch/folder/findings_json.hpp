#pragma once

// A line has a list for each kind of finding, under that kind's name. Those that were not
// applied are in `doubtful`, each with its `kind`.

#include <fmt/format.h>

#include "batch/folder/json_lines.hpp"
#include "filter/report.hpp"
#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

inline Json json_of(const Finding::Value& value) {
  if (const auto* box = std::get_if<cv::Rect>(&value))
    return {box->x, box->y, box->width, box->height};
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  if (const auto* whole = std::get_if<int>(&value)) return *whole;
  // Widening a float would print digits that it never had.
  const float number = std::get<float>(value);
  return std::isfinite(number) ? Json::parse(fmt::format("{}", number)) : Json();
}

/// Its last digits would depend on the back end, and on where a video was split.
inline Json in_few_digits(double value) {
  return std::isfinite(value) ? Json::parse(fmt::format("{:.3g}", value)) : Json();
}

inline void add_findings(const InputOutcome& outcome, Json& line) {
  for (const Finding& kind : filter::kinds_of_findings()) line[kind.kind] = Json::array();
  line["doubtful"] = Json::array();
  for (const auto* list : {&outcome.findings, &outcome.doubtful}) {
    for (const Finding& finding : *list) {
      Json& entry = line[finding.is_applied ? finding.kind : "doubtful"].emplace_back();
      if (!finding.is_applied) entry["kind"] = finding.kind;
      for (const auto& [name, value] : finding.values) entry[name] = json_of(value);
      entry["confidence"] = in_few_digits(finding.confidence);
    }
  }
}

/// What an earlier release did not write stays as `kind` has it.
inline Finding finding_in(const Json& entry, Finding kind) {
  for (auto& [name, value] : kind.values) {
    if (!entry.contains(name)) continue;
    const Json& given = entry.at(name);
    if (auto* box = std::get_if<cv::Rect>(&value))
      *box = {given.at(0), given.at(1), given.at(2), given.at(3)};
    if (auto* word = std::get_if<std::string>(&value)) *word = given;
    if (auto* whole = std::get_if<int>(&value)) *whole = given;
    if (auto* number = std::get_if<float>(&value))
      *number = given.is_null() ? NAN : given.get<float>();
  }
  kind.confidence = entry.value("confidence", 1.F);
  kind.is_applied = !entry.contains("kind");
  return kind;
}

inline void read_findings(const Json& line, InputOutcome& outcome) {
  for (const Finding& kind : filter::kinds_of_findings()) {
    for (const Json& entry : line.value(kind.kind, Json::array()))
      outcome.findings.push_back(finding_in(entry, kind));
    for (const Json& entry : line.value("doubtful", Json::array())) {
      if (entry.at("kind") == kind.kind) outcome.doubtful.push_back(finding_in(entry, kind));
    }
  }
}

}  // namespace fourcorner::batch
