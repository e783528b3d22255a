// A libFuzzer target, run by scripts/fuzz-settings: any text is either refused with a
// SettingsError, or gives options whose printed form reads back and prints the same.

#include <cstdint>
#include <cstdlib>

#include "fourcorner/error.hpp"
#include "fourcorner/settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  // What follows a zero byte is an override.
  const std::size_t split = text.find('\0');
  std::vector<std::string> overrides;
  if (split != std::string::npos) overrides.push_back(text.substr(split + 1));
  std::string printed;
  try {
    printed = fourcorner::to_yaml(fourcorner::parse_options(text.substr(0, split), overrides));
  } catch (const fourcorner::SettingsError&) {
    return 0;
  }
  if (fourcorner::to_yaml(fourcorner::parse_options(printed)) != printed) std::abort();
  return 0;
}
