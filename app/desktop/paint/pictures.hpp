#pragma once

// Frames as a pane shows them: the visible part, at the window's scale, in 8-bit BGRA.

#include "desktop/viewport.hpp"
#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::app::viewer {

/// The values that are shown as black and white. Deep frames rarely fill their type's range, and a
/// few hot pixels must not darken the rest.
ValueRange display_range(const cv::Mat& image);

/// What is visible of `image`, which covers `whole`. It keeps the type.
cv::Mat resampled(const cv::Mat& image, cv::Rect2d whole, cv::Rect visible);

cv::Mat4b picture_of(const cv::Mat& image, ValueRange range, const Viewport& viewport);
void draw_features(const Result& result, const Viewport& viewport, cv::Mat4b& picture);

/// The input minus the result, and the range that shows it well.
struct Removed {
  cv::Mat signal;
  ValueRange range;
};
Removed removed_from(const Result& result);

}  // namespace fourcorner::app::viewer
