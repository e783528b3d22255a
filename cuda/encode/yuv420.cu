#include "algo/yuv.hpp"
#include "cuda/encode/encoders.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

// A thread converts the four pixels that share a chroma sample.
__global__ void convert(algo::Image bgr, BgrMatrix matrix, bool has_fields,
                        algo::Grid<std::uint8_t> planes) {
  const auto [column, row] = thread_point();
  if (2 * column >= bgr.size.width || 2 * row >= bgr.size.height) return;
  int sums[3]{};
  for (int which = 0; which < 2; ++which) {
    const int y = algo::luma_row(row, which, has_fields);
    for (int x = 2 * column; x < 2 * column + 2; ++x) {
      const std::uint8_t* const pixel =
          static_cast<const std::uint8_t*>(bgr.data) + y * bgr.row_bytes + 3 * x;
      planes(x, y) = algo::luma_of(pixel[0], pixel[1], pixel[2], matrix);
      for (int color = 0; color < 3; ++color) sums[color] += pixel[color];
    }
  }
  std::uint8_t* const u = &planes(column, bgr.size.height + row);
  u[0] = algo::chroma_of(sums[0], sums[1], sums[2], matrix.u);
  u[bgr.size.width / 2] = algo::chroma_of(sums[0], sums[1], sums[2], matrix.v);
}

}  // namespace

void bgr_to_yuv420(const algo::Image& bgr, const BgrMatrix& matrix, bool has_fields,
                   std::uint8_t* planes, const Stream& stream) {
  const dim3 threads(64, 4);
  launch(convert, blocks_over({bgr.size.width / 2, bgr.size.height / 2}, threads), threads, stream,
         bgr, matrix, has_fields,
         algo::Grid<std::uint8_t>{planes, {bgr.size.width, bgr.size.height / 2 * 3}});
}

}  // namespace fourcorner::gpu
