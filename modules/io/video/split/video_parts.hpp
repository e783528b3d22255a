#pragma once

#include <memory>
#include <optional>

#include "fourcorner/source.hpp"

namespace fourcorner::io {

/// A long video file as parts that can be read side by side. Where it is cut depends on the file
/// alone. Any number of threads may use it at once.
class VideoParts {
 public:
  virtual ~VideoParts() = default;

  virtual SourceInfo info() const = 0;
  virtual int count() const = 0;
  /// Returns the number of the part's first frame, or nothing if the video ends before it.
  virtual std::optional<std::int64_t> first_frame_of(int part) = 0;
  /// A part's frames keep their numbers and times in the whole video. Each part ends with the first
  /// frame of the next and `beyond` more, and some have no frame at all. An InputError may be only
  /// the cut's fault. It waits while `max_open` others are open, and must not outlive this.
  virtual std::unique_ptr<Source> open(int part, int max_open, int beyond) = 0;
  /// Frees the decoders that are kept for further parts, and each that is in use once it is done.
  virtual void close() = 0;
};

}  // namespace fourcorner::io
