#include "filter/convolver.hpp"
#include "filter/executor.hpp"
#include "fourcorner/algo/pixel.hpp"
#include "runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

using algo::Complex;
using algo::Grid;
using algo::Plane;

constexpr int line_threads = 256;

/// Four neighbours, moved by one instruction where their address allows it.
template <class T>
struct alignas(algo::lesser<std::size_t>(4 * sizeof(T), 16)) Quad {
  T at[4];
};

template <class T>
__device__ bool holds_quad(const T* first, int pixel_stride) {
  return pixel_stride == 1 && reinterpret_cast<std::uintptr_t>(first) % alignof(Quad<T>) == 0;
}

// A thread fills four neighbours of the padded array. Only those in the margin look up the border.
template <class Sample, class Real>
__global__ void pad(Plane<Sample> in, algo::Padding padding, Grid<Real> out) {
  const int x = 4 * thread_point().x;
  const int y = thread_point().y;
  if (x >= out.size.width || y >= out.size.height) return;

  Quad<Real> values{};
  if (const int row = padding.source_y(y); row != algo::outside) {
    if (x + 4 <= in.size.width && holds_quad(&in(x, row), in.pixel_stride)) {
      const auto samples = *reinterpret_cast<const Quad<Sample>*>(&in(x, row));
#pragma unroll
      for (int i = 0; i < 4; ++i) values.at[i] = static_cast<Real>(samples.at[i]);
    } else {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int column = padding.source_x(x + i);
        if (column != algo::outside) values.at[i] = static_cast<Real>(in(column, row));
      }
    }
  }
  if (x + 4 <= out.size.width && holds_quad(&out(x, y), 1)) {
    *reinterpret_cast<Quad<Real>*>(&out(x, y)) = values;
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (x + i < out.size.width) out(x + i, y) = values.at[i];
  }
}

// A thread rounds and stores four neighbours of the image.
template <class Real, class Sample>
__global__ void crop(Grid<Real> in, filter::Offset offset, Plane<Sample> out) {
  const int x = 4 * thread_point().x;
  const int y = thread_point().y;
  if (x >= out.size.width || y >= out.size.height) return;

  const auto added = static_cast<Real>(offset.value());
  if (x + 4 <= out.size.width && holds_quad(&in(x, y), 1) &&
      holds_quad(&out(x, y), out.pixel_stride)) {
    const auto values = *reinterpret_cast<const Quad<Real>*>(&in(x, y));
    Quad<Sample> samples;
#pragma unroll
    for (int i = 0; i < 4; ++i) samples.at[i] = algo::to_sample<Sample>(values.at[i] + added);
    *reinterpret_cast<Quad<Sample>*>(&out(x, y)) = samples;
    return;
  }
  for (int column = x; column < min(x + 4, out.size.width); ++column) {
    out(column, y) = algo::to_sample<Sample>(in(column, y) + added);
  }
}

// A thread multiplies four bins of the spectrum, taken as one line. Both arrays are padded to suit.
template <class Real, class Gain>
__global__ void multiply(Quad<Complex<Real>>* spectrum, const Quad<Gain>* gain, std::size_t quads) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= quads) return;
  Quad<Complex<Real>> bins = spectrum[index];
  const Quad<Gain> factors = gain[index];
#pragma unroll
  for (int i = 0; i < 4; ++i) bins.at[i] = bins.at[i] * factors.at[i];
  spectrum[index] = bins;
}

// A thread a bin.
template <class Real>
__global__ void store_gain(Grid<Complex<Real>> gain, Real scale, bool real_only, Real* stored) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= gain.size.area()) return;
  const Complex<Real> value = gain.data[index] * scale;
  if (real_only) {
    stored[index] = value.re;
  } else {
    reinterpret_cast<Complex<Real>*>(stored)[index] = value;
  }
}

unsigned line_blocks(std::size_t threads) {
  return static_cast<unsigned>(algo::ceil_div<std::size_t>(threads, line_threads));
}

template <class Gain, class Real>
void multiply_spectrum(const DeviceBuffer<Complex<Real>>& spectrum, const Real* gain,
                       const Stream& stream) {
  const std::size_t quads = spectrum.size() / 4;
  launch(multiply<Real, Gain>, line_blocks(quads), line_threads, stream,
         reinterpret_cast<Quad<Complex<Real>>*>(spectrum.data()),
         reinterpret_cast<const Quad<Gain>*>(gain), quads);
}

}  // namespace

template <class Real>
Convolver<Real>::Convolver(Executor& executor, const algo::Padding& padding, Grid<Complex> gain,
                           bool gain_is_real)
    : stream_(executor.stream()),
      padding_(padding),
      gain_is_real_(gain_is_real),
      padded_(padding.padded.area()),
      spectrum_(algo::round_up<std::size_t>(gain.size.area(), 4)),
      gain_(spectrum_.size() * (gain_is_real ? 1 : 2)),
      fft_(executor, padding.padded) {
  const auto scale = static_cast<Real>(1 / static_cast<double>(padding.padded.area()));
  launch(store_gain<Real>, line_blocks(gain.size.area()), line_threads, stream_, gain, scale,
         gain_is_real, gain_.data());
}

template <class Real>
void Convolver<Real>::apply(algo::Channel in, algo::Channel out, filter::Offset offset) {
  const dim3 threads(64, 4);
  const auto quad_blocks = [&](algo::Extent size) {
    return blocks_over({algo::ceil_div(size.width, 4), size.height}, threads);
  };
  const Grid<Real> padded{padded_.data(), padding_.padded};

  in.visit([&]<class Sample>(Plane<Sample> plane) {
    launch(pad<Sample, Real>, quad_blocks(padded.size), threads, stream_, plane, padding_, padded);
  });
  fft_.forward(padded.data, spectrum_.data());
  if (gain_is_real_) {
    multiply_spectrum<Real>(spectrum_, gain_.data(), stream_);
  } else {
    multiply_spectrum<Complex>(spectrum_, gain_.data(), stream_);
  }
  fft_.inverse(spectrum_.data(), padded.data);
  out.visit([&]<class Sample>(Plane<Sample> plane) {
    launch(crop<Real, Sample>, quad_blocks(plane.size), threads, stream_, padded, offset, plane);
  });
}

template class Convolver<float>;
template class Convolver<double>;

}  // namespace fourcorner::gpu
