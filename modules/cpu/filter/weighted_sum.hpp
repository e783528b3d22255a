#pragma once

#include <span>

namespace fourcorner::cpu {

/// Lines are read and written in whole blocks of this many bytes, so they need room for that.
inline constexpr int weighted_sum_block = 256;

/// out[x] is the sum of taps[|k|] * lines[k][x], with k from one radius below 0 to one above.
void weighted_sum(std::span<const float> taps, const float* const* lines, int width, float* out);
void weighted_sum(std::span<const double> taps, const double* const* lines, int width, double* out);

}  // namespace fourcorner::cpu
