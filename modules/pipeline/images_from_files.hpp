#pragma once

#include "engine/named_image.hpp"

namespace fourcorner {

/// An image, or a stack's first moment. Throws InputError, with only the cause.
NamedImage read_named_image(const std::string& path, Named kind = Named::image);

}  // namespace fourcorner
