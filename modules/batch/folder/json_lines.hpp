#pragma once

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace fourcorner::batch {

using Json = nlohmann::ordered_json;

/// A line that a kill cut short is passed over, so its input counts as missing.
template <class Use>
void for_each_line(const std::filesystem::path& path, Use use) {
  std::ifstream file(path, std::ios::binary);
  for (std::string text; std::getline(file, text);) {
    try {
      use(Json::parse(text));
    } catch (const Json::exception&) {
      continue;
    }
  }
}

}  // namespace fourcorner::batch
