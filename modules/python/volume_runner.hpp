#pragma once

#include "engine/volume/whole_array.hpp"
#include "python/process_local.hpp"
#include "python/recipe.hpp"

namespace fourcorner::python {

/// Filters Python's arrays in three dimensions. One thread at a time may use it.
class VolumeRunner {
 public:
  explicit VolumeRunner(Recipe recipe) : recipe_(std::move(recipe)) { recipe_.refuse_channels(); }

  /// The array is dense. For one on a GPU, `stream` and `allocate` are as for a FrameRunner, and
  /// the result is None. `on_progress` is called with the GIL.
  nb::object run(const Array& array, std::uintptr_t stream, nb::handle allocate,
                 const nb::callable& on_progress);

 private:
  Recipe recipe_;
  ProcessLocal<ArrayFilter> filter_;
};

}  // namespace fourcorner::python
