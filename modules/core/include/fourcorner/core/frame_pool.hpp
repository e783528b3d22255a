#pragma once

#include <cstddef>
#include <memory>

#include "fourcorner/frame.hpp"

namespace fourcorner {

/// Recycles the memory of cv::Mats: pinning pages, or faulting them in, costs more than a frame.
class FramePool final : public ImageAllocator {
 public:
  struct Memory {
    void* (*acquire)(std::size_t bytes);  ///< Throws when there is none.
    void (*release)(void* block) noexcept;
  };

  FramePool();  ///< On the ordinary heap.
  explicit FramePool(Memory memory);

  cv::Mat allocate(cv::Size size, int type) override;

  struct Shelf;

 private:
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace fourcorner
