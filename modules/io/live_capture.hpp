#pragma once

#include "io/inputs.hpp"

namespace fourcorner::io {

/// Opens a camera or a URL for a reader that wants every frame. If it is live, the source
///
/// - connects again after an outage, for `Options::reconnect` seconds, and leaves a gap in time;
/// - leaves frames out only while the reader has fallen behind, which shows as a gap in `index`.
///
/// Errors hold only the cause.
std::unique_ptr<Source> open_live_capture(const std::string& input, Decoding decoding);

}  // namespace fourcorner::io
