#include "core/frame_pool.hpp"
#include "cpu/backend.hpp"
#include "cpu/filter/executor.hpp"
#include "motion/align/volume.hpp"

namespace fourcorner::cpu {
namespace {

struct HostMemory {
  static bool enter() { return true; }
  static void await(const Frame& /*frame*/) {}
  static void hand_over(const cv::Mat& image, Frame& frame) { frame.image = image; }

  Executor executor;
  FramePool pool;
};

}  // namespace

std::unique_ptr<VolumeMotion> make_volume_motion() {
  return std::make_unique<motion::VolumeMotionIn<HostMemory>>();
}

}  // namespace fourcorner::cpu
