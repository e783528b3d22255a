#pragma once

// Reading single values as people write them. Each function throws SettingsError, without a place.

#include <string>

#include "settings/node.hpp"
#include "settings/schema.hpp"

namespace fourcorner::settings {

double to_number(const Node& node, const std::string& key);
bool to_flag(const Node& node, const std::string& key);
int to_choice(const Node& node, const std::string& key, const Names& names);

/// Such as "did you mean 'zero'? (choices: reflect, wrap, zero)".
std::string suggest(const std::string& word, const Names& names);
/// What a message calls this value.
std::string describe(const Node& node);

}  // namespace fourcorner::settings
