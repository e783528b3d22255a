#pragma once

#include "fourcorner/options.hpp"
#include "python/backlog.hpp"
#include "python/frames.hpp"

namespace fourcorner::python {

/// The name and NumPy's type of each column, for each kind of finding.
std::map<std::string, std::vector<std::pair<std::string, std::string>>> columns_of_findings();

/// What became of the frames of one array. The tables are rows of bytes, which `_result.py` gives
/// their fields, and are made only when they are asked for.
class Results {
 public:
  /// Where the engine's images `are_pinned`, they are copied: a caller may keep thousands, and a
  /// forked child cannot read them.
  Results(const Frames& frames, const Options& options, bool are_pinned);

  /// The frames come in order. Only these two may be called without the GIL.
  void add(const Frames& frames, Result result, ImageAllocator& heap);
  /// In place of that, for a single frame on a GPU: it is collected when a table is first wanted.
  void add_later(Backlog::Claim result, std::weak_ptr<Backlog> backlog, bool may_warn);

  const Shape& batch() const { return batch_; }
  /// A NumPy array, or None as for frames on a GPU. It works only once.
  nb::object take_filtered();
  /// The top, bottom, left and right of what is kept of each frame; empty if all is.
  std::vector<int> crop() const;
  nb::object spectrum();

  bool has_descriptors() const { return has_descriptors_; }
  bool describes_tracks() const { return describes_tracks_; }
  bool has_transforms() const { return has_transforms_; }
  nb::bytearray keypoints();
  nb::bytearray matches();
  nb::bytearray tracks();
  nb::bytearray findings(const std::string& kind, bool are_applied);
  /// Nine doubles for each frame and then its score, its dz and its fundamental matrix, with NaN
  /// for what there is not.
  nb::bytearray transforms();
  /// It does not wait for a frame whose settings cannot warn.
  bool has_warnings();
  /// Each frame's codes and sentences.
  std::vector<std::vector<std::pair<std::string, std::string>>> warnings();

 private:
  struct Pending {
    Backlog::Claim result;
    std::weak_ptr<Backlog> backlog;
    bool may_warn;
  };

  void add_tables(Result result);
  const std::vector<Result>& collected();

  std::vector<Result> results_;
  std::optional<Pending> pending_;
  std::size_t count_;
  Shape batch_;
  bool are_pinned_;
  bool counts_from_red_;
  bool has_descriptors_;
  bool describes_tracks_;
  bool wants_fundamental_;
  bool has_transforms_;
  Shape filtered_shape_;
  cv::Mat filtered_;
  cv::Mat spectra_;
};

}  // namespace fourcorner::python
