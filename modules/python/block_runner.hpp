#pragma once

#include <nanobind/nanobind.h>

#include "engine/volume/volume_processor.hpp"
#include "python/recipe.hpp"

namespace fourcorner::python {

/// Applies one filter to the blocks of one channel's volumes, which Python hands out. One thread at
/// a time may use it, and none after an error.
class BlockRunner {
 public:
  /// A block reads from the first to the second, and gives from the third to the fourth.
  using Span = std::array<int, 4>;

  /// `stated` is what a file would say of the channel.
  BlockRunner(const Recipe& recipe, ImageInfo stated);

  /// Returns the blocks along each axis that keep within the recipe's `memory`. It needs no GPU.
  static std::array<std::vector<Span>, 3> divide(const Recipe& recipe, const ImageInfo& stated,
                                                 Lengths size);
  /// Returns what the blocks must know of their volume. `fetch(plane, top, bottom)` gives rows,
  /// and is called with the GIL.
  nb::bytes measure(Lengths size, const nb::callable& fetch);
  /// Both arrays are dense. Without `whole`, the block is all of its volume.
  void filter(const Array& block, const std::optional<nb::bytes>& whole, const Array& out,
              const nb::callable& on_progress);

 private:
  ImageInfo stated_;
  VolumeProcessor processor_;
};

}  // namespace fourcorner::python
