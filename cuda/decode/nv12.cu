#include "algo/yuv.hpp"
#include "cuda/decode/decoders.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

// A thread converts two by two pixels, which share a chroma sample unless the rows are two fields.
__global__ void from_nv12(Nv12Picture picture, std::uint8_t* bgr, std::size_t step) {
  const int x = 2 * thread_point().x;
  const int top = 2 * thread_point().y;
  if (x >= picture.size.width || top >= picture.size.height) return;
  for (std::size_t y = top; y < top + 2; ++y) {
    const std::size_t row =
        algo::chroma_row(static_cast<int>(y), picture.size.height, picture.has_fields);
    const std::uint8_t* const uv = picture.chroma + row * picture.chroma_step + x;
    const algo::ChromaTerms chroma = algo::chroma_terms(uv[0], uv[1], picture.matrix);
    for (int column = x; column < x + 2; ++column) {
      const std::int16_t luma =
          algo::luma_term(picture.luma[y * picture.luma_step + column], picture.matrix);
      std::uint8_t* const pixel = bgr + y * step + 3 * column;
      pixel[0] = algo::color_of(luma, chroma.blue);
      pixel[1] = algo::color_of(luma, chroma.green);
      pixel[2] = algo::color_of(luma, chroma.red);
    }
  }
}

}  // namespace

void nv12_to_bgr(const Nv12Picture& picture, std::uint8_t* bgr, std::size_t step,
                 const Stream& stream) {
  const dim3 threads(64, 4);
  launch(from_nv12, blocks_over({picture.size.width / 2, picture.size.height / 2}, threads),
         threads, stream, picture, bgr, step);
}

}  // namespace fourcorner::gpu
