#pragma once

// The back end schedules a frame in one of two ways. What each does is a pure function of a key, so
// it can be tested without a GPU.

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace fourcorner::gpu {

inline constexpr std::size_t frames_in_flight = 8;

/// The frames of a pipeline take lanes, which are streams of our own.
struct LaneKey {
  std::size_t slot;
  std::int64_t pixels;
  std::size_t bytes;
  std::int64_t overlapping_frames;  ///< How many of this kind came while another was in flight.
  bool measures_motion;
  bool matches;
  bool swaps_colours;
  bool slot_has_run;  ///< Only a run with these settings makes room for the lists.
  std::size_t window = 0;
  bool only_tracks_depend = false;  ///< Nothing else builds on the frame before.
  std::size_t free_bytes = SIZE_MAX;
};

struct LanePlan {
  std::size_t lanes;
  std::size_t lane;
  bool lane_copies;    ///< The lane's own stream uploads and downloads.
  bool fetches;        ///< A kernel reads the pinned frame, so that its graph includes the upload.
  bool lists_in_work;  ///< The graph likewise includes the lists' download.
};

constexpr LanePlan plan_lane(const LaneKey& key) {
  // Each lane has scratch memory of its own, and together they take at most about half of the card.
  constexpr std::size_t bytes_a_pixel = 128;
  const std::size_t max_pixels_at_once =
      std::min<std::size_t>(1 << 24, key.free_bytes / 2 / bytes_a_pixel);
  // A further lane has to make its own plans, which pays only if the same work goes on.
  constexpr int frames_before_spreading = 16;
  // Up to here, a call to the driver takes longer than the copy that it starts.
  constexpr std::size_t max_fetched_bytes = 1 << 19;
  const std::size_t fitting = max_pixels_at_once / key.pixels / (1 + key.window / 2);
  const std::size_t most = key.overlapping_frames < frames_before_spreading
                               ? 1
                               : std::clamp<std::size_t>(fitting, 1, frames_in_flight);
  // Tracks move on the first lane's stream, while a few others find the next frames' corners.
  if (key.only_tracks_depend) {
    const std::size_t others = std::min<std::size_t>(most, 4);
    return {others, 1 + key.slot % others, false, false, false};
  }
  // With motion, each frame builds on the one before.
  const std::size_t lanes = key.measures_motion ? 1 : most;
  // With so many lanes, transfers overlap without streams of their own.
  const bool lane_copies = lanes >= 4;
  const bool is_one_launch = lane_copies && key.bytes <= max_fetched_bytes;
  return {lanes, key.slot % lanes, lane_copies, is_one_launch && !key.swaps_colours,
          is_one_launch && !key.matches && key.slot_has_run};
}

/// Two video decoders keep an engine busy. At 4K each takes about a quarter of a gigabyte.
constexpr int plan_decoders(int engines, std::size_t free_bytes) {
  return static_cast<int>(
      std::clamp<std::size_t>(free_bytes / 2 >> 28, 1, 2 * std::max<std::size_t>(engines, 1)));
}

/// A single frame from PyTorch or CuPy goes into its caller's stream.
struct StreamKey {
  bool is_float;
  bool may_have_graphs;
  bool last_had_nan;
  bool builds_on_others;  ///< It has a window, or leaves something for the next frame.
};

struct StreamPlan {
  bool uses_callers_memory;  ///< A graph cannot, since its addresses are fixed.
  bool inspects;             ///< The host must wait to hear whether the samples are all numbers.
  bool guesses;              ///< Meanwhile the GPU goes on as if they were, and may start again.
};

constexpr StreamPlan plan_in_stream(const StreamKey& key) {
  return {!key.may_have_graphs, key.is_float,
          key.is_float && !key.last_had_nan && !key.builds_on_others};
}

}  // namespace fourcorner::gpu
