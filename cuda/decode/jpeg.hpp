#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace fourcorner::gpu {

struct JpegJob {
  std::string_view file;
  std::uint8_t* pixels;  ///< In device memory, with room for the file's size.
  std::size_t step;
  int channels;  ///< 1 for grey, 3 for BGR.
};

class JpegDecoder {
 public:
  virtual ~JpegDecoder() = default;
  /// Waits until it is done. Any number of threads may call it, with its GPU as their current one,
  /// and it takes many to keep the GPU busy. False if nvJPEG does not take the file.
  virtual bool decode(const JpegJob& job) = 0;
};

/// `best` is the GPU's JPEG engines if it has any, and otherwise its ordinary cores.
enum class JpegEngine { best, cores };

/// For the current GPU. Null if the build or the machine has no nvJPEG.
std::unique_ptr<JpegDecoder> make_jpeg_decoder(JpegEngine engine);

}  // namespace fourcorner::gpu
