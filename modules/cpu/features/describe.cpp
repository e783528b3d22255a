#include "cpu/features/describe.hpp"

namespace fourcorner::cpu {
namespace {

constexpr algo::TestPair test_pairs[algo::descriptor_bits] = {
#include "algo/orb_pairs.inl"
};

/// Whole vectors. The extra columns lie well within the margin.
constexpr int stride = algo::round_up(algo::blurred_columns, 8);

}  // namespace

algo::Descriptor describe(algo::Plane<std::uint8_t> level, algo::OrbPoint& point) {
  const std::uint8_t* const centre = &level(static_cast<int>(point.corner.x), point.corner.y());
  int moment_x = 0;
  int moment_y = 0;
  for (int y = -algo::centroid_radius; y <= algo::centroid_radius; ++y) {
    algo::add_row_moments(centre + y * level.row_stride, y, moment_x, moment_y);
  }
  point.angle = algo::centroid_angle(moment_x, moment_y);

  constexpr int middle_row = algo::blurred_rows / 2;
  float blurred[algo::blurred_rows][stride];
  for (int y = 0; y < algo::blurred_rows; ++y) {
    const std::uint8_t* const row = centre + (y - middle_row) * level.row_stride - algo::test_reach;
    for (int x = 0; x < stride; ++x) blurred[y][x] = algo::blur_line(row + x, 1);
  }
  const algo::Complex<float> rotation = algo::rotation_of(point.angle);
  const float* const patch_centre = &blurred[0][0] + middle_row * stride + algo::test_reach;
  algo::Descriptor descriptor{};
  for (int bit = 0; bit < algo::descriptor_bits; ++bit) {
    const bool passes = algo::passes_test(test_pairs[bit], rotation, patch_centre, stride);
    descriptor.words[bit / 32] |= static_cast<std::uint32_t>(passes) << (bit % 32);
  }
  return descriptor;
}

}  // namespace fourcorner::cpu
