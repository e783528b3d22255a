#pragma once

#include "core/device_decoders.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner {

/// What the library's own modules need of a Processor, beyond its public interface.
struct ProcessorAccess {
  /// For sources whose frames go to this processor, and nowhere else.
  static Decoding decoding(Processor& processor);
};

}  // namespace fourcorner
