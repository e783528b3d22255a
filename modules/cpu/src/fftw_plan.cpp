#include "fftw_plan.hpp"

#include <fftw3.h>

#include <mutex>

#include "fourcorner/error.hpp"

namespace fourcorner::cpu {
namespace {

template <class Real>
struct Api;

template <>
struct Api<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto plan_r2c = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftwf_plan_guru64_dft_c2r;
  static constexpr auto plan_c2c = fftwf_plan_guru64_dft;
  static constexpr auto execute_r2c = fftwf_execute_dft_r2c;
  static constexpr auto execute_c2r = fftwf_execute_dft_c2r;
  static constexpr auto execute_c2c = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Api<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto plan_r2c = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftw_plan_guru64_dft_c2r;
  static constexpr auto plan_c2c = fftw_plan_guru64_dft;
  static constexpr auto execute_r2c = fftw_execute_dft_r2c;
  static constexpr auto execute_c2r = fftw_execute_dft_c2r;
  static constexpr auto execute_c2c = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// FFTW's own lock, unlike one of ours, also covers plans that the host program makes.
void lock_planner_from_now_on() {
  static std::once_flag once;
  std::call_once(once, [] {
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
  });
}

std::vector<fftw_iodim64> to_fftw(const std::vector<Dimension>& dimensions) {
  std::vector<fftw_iodim64> converted;
  converted.reserve(dimensions.size());
  for (const Dimension& each : dimensions) {
    converted.push_back({each.length, each.in_stride, each.out_stride});
  }
  return converted;
}

template <class Real>
void* make_plan(Transform transform, const std::vector<fftw_iodim64>& dimensions,
                const std::vector<fftw_iodim64>& batch, void* in, void* out) {
  using Complex = typename Api<Real>::Complex;
  lock_planner_from_now_on();
  const auto plan = [&](auto planner, auto... rest) {
    return planner(static_cast<int>(dimensions.size()), dimensions.data(),
                   static_cast<int>(batch.size()), batch.data(), rest..., FFTW_ESTIMATE);
  };
  switch (transform) {
    case Transform::real_to_complex:
      return plan(Api<Real>::plan_r2c, static_cast<Real*>(in), static_cast<Complex*>(out));
    case Transform::complex_to_real:
      return plan(Api<Real>::plan_c2r, static_cast<Complex*>(in), static_cast<Real*>(out));
    default:
      return plan(Api<Real>::plan_c2c, static_cast<Complex*>(in), static_cast<Complex*>(out),
                  transform == Transform::forward ? FFTW_FORWARD : FFTW_BACKWARD);
  }
}

}  // namespace

template <class Real>
FftwPlan<Real>::FftwPlan(Transform transform, const std::vector<Dimension>& dimensions,
                         const std::vector<Dimension>& batch, void* in, void* out)
    : transform_(transform),
      plan_(make_plan<Real>(transform, to_fftw(dimensions), to_fftw(batch), in, out),
            [](void* plan) { Api<Real>::destroy(static_cast<typename Api<Real>::Plan>(plan)); }) {
  if (!plan_) throw Error("FFTW cannot plan this transform");
}

template <class Real>
void FftwPlan<Real>::execute(void* in, void* out) const {
  using Complex = typename Api<Real>::Complex;
  const auto plan = static_cast<typename Api<Real>::Plan>(plan_.get());
  switch (transform_) {
    case Transform::real_to_complex:
      return Api<Real>::execute_r2c(plan, static_cast<Real*>(in), static_cast<Complex*>(out));
    case Transform::complex_to_real:
      return Api<Real>::execute_c2r(plan, static_cast<Complex*>(in), static_cast<Real*>(out));
    default:
      return Api<Real>::execute_c2c(plan, static_cast<Complex*>(in), static_cast<Complex*>(out));
  }
}

template class FftwPlan<float>;
template class FftwPlan<double>;

}  // namespace fourcorner::cpu
