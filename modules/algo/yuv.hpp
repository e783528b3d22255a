#pragma once

// 8-bit YUV to BGR in 16-bit integers, rounded as FFmpeg's swscale does on x86. Both video decoders
// go through it, so they give the same pixels on any machine. So do both ways back, for the
// encoders.

#include "algo/basics.hpp"
#include "core/device_decoders.hpp"
#include "core/device_encoders.hpp"

namespace fourcorner::algo {

/// What U and V add to each colour.
struct ChromaTerms {
  std::int16_t blue;
  std::int16_t green;
  std::int16_t red;
};

/// Returns the row of 4:2:0 chroma that goes with row `y`. Fields take turns there too.
FOURCORNER_HD int chroma_row(int y, int height, bool has_fields) {
  if (!has_fields || height < 4) return y / 2;
  const int row = y / 4 * 2 + y % 2;
  return row < height / 2 ? row : row - 2;
}

FOURCORNER_HD std::int16_t high_product(int eighths, std::int16_t factor) {
  return static_cast<std::int16_t>((static_cast<std::int16_t>(eighths) * factor) >> 16);
}

FOURCORNER_HD std::int16_t luma_term(std::uint8_t y, const YuvMatrix& matrix) {
  return high_product(8 * y - matrix.black, matrix.luma);
}

FOURCORNER_HD ChromaTerms chroma_terms(std::uint8_t u, std::uint8_t v, const YuvMatrix& matrix) {
  const int from_u = 8 * (u - 128);
  const int from_v = 8 * (v - 128);
  return {high_product(from_u, matrix.u_to_blue),
          static_cast<std::int16_t>(high_product(from_u, matrix.u_to_green) +
                                    high_product(from_v, matrix.v_to_green)),
          high_product(from_v, matrix.v_to_red)};
}

FOURCORNER_HD std::uint8_t color_of(std::int16_t luma, std::int16_t chroma) {
  return static_cast<std::uint8_t>(
      clamp<std::int16_t>(static_cast<std::int16_t>(luma + chroma), 0, 255));
}

/// Returns the first or the second of the two rows that a row of 4:2:0 chroma goes with.
FOURCORNER_HD int luma_row(int row, int which, bool has_fields) {
  return has_fields ? row / 2 * 4 + row % 2 + 2 * which : 2 * row + which;
}

FOURCORNER_HD std::uint8_t luma_of(int blue, int green, int red, const BgrMatrix& matrix) {
  const int sum = blue * matrix.y.blue + green * matrix.y.green + red * matrix.y.red;
  return static_cast<std::uint8_t>(((sum + (1 << 15)) >> 16) + matrix.black);
}

/// Each colour is the sum of four pixels.
FOURCORNER_HD std::uint8_t chroma_of(int blue, int green, int red, const BgrMatrix::Row& row) {
  const int sum = blue * row.blue + green * row.green + red * row.red;
  return static_cast<std::uint8_t>(lesser((sum + (257 << 17)) >> 18, 255));
}

}  // namespace fourcorner::algo
