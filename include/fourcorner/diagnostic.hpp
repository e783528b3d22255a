#pragma once

#include <string>
#include <vector>

namespace fourcorner {

/// A warning or an error. Programs go by its code and arguments, since its sentence may change.
struct Diagnostic {
  std::string code{};  ///< One of `codes`.
  std::string sentence{};
  std::vector<std::string> arguments{};

  /// The same, with the name of a file or a key in front of its sentence.
  Diagnostic about(const std::string& name) const {
    return {code, name + ": " + sentence, arguments};
  }
  bool operator==(const Diagnostic&) const = default;
};

inline std::vector<std::string> sentences_of(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> sentences;
  sentences.reserve(diagnostics.size());
  for (const Diagnostic& each : diagnostics) sentences.push_back(each.sentence);
  return sentences;
}

/// docs/batch.md says what each code means, and which arguments it has.
namespace codes {

// These are the codes of warnings.
inline constexpr const char* left_behind = "left_behind";
inline constexpr const char* converted = "converted";
inline constexpr const char* damaged = "damaged";
inline constexpr const char* outage = "outage";
inline constexpr const char* other_mode = "other_mode";
inline constexpr const char* earlier_capture = "earlier_capture";
inline constexpr const char* nothing_found = "nothing_found";
inline constexpr const char* no_transform = "no_transform";
inline constexpr const char* tracks_lost = "tracks_lost";
inline constexpr const char* not_cropped = "not_cropped";
inline constexpr const char* focal_plane_only = "focal_plane_only";
inline constexpr const char* on_cpu = "on_cpu";

// An error has the code of its class, unless one of the later ones says more.
inline constexpr const char* failed = "failed";
inline constexpr const char* bad_settings = "bad_settings";
inline constexpr const char* bad_input = "bad_input";
inline constexpr const char* bad_output = "bad_output";
inline constexpr const char* bad_device = "bad_device";
inline constexpr const char* bad_usage = "bad_usage";
inline constexpr const char* skipped = "skipped";
inline constexpr const char* bad_override = "bad_override";
inline constexpr const char* missing_file = "missing_file";
inline constexpr const char* no_voxel_size = "no_voxel_size";
inline constexpr const char* no_optics = "no_optics";
inline constexpr const char* region_outside = "region_outside";
inline constexpr const char* cannot_write = "cannot_write";
inline constexpr const char* gpu_memory = "gpu_memory";
inline constexpr const char* gpu_lost = "gpu_lost";
inline constexpr const char* earlier_results = "earlier_results";
inline constexpr const char* unknown_results = "unknown_results";
inline constexpr const char* other_settings = "other_settings";
inline constexpr const char* not_our_file = "not_our_file";
inline constexpr const char* input_is_result = "input_is_result";

}  // namespace codes
}  // namespace fourcorner
