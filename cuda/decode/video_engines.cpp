#include <dlfcn.h>

#include <cstdint>

#include "cuda/decode/decoders.hpp"

namespace fourcorner::gpu {

int count_video_engines() {
  // This is the driver's CUVIDDECODECAPS, whose header is no part of the CUDA toolkit.
  struct Abilities {
    std::int32_t codec = 4;          ///< H.264.
    std::int32_t chroma_format = 1;  ///< 4:2:0.
    std::uint32_t further_bits = 0;
    std::uint32_t reserved[3]{};
    std::uint8_t is_supported = 0;
    std::uint8_t engines = 0;
    std::uint8_t rest[62]{};
  } abilities;
  static void* const library = dlopen("libnvcuvid.so.1", RTLD_LAZY);
  const auto ask = reinterpret_cast<int (*)(Abilities*)>(
      library != nullptr ? dlsym(library, "cuvidGetDecoderCaps") : nullptr);
  return ask != nullptr && ask(&abilities) == 0 ? abilities.engines : 0;
}

}  // namespace fourcorner::gpu
