#include "core/lengths.hpp"

#include <fmt/format.h>

namespace fourcorner {

std::string likely_unit(double nanometres, double least, double most) {
  constexpr std::pair<const char*, double> units[]{{"micrometres", 1e3},
                                                   {"millimetres", 1e6},
                                                   {"metres", 1e9},
                                                   {"ångströms", 0.1},
                                                   {"picometres", 1e-3}};
  for (const auto& [name, size] : units) {
    if (nanometres * size >= least && nanometres * size <= most)
      return fmt::format("; if that is in {}, it is {:g} nm", name, nanometres * size);
  }
  return {};
}

}  // namespace fourcorner
