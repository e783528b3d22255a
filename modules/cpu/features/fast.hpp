#pragma once

#include <vector>

#include "algo/fast.hpp"
#include "algo/image_view.hpp"

namespace fourcorner::cpu {

class FastDetector {
 public:
  /// Replaces `corners` with the image's, in row-major order.
  void detect(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
              std::vector<algo::Corner>& corners);

  /// One thread's rows, and its memory from frame to frame.
  struct Band {
    int top = 0;
    int bottom = 0;
    std::vector<std::uint8_t> scores;
    std::vector<algo::Corner> corners;
    bool out_of_memory = false;
  };

 private:
  std::vector<Band> bands_;
  std::vector<std::uint8_t> widened_;
};

/// Names the instruction set that run-time dispatch chose.
const char* vector_instructions();

}  // namespace fourcorner::cpu
