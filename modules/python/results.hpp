#pragma once

#include "fourcorner/options.hpp"
#include "python/frames.hpp"

namespace fourcorner::python {

/// What became of the frames of one array. The tables are rows of bytes, which `_result.py` gives
/// their fields, and are made only when they are asked for.
class Results {
 public:
  /// Where the engine's images `are_pinned`, they are copied: a caller may keep thousands, and a
  /// forked child cannot read them.
  Results(const Frames& frames, const Options& options, bool are_pinned);

  /// The frames come in order. Only this may be called without the GIL.
  void add(const Frames& frames, Result result, ImageAllocator& heap);

  const Shape& batch() const { return batch_; }
  /// A NumPy array, or from a GPU a DLPack capsule for each frame, or None. It works only once.
  nb::object take_filtered();
  nb::object spectrum() const;

  bool has_descriptors() const { return has_descriptors_; }
  bool has_transforms() const { return has_transforms_; }
  nb::bytearray keypoints() const;
  nb::bytearray matches() const;
  nb::bytearray tracks() const;
  nb::bytearray tones() const;
  nb::bytearray screens() const;
  nb::bytearray stripes() const;
  /// Nine doubles for each frame and then its score, with NaN for what there is not.
  nb::bytearray transforms() const;
  /// For each frame.
  std::vector<std::vector<std::string>> warnings() const;

 private:
  std::vector<Result> results_;
  Shape batch_;
  std::optional<int> device_;
  bool are_pinned_;
  bool keeps_colours_;
  bool has_descriptors_;
  bool has_transforms_;
  Shape filtered_shape_;
  cv::Mat filtered_;
  cv::Mat spectra_;
};

}  // namespace fourcorner::python
