#pragma once

// Deskewing and aligning leave exact zeros around the data. If the data has an offset, that is a
// cliff which no filter should see.

#include "core/planes.hpp"

namespace fourcorner {

/// Whether zeros reach a corner, and border in straight lines on noisy data that starts with a
/// step. Masks and labels have no noise, and a threshold or a black background leaves no straight
/// rim.
bool has_zero_padding(const cv::Mat& image);
bool has_zero_padding(const Planes& volume);

}  // namespace fourcorner
