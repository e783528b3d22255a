#pragma once

// What a GPU back end offers to the writers, so that a result crosses the bus in its smallest form.

#include <array>
#include <optional>
#include <string>

#include "fourcorner/frame.hpp"

namespace fourcorner {

/// Factors from 8-bit BGR to YUV, in units of 2^-16.
struct BgrMatrix {
  struct Row {
    int blue;
    int green;
    int red;
  };
  Row y;
  Row u;
  Row v;
  int black;  ///< Unlike the factors, it is in grey levels.
};

/// The planes of a 4:2:0 picture, in host memory.
struct Yuv420 {
  cv::Mat luma{};
  std::array<cv::Mat, 2> chroma{};
};

struct JpegSettings {
  int quality = 95;
  bool halves_chroma = false;
};

/// Any number of threads may use it at once. Each call takes an image that is ready, and waits
/// until it is done.
class DeviceEncoders {
 public:
  virtual ~DeviceEncoders() = default;

  virtual cv::Mat download(const DeviceImage& image) = 0;
  /// Takes 8-bit BGR of an even size. With fields, the height is a multiple of 4.
  virtual Yuv420 to_yuv420(const DeviceImage& image, const BgrMatrix& matrix, bool has_fields) = 0;
  /// Encodes 8-bit grey or BGR as a whole file without tags. Returns nothing if it cannot.
  virtual std::optional<std::string> encode_jpeg(const DeviceImage& image,
                                                 JpegSettings settings) = 0;
};

}  // namespace fourcorner
