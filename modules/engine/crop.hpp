#pragma once

// Cuts aligned frames to what all of them share.

#include "fourcorner/frame.hpp"
#include "motion/camera_path.hpp"

namespace fourcorner {

/// Returns the largest rectangle that every frame fills once it is aligned. It may be empty.
cv::Rect shared_part(const std::vector<motion::Waypoint>& frames);

/// Narrows the frame's mask to its alignment's `crop`, if it has one. Throws InputError if that
/// does not lie within the frame.
void mask_to_crop(Frame& frame, bool detects);

/// Cuts the result's picture to its alignment's `crop`, and moves its points along.
void crop_result(Result& result, bool moves_other_keypoints);

}  // namespace fourcorner
