#pragma once

#include <string>

namespace fourcorner {

/// Replaces the user part, the fragment and each parameter's value of a URL in the text with ***.
/// The URL runs to the text's end. All that stores or shows an input's name calls this.
std::string without_passwords(const std::string& text);

}  // namespace fourcorner
