#include "cpu/fft/fftw_plan.hpp"

#include <fftw3.h>

#include <pthread.h>

#include <mutex>

#include "fourcorner/error.hpp"

namespace fourcorner::cpu {
namespace {

/// FFTW's types and functions for one precision.
template <class Real>
struct Api {
  static constexpr bool is_float = std::is_same_v<Real, float>;
  static constexpr auto pick(auto for_float, auto for_double) {
    return std::get<(is_float ? 0 : 1)>(std::pair(for_float, for_double));
  }

  using Plan = std::conditional_t<is_float, fftwf_plan, fftw_plan>;
  using Complex = std::conditional_t<is_float, fftwf_complex, fftw_complex>;
  static constexpr auto plan_r2c = pick(fftwf_plan_guru64_dft_r2c, fftw_plan_guru64_dft_r2c);
  static constexpr auto plan_c2r = pick(fftwf_plan_guru64_dft_c2r, fftw_plan_guru64_dft_c2r);
  static constexpr auto plan_c2c = pick(fftwf_plan_guru64_dft, fftw_plan_guru64_dft);
  static constexpr auto execute_r2c = pick(fftwf_execute_dft_r2c, fftw_execute_dft_r2c);
  static constexpr auto execute_c2r = pick(fftwf_execute_dft_c2r, fftw_execute_dft_c2r);
  static constexpr auto execute_c2c = pick(fftwf_execute_dft, fftw_execute_dft);
  static constexpr auto destroy = pick(fftwf_destroy_plan, fftw_destroy_plan);
  static constexpr auto init_threads = pick(fftwf_init_threads, fftw_init_threads);
  static constexpr auto set_threads = pick(fftwf_plan_with_nthreads, fftw_plan_with_nthreads);
};

/// The batch comes first, as one more dimension.
std::vector<fftw_iodim64> dense_dimensions(FftKind kind, const std::vector<int>& shape, int batch) {
  std::vector<fftw_iodim64> dimensions(shape.size() + 1);
  dimensions.back() = {shape.back(), 1, 1};
  std::ptrdiff_t in_stride = kind == FftKind::complex_to_real ? shape.back() / 2 + 1 : shape.back();
  std::ptrdiff_t out_stride =
      kind == FftKind::real_to_complex ? shape.back() / 2 + 1 : shape.back();
  for (std::size_t i = shape.size(); i-- > 0;) {
    dimensions[i] = {i == 0 ? batch : shape[i - 1], in_stride, out_stride};
    in_stride *= dimensions[i].n;
    out_stride *= dimensions[i].n;
  }
  return dimensions;
}

/// Of all FFTW's calls, only executing a plan is safe on several threads at once.
std::mutex planner_mutex;
/// A fork waits for the planner, which the child would otherwise find locked for ever.
[[maybe_unused]] const int fork_guard = pthread_atfork(
    [] { planner_mutex.lock(); }, [] { planner_mutex.unlock(); }, [] { planner_mutex.unlock(); });

template <class Real>
void* make_plan(FftKind kind, const std::vector<fftw_iodim64>& dimensions, void* in, void* out,
                int threads) {
  using Complex = typename Api<Real>::Complex;
  const std::lock_guard lock(planner_mutex);
  Api<Real>::init_threads();
  Api<Real>::set_threads(threads);
  const auto plan = [&](auto planner, auto... rest) {
    return planner(static_cast<int>(dimensions.size()) - 1, &dimensions[1], 1, dimensions.data(),
                   rest..., FFTW_ESTIMATE);
  };
  switch (kind) {
    case FftKind::real_to_complex:
      return plan(Api<Real>::plan_r2c, static_cast<Real*>(in), static_cast<Complex*>(out));
    case FftKind::complex_to_real:
      return plan(Api<Real>::plan_c2r, static_cast<Complex*>(in), static_cast<Real*>(out));
    default:
      return plan(Api<Real>::plan_c2c, static_cast<Complex*>(in), static_cast<Complex*>(out),
                  kind == FftKind::forward ? FFTW_FORWARD : FFTW_BACKWARD);
  }
}

template <class Real>
void destroy_plan(void* plan) {
  const std::lock_guard lock(planner_mutex);
  Api<Real>::destroy(static_cast<typename Api<Real>::Plan>(plan));
}

}  // namespace

template <class Real>
FftwPlan<Real>::FftwPlan(FftKind kind, const std::vector<int>& shape, int batch, void* in,
                         void* out, int threads)
    : kind_(kind),
      plan_(make_plan<Real>(kind, dense_dimensions(kind, shape, batch), in, out, threads),
            destroy_plan<Real>) {
  if (!plan_) throw Error("FFTW cannot plan this transform");
}

template <class Real>
void FftwPlan<Real>::execute(void* in, void* out) const {
  using Complex = typename Api<Real>::Complex;
  const auto plan = static_cast<typename Api<Real>::Plan>(plan_.get());
  switch (kind_) {
    case FftKind::real_to_complex:
      return Api<Real>::execute_r2c(plan, static_cast<Real*>(in), static_cast<Complex*>(out));
    case FftKind::complex_to_real:
      return Api<Real>::execute_c2r(plan, static_cast<Complex*>(in), static_cast<Real*>(out));
    default:
      return Api<Real>::execute_c2c(plan, static_cast<Complex*>(in), static_cast<Complex*>(out));
  }
}

template class FftwPlan<float>;
template class FftwPlan<double>;

}  // namespace fourcorner::cpu
