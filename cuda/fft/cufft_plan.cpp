#include "cuda/fft/cufft_plan.hpp"

#include <cufftXt.h>

namespace fourcorner::gpu {

CufftPlan::CufftPlan(const Stream& stream) : stream_(stream) {
  FOURCORNER_CHECK(cufftCreate(&handle_));
}

// Delegating makes the destructor run if planning throws.
CufftPlan::CufftPlan(FftShape shape, const Stream& stream, WorkArea area) : CufftPlan(stream) {
  const cudaDataType real = shape.is_double ? CUDA_R_64F : CUDA_R_32F;
  const cudaDataType complex = shape.is_double ? CUDA_C_64F : CUDA_C_32F;
  const cudaDataType in = shape.kind == FftKind::real_to_complex ? real : complex;
  const cudaDataType out = shape.kind == FftKind::complex_to_real ? real : complex;
  if (area == WorkArea::lent) FOURCORNER_CHECK(cufftSetAutoAllocation(handle_, 0));
  FOURCORNER_CHECK(cufftXtMakePlanMany(handle_, static_cast<int>(shape.lengths.size()),
                                       shape.lengths.data(), nullptr, 1, 0, in, nullptr, 1, 0, out,
                                       shape.batch, &work_bytes_, complex));
  if (shape.kind == FftKind::inverse || shape.kind == FftKind::complex_to_real) {
    direction_ = CUFFT_INVERSE;
  }
}

CufftPlan::~CufftPlan() {
  stream_.synchronize_unchecked();
  // The stream of its last run may be gone.
  cufftSetStream(handle_, stream_.own());
  cufftDestroy(handle_);
}

void CufftPlan::lend(void* work_area) const {
  FOURCORNER_CHECK(cufftSetWorkArea(handle_, work_area));
}

void CufftPlan::share(std::weak_ptr<DeviceBuffer<std::byte>>& work_area) {
  if (work_bytes_ == 0) return;
  shared_area_ = work_area.lock();
  if (!shared_area_ || shared_area_->size() < work_bytes_)
    work_area = shared_area_ = std::make_shared<DeviceBuffer<std::byte>>(work_bytes_);
  lend(shared_area_->data());
}

void CufftPlan::run(void* in, void* out, int direction) const {
  if (bound_ != stream_.get()) {
    FOURCORNER_CHECK(cufftSetStream(handle_, stream_.get()));
    bound_ = stream_.get();
  }
  FOURCORNER_CHECK(cufftXtExec(handle_, in, out, direction));
}

}  // namespace fourcorner::gpu
