#pragma once

#include <opencv2/core/types.hpp>
#include <string>
#include <variant>
#include <vector>

#include "fourcorner/filters.hpp"

namespace fourcorner {

/// Something that a filter found in a frame, as the manifest lists it.
struct Finding {
  /// A float is NaN where it is not known.
  using Value = std::variant<float, int, std::string, cv::Rect>;

  std::string kind{};  ///< Its list in the manifest, such as "tones".
  std::vector<std::pair<std::string, Value>> values{};
  float confidence = 1;    ///< From 0 to 1. What the settings state has 1.
  bool is_applied = true;  ///< A doubtful finding changes no pixel.

  /// The value of that name, if it has one of that type.
  template <class Type>
  const Type* find(std::string_view name) const {
    for (const auto& [own, value] : values) {
      if (own == name) return std::get_if<Type>(&value);
    }
    return nullptr;
  }
};

/// A sinusoid that `deperiodic` removed.
struct Tone {
  float fx = 0;         ///< Cycles per pixel, from 0 to 0.5.
  float fy = 0;         ///< From -0.5 to 0.5.
  float amplitude = 0;  ///< In the input's units.
  int channel = 0;
  float confidence = 1;
};

/// A print screen that `descreen` removed.
struct PrintScreen {
  float period = 0;  ///< From one dot to the next, in pixels.
  float angle = 0;   ///< Of the rows of dots, from 0 to 90 degrees, clockwise from horizontal.
  cv::Rect box{};
  float lines_per_inch = 0;  ///< 0 if the frame's resolution is not known.
  float confidence = 1;
};

/// Stripes of one kind that `destripe` removed.
struct Stripes {
  StripeModel model = StripeModel::offset;  ///< Never `automatic`.
  float angle = 0;                          ///< From 0 to 180 degrees, as `Destripe::angle`.
  float rms = 0;                            ///< Of the change to the frame, in the input's units.
  int lines = 0;                            ///< How many were dead; 0 for the other models.
  int channel = 0;
  float confidence = 1;
};

}  // namespace fourcorner
