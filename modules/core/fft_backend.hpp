#pragma once

#include <cstddef>

#include "fourcorner/fft_options.hpp"

namespace fourcorner {

/// One unscaled transform on one back end, between two dense arrays of its own in host memory.
class FftBackend {
 public:
  virtual ~FftBackend() = default;
  virtual void* input() = 0;
  virtual void* output() = 0;
  /// Waits for the result. The input does not survive.
  virtual void run() = 0;
};

inline bool has_real_side(FftKind kind) {
  return kind == FftKind::real_to_complex || kind == FftKind::complex_to_real;
}

/// Returns a size that is enough for either side of the transform.
inline std::size_t fft_buffer_bytes(const FftOptions& options) {
  std::size_t bytes = options.precision == Precision::float64 ? 16 : 8;
  for (std::size_t i = 0; i + 1 < options.shape.size(); ++i) bytes *= options.shape[i];
  return bytes * options.batch *
         (has_real_side(options.kind) ? options.shape.back() / 2 + 1 : options.shape.back());
}

}  // namespace fourcorner
