#pragma once

#include <cstddef>

#include "fourcorner/fft_options.hpp"

namespace fourcorner {

/// One unscaled transform on one back end, between two dense arrays of its own in host memory.
class FftEngine {
 public:
  virtual ~FftEngine() = default;
  virtual void* input() = 0;
  virtual void* output() = 0;
  /// Waits for the result. The input does not survive.
  virtual void run() = 0;
};

/// Enough for either side of the transform.
inline std::size_t fft_buffer_bytes(const FftOptions& options) {
  const bool is_real =
      options.kind == FftKind::real_to_complex || options.kind == FftKind::complex_to_real;
  std::size_t bytes = options.precision == Precision::float64 ? 16 : 8;
  for (std::size_t i = 0; i + 1 < options.shape.size(); ++i) bytes *= options.shape[i];
  return bytes * options.batch * (is_real ? options.shape.back() / 2 + 1 : options.shape.back());
}

}  // namespace fourcorner
