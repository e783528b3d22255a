#pragma once

// A line has a list for each kind of finding, under that kind's name.

#include <fmt/format.h>

#include "batch/folder/json_lines.hpp"
#include "filter/report.hpp"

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

inline void add_findings(const std::vector<Finding>& findings, Json& line) {
  for (const Finding& kind : filter::kinds_of_findings()) line[kind.kind] = Json::array();
  for (const Finding& finding : findings) {
    Json& entry = line[finding.kind].emplace_back();
    for (const auto& [name, value] : finding.values) entry[name] = json_of(value);
  }
}

inline std::vector<Finding> findings_in(const Json& line) {
  std::vector<Finding> findings;
  for (const Finding& kind : filter::kinds_of_findings()) {
    for (const Json& entry : line.value(kind.kind, Json::array())) {
      for (auto& [name, value] : findings.emplace_back(kind).values) {
        const Json& given = entry.at(name);
        if (auto* box = std::get_if<cv::Rect>(&value))
          *box = {given.at(0), given.at(1), given.at(2), given.at(3)};
        if (auto* word = std::get_if<std::string>(&value)) *word = given;
        if (auto* whole = std::get_if<int>(&value)) *whole = given;
        if (auto* number = std::get_if<float>(&value))
          *number = given.is_null() ? NAN : given.get<float>();
      }
    }
  }
  return findings;
}

}  // namespace fourcorner::batch
