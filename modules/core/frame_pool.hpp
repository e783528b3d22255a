#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "fourcorner/frame.hpp"

namespace fourcorner {

/// Returns whole pages, for `std::free`. They are huge ones where the system has those, which are
/// several times as quick to fault in, to pin and to free.
void* allocate_pages(std::size_t bytes);

/// Recycles the memory of cv::Mats: pinning pages, or faulting them in, costs more than a frame.
/// Copies share their memory.
class FramePool final : public ImageAllocator {
 public:
  struct Memory {
    std::function<void*(std::size_t bytes)> acquire;  ///< It throws if memory runs out.
    std::function<void(void* block)> release;         ///< It never throws.
  };

  FramePool();  ///< This pool uses the ordinary heap.
  explicit FramePool(Memory memory);

  cv::Mat allocate(cv::Size size, int type) override;

  struct Shelf;

 private:
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace fourcorner
