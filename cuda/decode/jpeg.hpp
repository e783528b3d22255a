#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace fourcorner::gpu {

struct JpegJob {
  std::string_view file;
  std::uint8_t* pixels;  ///< It points to device memory with room for the whole picture.
  std::size_t step;
  int channels;  ///< Grey has 1, and BGR has 3.
};

class JpegDecoder {
 public:
  virtual ~JpegDecoder() = default;
  /// Waits until it is done. Any number of threads may call it, with its GPU as their current one,
  /// and it takes many to keep the GPU busy. Returns false if nvJPEG does not take the file.
  virtual bool decode(const JpegJob& job) = 0;
};

/// `best` is the GPU's JPEG engines if it has any, and otherwise its ordinary cores.
enum class JpegEngine { best, cores };

/// Makes a decoder on the current GPU. Returns null if the build or the machine has no nvJPEG.
std::unique_ptr<JpegDecoder> make_jpeg_decoder(JpegEngine engine);

}  // namespace fourcorner::gpu
