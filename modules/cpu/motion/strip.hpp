#pragma once

#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>

#include "algo/basics.hpp"

namespace fourcorner::cpu {

/// Eight samples in a row, as one vector. `motion::OneSample` says what each member does.
struct Strip {
  static constexpr int length = 8;
  using Values = float __attribute__((vector_size(4 * length)));
  using Wholes = int __attribute__((vector_size(4 * length)));

  template <class Value>
  static FOURCORNER_HD Values each(const Values& wholes, Value value) {
    Values values;
    for (int lane = 0; lane < length; ++lane) values[lane] = value(static_cast<int>(wholes[lane]));
    return values;
  }
  static FOURCORNER_HD Values counted_from(int first) {
    return Values{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<float>(first);
  }
  static FOURCORNER_HD Values whole_part(const Values& values) {
    return __builtin_convertvector(__builtin_convertvector(values, Wholes), Values);
  }

  template <class Sample>
  static FOURCORNER_HD Values load(const Sample* at) {
    if constexpr (std::is_same_v<Sample, float>) {
      Values values;
      std::memcpy(&values, at, sizeof values);
      return values;
    } else {
      // GCC widens this list in one instruction, but a vector of samples lane by lane.
      const Wholes wholes{at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
      return __builtin_convertvector(wholes, Values);
    }
  }

  template <class Sample>
  static FOURCORNER_HD void store(const Values& values, Sample* to) {
    if constexpr (std::is_same_v<Sample, float>) {
      std::memcpy(to, &values, sizeof values);
    } else {
      // This rounds as `algo::to_sample` does, which leaves the sample in the lowest bits.
      constexpr float top = std::numeric_limits<Sample>::max();
      const Values positive = values > 0 ? values : Values{};
      const Values shifted = (positive < top ? positive : Values{} + top) + 0x1p23F;
      using Samples [[gnu::vector_size(sizeof(Values))]] = Sample;
      const auto all = __builtin_bit_cast(Samples, shifted);
      constexpr int n = sizeof(float) / sizeof(Sample);
      static_assert(std::endian::native == std::endian::little);
      const auto lowest =
          __builtin_shufflevector(all, all, 0, n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n, 7 * n);
      std::memcpy(to, &lowest, sizeof lowest);
    }
  }
};

}  // namespace fourcorner::cpu
