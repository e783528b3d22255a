#pragma once

#include <cstring>

#include "algo/basics.hpp"
#include "cpu/runtime/clones.hpp"

namespace fourcorner::cpu {

/// Copies the rows of `from`, which has that size, into the columns of `to`. It prefetches so many
/// rows `ahead`.
template <class Value>
FOURCORNER_WIDE_VECTORS void transpose(const Value* from, std::ptrdiff_t from_stride, Value* to,
                                       std::ptrdiff_t to_stride, algo::Extent size, int ahead = 0) {
  constexpr int side = 4;
  // Values of eight bytes go in squares, a vector to each row.
  const int wide = sizeof(Value) == sizeof(double) ? size.width / side * side : 0;
  for (int top = 0; top < size.height; top += side) {
    const int bottom = algo::lesser(top + side, size.height);
    for (int y = top + ahead; ahead > 0 && y < algo::lesser(bottom + ahead, size.height); ++y) {
      for (int x = size.width - 1; x >= 0; x -= 64 / sizeof(Value))
        __builtin_prefetch(from + y * from_stride + x);
    }
    int left = 0;
    for (; left < wide && top + side == bottom; left += side) {
      using Row = double __attribute__((vector_size(side * sizeof(double))));
      Row rows[side];
      FOURCORNER_UNROLL
      for (int i = 0; i < side; ++i)
        std::memcpy(rows + i, from + (top + i) * from_stride + left, sizeof(Row));
      const Row pairs[side]{__builtin_shufflevector(rows[0], rows[1], 0, 4, 2, 6),
                            __builtin_shufflevector(rows[0], rows[1], 1, 5, 3, 7),
                            __builtin_shufflevector(rows[2], rows[3], 0, 4, 2, 6),
                            __builtin_shufflevector(rows[2], rows[3], 1, 5, 3, 7)};
      FOURCORNER_UNROLL
      for (int i = 0; i < side; ++i) {
        const Row column =
            i < 2 ? __builtin_shufflevector(pairs[i % 2], pairs[i % 2 + 2], 0, 1, 4, 5)
                  : __builtin_shufflevector(pairs[i % 2], pairs[i % 2 + 2], 2, 3, 6, 7);
        std::memcpy(static_cast<void*>(to + (left + i) * to_stride + top), &column, sizeof column);
      }
    }
    for (int x = left; x < size.width; ++x) {
      for (int y = top; y < bottom; ++y) to[x * to_stride + y] = from[y * from_stride + x];
    }
  }
}

}  // namespace fourcorner::cpu
