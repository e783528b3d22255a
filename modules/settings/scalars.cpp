#include "settings/scalars.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <regex>

#include "core/text.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::settings {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string plain_text(const Node& node) {
  if (node.kind != Node::Kind::scalar) return {};
  const std::size_t first = node.text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  return lower_case(node.text.substr(first, node.text.find_last_not_of(" \t\r\n") - first + 1));
}

bool parse_number(std::string_view text, double& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
}

}  // namespace

std::string describe(const Node& node) {
  switch (node.kind) {
    case Node::Kind::null: return "nothing";
    case Node::Kind::list: return "a list";
    case Node::Kind::map: return "keys";
    default: return "'" + printable(node.text) + "'";
  }
}

std::string suggest(const std::string& word, const Names& names) {
  const std::string wanted = lower_case(word.substr(0, 64));
  const auto nearest = std::min_element(names.begin(), names.end(), [&](auto a, auto b) {
    return edit_distance(wanted, a) < edit_distance(wanted, b);
  });
  return fmt::format("did you mean '{}'? (choices: {})", *nearest, fmt::join(names, ", "));
}

double to_number(const Node& node, const std::string& key) {
  std::string text = plain_text(node);
  double value = 0;
  if (parse_number(text, value)) return value;
  static const std::regex grouped(R"([+-]?[1-9]\d{0,2}(,\d{3}){1,5})");
  std::string whole = text;
  std::erase(whole, ',');
  const bool has_groups = text.size() < 32 && std::regex_match(text, grouped);
  std::replace(text.begin(), text.end(), ',', '.');
  if (has_groups) {
    throw SettingsError(key, fmt::format("{} has a comma; write {}, or a point if that is meant",
                                         describe(node), whole));
  }
  if (parse_number(text, value)) {
    throw SettingsError(key, fmt::format("{} has a decimal comma; write {}", describe(node), text));
  }
  throw SettingsError(key, "expected a number, but found " + describe(node));
}

bool to_flag(const Node& node, const std::string& key) {
  const std::string text = plain_text(node);
  // cv::FileStorage writes flags as 1 and 0.
  if (text == "true" || text == "yes" || text == "on" || text == "1") return true;
  if (text == "false" || text == "no" || text == "off" || text == "0") return false;
  throw SettingsError(key, "expected true or false, but found " + describe(node));
}

int to_choice(const Node& node, const std::string& key, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), plain_text(node));
  if (found != names.end()) return static_cast<int>(found - names.begin());
  if (node.kind != Node::Kind::scalar) {
    throw SettingsError(key, fmt::format("expected one of {}, but found {}", fmt::join(names, ", "),
                                         describe(node)));
  }
  throw SettingsError(key, describe(node) + " is not a choice; " + suggest(node.text, names));
}

}  // namespace fourcorner::settings
