#pragma once

// What a caller can know of the work from its settings alone.

#include "fourcorner/options.hpp"

namespace fourcorner {

/// What `output.depth` comes to for anything but video, if the filters get volumes or if not.
OutputDepth depth_for_stills(const Options& options, bool in_volumes = false);
/// Whether a step looks for something, and so warns if it finds nothing.
bool searches(const Options& options);
/// Whether the result can depend on which colour is red.
bool tells_colours_apart(const Options& options);
/// Whether a frame takes so many kernels that a graph saves more than two copies of it cost.
bool gains_by_graphs(const Options& options);

}  // namespace fourcorner
