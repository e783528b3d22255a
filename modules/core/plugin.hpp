#pragma once

#include <string>

namespace fourcorner {

/// Loads one of the product's own shared libraries for good, and gives the address of its symbol.
/// If it returns null, the reason is in `dlerror`.
const void* load_plugin(const std::string& file_name, const char* symbol);

}  // namespace fourcorner
