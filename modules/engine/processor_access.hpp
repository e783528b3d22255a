#pragma once

#include "core/device_decoders.hpp"
#include "engine/named_image.hpp"
#include "engine/sequence/state.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner {

/// The last steps for a result. They are slow and need no other frame, so any thread can take them.
struct LastSteps {
  MatchModel model = MatchModel::homography;
  double max_error = 0;
  ListKeypoints list{};

  void apply(Result& result) const;
};

/// What the library's own modules need of a Processor, beyond its public interface.
struct ProcessorAccess {
  static Processor make(const Options& options, NamedImages images);
  /// From now on, results have their `change`.
  static void measure_change(Processor& processor);
  /// From now on, a frame for which the GPU has no room fails, and does not go to the CPU.
  static void stay_on_backend(Processor& processor);
  /// For sources whose frames go to this processor, and nowhere else.
  static Decoding decoding(Processor& processor);
  /// For results that stay on its device; null for the CPU.
  static std::shared_ptr<DeviceEncoders> encoders(Processor& processor);
  /// See `Backend::allow_graphs`.
  static void allow_graphs(Processor& processor, bool allow);
  /// See `Backend::dedicate_thread`.
  static std::shared_ptr<void> dedicate_thread(Processor& processor);
  /// See `Backend::check_usable`.
  static void check_usable(const Processor& processor);
  /// `Processor::submit`, for a frame of one of several sequences.
  static void submit(Processor& processor, Frame frame,
                     const std::shared_ptr<SequenceState>& sequence, bool keeps_on_device,
                     std::optional<Delivery> delivery = {});
  /// `Processor::collect`, less the `last` steps.
  static Result collect(Processor& processor, LastSteps& last);
  /// In place of `collect`. It makes no lists of features, unless later frames build on them.
  static void discard(Processor& processor);
};

}  // namespace fourcorner
