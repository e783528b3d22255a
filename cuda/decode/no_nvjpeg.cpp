#include "cuda/backend.hpp"
#include "cuda/decode/jpeg.hpp"
#include "cuda/encode/encoders.hpp"

namespace fourcorner::gpu {

std::unique_ptr<JpegDecoder> make_jpeg_decoder(JpegEngine /*engine*/) { return nullptr; }
std::unique_ptr<JpegEncoder> make_jpeg_encoder() { return nullptr; }
std::string jpeg_library() { return "none: built without nvJPEG 12.1 or later"; }

}  // namespace fourcorner::gpu
