#pragma once

#include "cuda/features/matcher.hpp"
#include "cuda/runtime/pools.hpp"
#include "cuda/schedule/plans.hpp"
#include "cuda/schedule/slot.hpp"

namespace fourcorner::gpu {

/// A stream, with the plans and scratch memory for the frames that pass through it in turn. Many
/// kernels are too small to fill the GPU, so several lanes do more than one.
struct Lane {
  Lane(const Stream& own, motion::FrameMotion<Executor>& motion)
      : stream(own), graph(executor, motion) {}

  const Stream& stream;
  Executor executor{stream};
  graph::FrameGraph<Executor> graph;
  FeatureFinder finder{stream};
  WindowStorage window;
};

/// The frames in flight, and all that both ways of scheduling them share.
class FrameQueue {
 public:
  FrameQueue(int gpu, std::size_t free) : device(gpu), free_bytes(free) {}

  /// It is made when it is first wanted.
  Lane& lane(std::size_t index);
  Stream& first_stream() { return streams_.front(); }
  /// Returns whether the slot's frame is of another kind than the last, so that all starts over.
  bool turn_to(const Slot& slot, const FrameLayout& layout);
  /// Queues the steps for a frame that is uploaded, and then its way back, on `downloads`.
  void process(Slot& slot, Lane& lane, bool inspects, const Stream& downloads);
  /// Waits for all work, and forgets its kind.
  void drain() noexcept;
  /// Frees the slots' images and the further lanes, or `all` lanes. The work must be drained.
  void shed(bool all);

  const int device;
  std::size_t free_bytes;  ///< As it was at the start. It is 0 once memory has run out.
  FramePool pinned_pool = pool_on<HostMemory>(device);
  const std::shared_ptr<RecordingPermit> permit = std::make_shared<RecordingPermit>();
  Stream upload;
  Stream download;

 private:
  /// Frames that agree in this take the same kernels, with the same arguments.
  struct Kind {
    std::shared_ptr<const Snapshot> settings;
    cv::Size size;
    int type = 0;
    bool has_mask = false;
    bool counts_clipped = false;
    bool measures_change = false;
    FrameLayout layout{};
    std::pair<std::size_t, int> window{};
    bool operator==(const Kind&) const = default;
  };

  void send_back(Slot& slot, const Stream& stream);

  Kind kind_;
  bool had_points_ = false;
  FramePool device_pool_ = pool_on<DeviceMemory>(device);
  Stream matching_;
  Matcher matcher_{matching_, pool_on<DeviceMemory>(device)};
  /// The first goes before the others, since they cannot shorten the chain of motion on it.
  std::deque<Stream> streams_ = [] {
    std::deque<Stream> first;
    first.emplace_back(-1);
    return first;
  }();
  FramePool motion_pool_ = pool_on<DeviceMemory>(device);
  /// It is not the first lane's, since motion would move scratch memory that graphs point into.
  Executor motion_executor_{streams_.front()};
  motion::FrameMotion<Executor> motion_{motion_executor_, motion_pool_};
  std::deque<Lane> lanes_;

 public:
  std::array<Slot, frames_in_flight> slots;
  std::deque<std::size_t> in_flight;  ///< The oldest slot comes first.
};

}  // namespace fourcorner::gpu
