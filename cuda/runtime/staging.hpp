#pragma once

#include <future>
#include <opencv2/core.hpp>
#include <vector>

#include "cuda/runtime/host_memory.hpp"

namespace fourcorner::gpu {

/// Several threads share it, since one core moves only a fifth of what the bus does.
inline void copy_in_bands(const cv::Mat& from, const cv::Mat& to) {
  const int count = std::min(cv::getNumberOfCPUs(), 8);
  std::vector<std::future<void>> bands;
  bands.reserve(count);
  for (int i = 0; i < count; ++i) {
    const cv::Range rows(from.rows * i / count, from.rows * (i + 1) / count);
    if (!rows.empty())
      bands.push_back(std::async([&, rows] { from.rowRange(rows).copyTo(to.rowRange(rows)); }));
  }
  for (std::future<void>& band : bands) band.get();
}

/// A pinned block through which large frames go up and come down. The driver's own copy of plain
/// memory would hold the calling thread until the GPU has done all that comes before it.
class Staging {
 public:
  /// Call it only while no copy is under way.
  void make_room(std::size_t bytes) {
    if (bytes <= HostMemory::max_pinned_block || bytes <= bytes_) return;
    block_.reset();
    block_.reset(HostMemory::acquire_pinned(bytes));
    bytes_ = block_ ? bytes : 0;
  }

  /// Returns an image like that one, or an empty one if it should be copied directly.
  cv::Mat stand_in_for(const cv::Mat& image) const {
    const std::size_t bytes = image.total() * CV_ELEM_SIZE(image.type());
    if (bytes <= HostMemory::max_pinned_block || bytes > bytes_) return {};
    return {image.size(), image.type(), block_.get()};
  }

 private:
  struct Release {
    void operator()(void* block) const { HostMemory::release(block); }
  };
  std::unique_ptr<void, Release> block_;
  std::size_t bytes_ = 0;
};

}  // namespace fourcorner::gpu
