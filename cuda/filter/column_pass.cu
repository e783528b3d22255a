// A block takes four neighbouring columns, which fill a sector of memory, and their opposites. On a
// card with little shared memory it takes two. It reads the opposites as conjugates, so that each
// bin's M (see PackedGain) is at the same place in the opposite column, and so in a thread of the
// same warp.
//
// A column is cut into First x Second runs of Last values. Three stages transform it in shared
// memory, and leave the frequencies shuffled. The gains are stored in that same order.

#include <climits>

#include "cuda/fft/small_dft.cuh"
#include "cuda/filter/column_pass.hpp"
#include "cuda/filter/executor.hpp"
#include "cuda/filter/packed_gain.cuh"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace column_pass {

constexpr int max_pairs = 4;
constexpr int teams = 8;  ///< Each has a thread for every value of a run, in every column.

using Gain = PackedGain<float>;

template <int First, int Second, int Last, int Pairs>
struct Shape {
  static constexpr int pairs = Pairs;
  static constexpr int columns = 2 * Pairs;
  static constexpr int first = First;
  static constexpr int second = Second;
  static constexpr int last = Last;
  static constexpr int runs = First * Second;
  static constexpr int height = runs * Last;
  static constexpr int threads = columns * Last * teams;
  /// The step is odd, so that neighbouring runs start in different banks.
  static constexpr int run_step = Last | 1;
  static constexpr int shared_bytes = runs * run_step * columns * sizeof(Bin);
};

/// Where a stage's values lie: in the array or in shared memory.
struct Strided {
  Bin* start;
  int step;

  __device__ Bin& operator[](int k) const { return start[k * step]; }
};

/// Transforms the values, and turns each by a multiple of the `root`th root.
template <int Radix>
__device__ __forceinline__ void split(Bin (&v)[Radix], const Bin* roots, int root, Strided to) {
  small_dft<Radix, false>(v);
  FOURCORNER_UNROLL
  for (int k = 0; k < Radix; ++k) to[k] = k == 0 ? v[k] : v[k] * roots[root * k];
}

/// Undoes `split`.
template <int Radix>
__device__ __forceinline__ void join(Strided from, const Bin* roots, int root, Bin (&v)[Radix]) {
  FOURCORNER_UNROLL
  for (int k = 0; k < Radix; ++k) v[k] = k == 0 ? from[k] : from[k] * roots[root * k].conjugate();
  small_dft<Radix, true>(v);
}

/// Does the last stage, the gain and the first stage back. `sign` is -1 in an opposite column.
template <class S>
__device__ __forceinline__ void turn_round(Bin* column, const Gain* gains, float angle,
                                           float sign) {
  constexpr int pairs = S::pairs;
  constexpr int columns = S::columns;
  float sine;
  float cosine;
  sincospif(angle, &sine, &cosine);
  // A warp holds four or eight runs, so all or none of its threads leave the loop.
  for (int run = threadIdx.z * S::last + threadIdx.y; run < S::runs; run += teams * S::last) {
    const Strided values{column + run * S::run_step * columns, columns};
    Gain own[S::last];
    Bin v[S::last];
    FOURCORNER_UNROLL
    for (int k = 0; k < S::last; ++k) {
      own[k] = gains[(k * S::runs + run) * pairs];
      v[k] = values[k];
    }
    small_dft<S::last, false>(v);
    FOURCORNER_UNROLL
    for (int k = 0; k < S::last; ++k) {
      const Bin i_times_other{-__shfl_xor_sync(all_lanes, v[k].im, pairs),
                              __shfl_xor_sync(all_lanes, v[k].re, pairs)};
      v[k] = v[k] * (own[k].mean - own[k].half_difference * (sign * sine)) +
             i_times_other * (own[k].half_difference * (sign * cosine));
    }
    small_dft<S::last, true>(v);
    FOURCORNER_UNROLL
    for (int k = 0; k < S::last; ++k) values[k] = v[k];
  }
}

// threadIdx is the column, the place in a run, and the team. blockIdx.y is the array of the batch.
template <class S>
__global__ void __launch_bounds__(S::threads)
    filter(Bin* bins, int width, const Gain* __restrict__ gains, const Bin* __restrict__ roots) {
  extern __shared__ Bin tile[];
  constexpr int pairs = S::pairs;
  constexpr int columns = S::columns;
  const int wanted = blockIdx.x * pairs + threadIdx.x % pairs;
  const int pair = min(wanted, width / 2);
  const bool is_opposite = threadIdx.x >= pairs;
  const float sign = is_opposite ? -1 : 1;
  const int x = is_opposite && pair > 0 ? width - pair : pair;
  // The first and the middle column are their own opposites.
  const bool writes = wanted == pair && (!is_opposite || x != pair);
  const int place = threadIdx.y;
  Bin* const column = tile + threadIdx.x;
  const auto in_array = [&](int run) {
    return Strided{bins + (std::size_t{blockIdx.y} * S::height + run * S::last + place) * width + x,
                   S::second * S::last * width};
  };
  const auto in_tile = [&](int run, int runs_apart) {
    return Strided{column + (run * S::run_step + place) * columns,
                   runs_apart * S::run_step * columns};
  };

  for (int run = threadIdx.z; run < S::second; run += teams) {
    Bin v[S::first];
    FOURCORNER_UNROLL
    for (int k = 0; k < S::first; ++k) {
      v[k] = in_array(run)[k];
      v[k].im *= sign;
    }
    split(v, roots, run * S::last + place, in_tile(run, S::second));
  }
  __syncthreads();
  for (int part = threadIdx.z; part < S::first; part += teams) {
    const Strided values = in_tile(part * S::second, 1);
    Bin v[S::second];
    FOURCORNER_UNROLL
    for (int k = 0; k < S::second; ++k) v[k] = values[k];
    split(v, roots, place * S::first, values);
  }
  __syncthreads();
  turn_round<S>(column, gains + std::size_t{blockIdx.x} * S::height * pairs + threadIdx.x % pairs,
                static_cast<float>(pair) / static_cast<float>(width), sign);
  __syncthreads();
  for (int part = threadIdx.z; part < S::first; part += teams) {
    const Strided values = in_tile(part * S::second, 1);
    Bin v[S::second];
    join(values, roots, place * S::first, v);
    FOURCORNER_UNROLL
    for (int k = 0; k < S::second; ++k) values[k] = v[k];
  }
  __syncthreads();
  for (int run = threadIdx.z; run < S::second && writes; run += teams) {
    Bin v[S::first];
    join(in_tile(run, S::second), roots, run * S::last + place, v);
    FOURCORNER_UNROLL
    for (int k = 0; k < S::first; ++k) in_array(run)[k] = {v[k].re, v[k].im * sign};
  }
}

