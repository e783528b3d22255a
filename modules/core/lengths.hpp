#pragma once

#include <string>

namespace fourcorner {

/// For a length in nanometres that is not from `least` to `most`: says in which unit it would be,
/// as in "; if that is in micrometres, it is 65 nm". It is empty if there is no such unit.
std::string likely_unit(double nanometres, double least, double most);

}  // namespace fourcorner
