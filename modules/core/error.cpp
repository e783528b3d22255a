#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

std::string as_prefix(const std::string& text) { return text.empty() ? text : text + ": "; }

}  // namespace

SettingsError::SettingsError(const std::string& key, const std::string& problem,
                             const std::string& place)
    : Error(as_prefix(place) + as_prefix(key) + problem), key_(key), problem_(problem) {}

}  // namespace fourcorner