// Each thread stores one gain. `stored` has a row for each block of `filter`.
__global__ void store_gains(algo::Grid<Bin> gain, float scale, int first, int second, int pairs,
                            algo::Grid<Gain> stored) {
  const auto [index, block] = thread_point();
  if (index >= stored.size.width || block >= stored.size.height) return;
  const int run = index / pairs % (first * second);
  const int frequency = index / pairs - run + run % second * first + run / second;
  stored(index, block) = packed_gain<float>(gain, scale, block * pairs + index % pairs, frequency);
}

template <class S>
class Pass final : public ColumnPass {
 public:
  Pass(Executor& executor, algo::Extent packed, algo::Grid<Bin> gain)
      : stream_(executor.stream()),
        width_(packed.width),
        blocks_(packed.width / 2 / pairs + 1),
        gains_(std::size_t{pairs} * S::height * blocks_),
        roots_(executor.upload(roots_of_unity(S::height))) {
    FOURCORNER_CHECK(cudaFuncSetAttribute(filter<S>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          S::shared_bytes));
    const algo::Grid<Gain> stored{gains_.data(), {pairs * S::height, blocks_}};
    const dim3 threads(256, 1);
    launch(store_gains, blocks_over(stored.size, threads), threads, stream_, gain,
           static_cast<float>(1 / static_cast<double>(packed.area())), S::first, S::second, pairs,
           stored);
  }

  void run(Bin* bins, int batch) const override {
    filter<S><<<dim3(blocks_, batch), dim3(S::columns, S::last, teams), S::shared_bytes,
                stream_.get()>>>(bins, width_, gains_.data(), roots_.data());
    FOURCORNER_CHECK(cudaGetLastError());
  }

 private:
  static constexpr int pairs = S::pairs;

  const Stream& stream_;
  int width_;
  int blocks_;
  DeviceBuffer<Gain> gains_;
  DeviceBuffer<Bin> roots_;
};

/// Compute capability 7.5 has this much.
constexpr int least_shared_bytes = 64 << 10;
static_assert(Shape<16, 8, 9, 2>::shared_bytes <= least_shared_bytes, "1080p must fit every card");
static_assert(Shape<16, 16, 9, 2>::shared_bytes <= 99 << 10, "4K must fit an RTX 30 or 40");

int max_shared_bytes() {
#ifdef FOURCORNER_LEAST_SHARED_MEMORY
  return least_shared_bytes;
#else
  int device = 0;
  int bytes = 0;
  FOURCORNER_CHECK(cudaGetDevice(&device));
  FOURCORNER_CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return bytes;
#endif
}

template <int First, int Second, int Last, int... Others>
std::unique_ptr<ColumnPass> make(Executor& executor, algo::Extent packed, algo::Grid<Bin> gain) {
  using Wide = Shape<First, Second, Last, max_pairs>;
  using Narrow = Shape<First, Second, Last, 2>;
  if (packed.height == Wide::height) {
    if (Wide::shared_bytes <= max_shared_bytes())
      return std::make_unique<Pass<Wide>>(executor, packed, gain);
    if constexpr (Wide::shared_bytes > least_shared_bytes) {
      if (Narrow::shared_bytes <= max_shared_bytes())
        return std::make_unique<Pass<Narrow>>(executor, packed, gain);
    }
  }
  if constexpr (sizeof...(Others) > 0)
    return make<First, Second, Others...>(executor, packed, gain);
  return nullptr;
}

}  // namespace column_pass

std::unique_ptr<ColumnPass> make_column_pass(Executor& executor, algo::Extent packed,
                                             algo::Grid<Bin> gain) {
  using column_pass::make;
  // A last block's spare gains must lie within the spectrum, and offsets within an int.
  if (packed.width < 2 * column_pass::max_pairs || packed.area() > INT_MAX) return nullptr;
  // These shapes cover the heights of `algo::fast_length` from 512 to 2,560.
  if (packed.height < 1024) return make<8, 8, 8, 9, 10, 12, 14>(executor, packed, gain);
  if (packed.height < 2048) return make<16, 8, 8, 9, 10, 12, 14>(executor, packed, gain);
  return make<16, 16, 8, 9, 10>(executor, packed, gain);
}

}  // namespace fourcorner::gpu
