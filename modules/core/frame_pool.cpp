#include "core/frame_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <list>
#include <mutex>
#include <opencv2/core.hpp>

namespace fourcorner {

/// The idle blocks. Every image on loan shares ownership, so images may outlive the pool.
struct FramePool::Shelf {
  struct Block {
    std::unique_ptr<void, std::function<void(void*)>> memory;
    std::size_t bytes;
  };
  using Blocks = std::list<Block>;  // Nodes move between lists without allocating.

  static constexpr std::size_t max_idle_bytes = std::size_t{256} << 20;
  static constexpr std::size_t max_idle_blocks = 64;

  explicit Shelf(Memory source) : memory(std::move(source)) {}

  Blocks take(std::size_t bytes) {
    Blocks taken;
    {
      const std::lock_guard lock(mutex);
      const auto fit = std::find_if(idle.begin(), idle.end(),
                                    [&](const Block& block) { return block.bytes == bytes; });
      if (fit != idle.end()) {
        idle_bytes -= bytes;
        lent_bytes += bytes;
        taken.splice(taken.end(), idle, fit);
        return taken;
      }
    }
    taken.push_back({{memory.acquire(bytes), memory.release}, bytes});
    const std::lock_guard lock(mutex);
    lent_bytes += bytes;
    return taken;
  }

  void give_back(Blocks& loan) {
    Blocks surplus;  // These are freed after the lock is released.
    const std::lock_guard lock(mutex);
    idle_bytes += loan.front().bytes;
    lent_bytes -= loan.front().bytes;
    idle.splice(idle.begin(), loan);
    // Large frames come back in bursts, and would otherwise be freed just before they are wanted.
    while (idle_bytes > max_idle_bytes + lent_bytes || idle.size() > max_idle_blocks) {
      idle_bytes -= idle.back().bytes;
      surplus.splice(surplus.end(), idle, std::prev(idle.end()));
    }
  }

  Memory memory;
  std::mutex mutex;
  Blocks idle;
  std::size_t idle_bytes = 0;
  std::size_t lent_bytes = 0;
};

namespace {

struct Loan {
  std::shared_ptr<FramePool::Shelf> shelf;
  FramePool::Shelf::Blocks block;
};

/// What OpenCV calls when the last cv::Mat on a loan goes away.
class LoanReturner final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, step, flags, usage);
  }

  bool allocate(cv::UMatData* data, cv::AccessFlag /*flags*/,
                cv::UMatUsageFlags /*usage*/) const override {
    return data != nullptr;
  }

  void deallocate(cv::UMatData* data) const override {
    const std::unique_ptr<cv::UMatData> owned(data);
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(data->userdata));
    loan->shelf->give_back(loan->block);
  }
};

const LoanReturner* loan_returner() {
  // It is never destroyed, because a cv::Mat with static storage may be released later still.
  static const auto* const returner = new LoanReturner;
  return returner;
}

/// Rounds up to one of four sizes an octave, so that frames of similar sizes share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 4096);
  return (bytes / step + 1) * step;
}

}  // namespace

void* allocate_pages(std::size_t bytes) {
  constexpr int huge_page = 2 << 20;
  const int page = getpagesize();
  void* block = nullptr;
  if (posix_memalign(&block, bytes >= huge_page ? huge_page : page, cv::alignSize(bytes, page)) !=
      0)
    throw std::bad_alloc();
  if (bytes >= huge_page) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

FramePool::FramePool() : FramePool({allocate_pages, std::free}) {}

FramePool::FramePool(Memory memory) : shelf_(std::make_shared<Shelf>(std::move(memory))) {}

cv::Mat FramePool::allocate(cv::Size size, int type) {
  CV_Assert(size.width >= 0 && size.height >= 0);
  const std::size_t bytes = std::size_t{1} * size.width * size.height * CV_ELEM_SIZE(type);
  auto loan = std::make_unique<Loan>(Loan{shelf_, shelf_->take(size_class(bytes))});
  cv::Mat image(size, type, loan->block.front().memory.get());
  image.u = new cv::UMatData(loan_returner());
  image.u->data = image.u->origdata = image.data;
  image.u->size = bytes;
  image.u->refcount = 1;
  image.u->userdata = loan.release();
  return image;
}

}  // namespace fourcorner
