#pragma once

#include <string_view>

#include "io/image/resolution.hpp"

namespace fourcorner::io {

struct Exif {
  int orientation = 1;  ///< 1 to 8.
  Resolution resolution{};
};

/// Takes a block with or without its "Exif" prefix. What is absent or damaged keeps its default.
Exif parse_exif(std::string_view block);

}  // namespace fourcorner::io
