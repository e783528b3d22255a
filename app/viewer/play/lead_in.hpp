#pragma once

#include "viewer/play/playlist.hpp"

namespace fourcorner::app::viewer {

/// The frames that must go through the pipeline unseen before this one, for its alignment, tracks
/// and matches to be those of its place in the sequence. If it `follows_on`, the frame before it
/// has just gone through.
std::vector<Position> lead_in(const Options& options, const Place& place, bool follows_on);

}  // namespace fourcorner::app::viewer
