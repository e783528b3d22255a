#pragma once

#include "io/sinks.hpp"

namespace fourcorner::io {

/// Fills the VideoPlugin's entry of this name, which describes it.
std::unique_ptr<PictureSink> make_stream_sink(const StreamSettings& settings);

}  // namespace fourcorner::io
