#pragma once

// One input to a pipe, a URL or a virtual camera, as it comes.

#include <functional>
#include <stop_token>

#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

struct StreamRequest {
  std::string input{};
  std::string video{};  ///< Either of these two may be empty.
  std::string table{};
  std::string format{};
  std::int64_t max_frames = 0;
  /// It is asked a few times a second, and gives new settings if there are any.
  std::function<std::optional<Options>()> reload{};
  std::function<void(const BatchDevice&)> on_start{};
  /// Each sentence comes only once.
  std::function<void(const std::string&)> on_warning{};
};

struct StreamSummary {
  std::int64_t frames = 0;
  std::int64_t dropped = 0;  ///< So many of a live input's frames came while the output was busy.
};

/// Returns when the input ends, when a reader goes away, or when it is stopped.
StreamSummary run_stream(const StreamRequest& request, const Options& options,
                         const std::stop_token& stop);

}  // namespace fourcorner::batch
