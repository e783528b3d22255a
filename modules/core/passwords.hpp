#pragma once

#include <string>

namespace fourcorner {

/// Replaces the passwords of any URL in the text with ***. All that stores or shows an input's name
/// calls this.
std::string without_passwords(const std::string& text);

}  // namespace fourcorner
