#pragma once

#include <memory>

#include "algo/image_view.hpp"
#include "core/device_encoders.hpp"
#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

std::shared_ptr<DeviceEncoders> make_encoders(int device, std::shared_ptr<RecordingPermit> permit);

/// `planes` gets rows of the image's width: first the luma, and below it U beside V.
void bgr_to_yuv420(const algo::Image& bgr, const BgrMatrix& matrix, bool has_fields,
                   std::uint8_t* planes, const Stream& stream);

class JpegEncoder {
 public:
  virtual ~JpegEncoder() = default;
  /// Does the work of `DeviceEncoders::encode_jpeg`. Its GPU must be the thread's current one.
  virtual std::optional<std::string> encode(const DeviceImage& image, JpegSettings settings) = 0;
};

/// Makes an encoder on the current GPU. Returns null if the build or the machine has no nvJPEG.
std::unique_ptr<JpegEncoder> make_jpeg_encoder();

}  // namespace fourcorner::gpu
