#include "desktop/advice.hpp"

namespace fourcorner::app::desktop {

std::string in_window_terms(const std::string& problem) {
  const auto has = [&](const char* words) { return problem.find(words) != std::string::npos; };
  const auto before = [&](const char* words) { return problem.substr(0, problem.rfind(words)); };
  if (has("--overwrite"))
    return before("; use ") + ". Take another folder, or choose to replace the results in it.";
  if (has("--set 'voxel"))
    return before("; give it") + ". Give it under Voxel in the Settings tab.";
  if (has("] lies outside the frame")) return problem + ". Clear the region in the Edit menu.";
  return problem;
}

}  // namespace fourcorner::app::desktop
