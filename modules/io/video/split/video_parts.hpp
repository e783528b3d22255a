#pragma once

#include <memory>

#include "fourcorner/source.hpp"

namespace fourcorner::io {

/// A long video file as parts that can be read side by side. Where it is cut depends on the file
/// alone. Any number of threads may use it at once.
class VideoParts {
 public:
  virtual ~VideoParts() = default;

  virtual SourceInfo info() const = 0;
  virtual int count() const = 0;
  /// A part's frames keep their numbers and times in the whole video. Each part but the first
  /// starts with the last frame of the one before, and some have no frame at all. An InputError may
  /// be only the cut's fault. It waits while `max_open` others are open, and must not outlive this.
  virtual std::unique_ptr<Source> open(int part, int max_open) = 0;
  /// Frees the decoders that are kept for further parts.
  virtual void close() = 0;
};

}  // namespace fourcorner::io
