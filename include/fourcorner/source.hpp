#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fourcorner/error.hpp"
#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner {

struct SourceInfo {
  bool live = false;             ///< Frames come whether or not they are read.
  double frame_rate = 0;         ///< Nominal; 0 for images.
  std::int64_t frame_count = 0;  ///< An estimate; 0 if unknown or endless.
};

/// A sequence of frames. Derive from it to feed a Pipeline your own.
class Source {
 public:
  virtual ~Source() = default;

  /// Fills `frame`, best with an image from `allocator`. Returns false at the end, and throws
  /// InputError if the rest cannot be read.
  virtual bool read(Frame& frame, ImageAllocator& allocator) = 0;
  virtual SourceInfo info() const { return {}; }
  /// Makes the frame of that index the next to be read. False means that this source cannot: open
  /// it again, and read up to there.
  virtual bool seek(std::int64_t /*index*/) { return false; }
  /// Called from another thread, to make a `read` that is waiting return soon.
  virtual void cancel() {}
  /// What was amiss so far without ending the reading, such as damage under `Damaged::keep`.
  virtual std::vector<Diagnostic> diagnostics() const { return {}; }
  /// The sentences of those.
  virtual std::vector<std::string> warnings() const { return sentences_of(diagnostics()); }
};

/// Opens an image, a folder of images, a video file, a stream URL, "camera:N" or "demo".
/// Errors, also those of `read`, name the input.
std::unique_ptr<Source> open_source(const std::string& input, const Options& options = {});

}  // namespace fourcorner
