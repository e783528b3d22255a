#pragma once

#include <nanobind/nanobind.h>

#include "engine/sequence/context.hpp"
#include "python/recipe.hpp"

namespace fourcorner::python {

/// Works on parts of one channel of a recording, which Python hands out. It has times and planes,
/// and each plane is a sequence through time. One thread at a time may use it, and none after an
/// error.
///
/// `fetch(time, plane)` gives a frame's rows, columns and colours. It is called with the GIL.
class PartRunner {
 public:
  using Rows = std::vector<std::vector<double>>;

  /// `stated` is what a file would say of the channel.
  PartRunner(Recipe recipe, ImageInfo stated, int times, int planes, double rate);

  /// Returns what the filters settle for a plane, in a form that can be pickled.
  nb::list survey(int plane, const nb::callable& fetch);
  /// Fills `out`, whose first axes are times and planes from `start` on, and returns the warnings.
  /// `surveys` has one for each of those planes, or none if it is to make them.
  std::vector<std::string> filter(std::array<int, 2> start, const nb::callable& fetch,
                                  const std::vector<nb::list>& surveys, const Array& out);
  /// Returns a row for each time: the `TransformColumns` that move the frame, the six numbers that
  /// were measured, the zoom, and the crop's x, y, width and height.
  Rows measure(const nb::callable& fetch);
  /// Works like `filter`, but moves the frames by those rows.
  std::vector<std::string> move(std::array<int, 2> start, const nb::callable& fetch,
                                const Rows& rows, const Array& out);

 private:
  PageId page_of(int time, int plane) const { return {0, std::int64_t{time} * planes_ + plane}; }
  FetchFrame through(const nb::callable& fetch);
  void pass(const std::vector<PageId>& pages, const FetchFrame& read,
            const std::function<void(PageId, const Result&)>& take);
  std::vector<std::string> fill(std::array<int, 2> start, const FetchFrame& read, const Array& out);

  Recipe recipe_;
  ImageInfo stated_;
  int planes_;
  double rate_;
  std::shared_ptr<const Recording> recording_;
  Processor processor_;
};

}  // namespace fourcorner::python
