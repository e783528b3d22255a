#pragma once

#include <memory>
#include <string>

#include "core/backend.hpp"
#include "core/fft_backend.hpp"
#include "core/volume_backend.hpp"
#include "motion/volume_motion.hpp"

namespace fourcorner::cpu {

std::unique_ptr<Backend> make_backend();
std::shared_ptr<VolumeBackend> make_volume_backend(const BlockPlan& plan);
std::unique_ptr<VolumeMotion> make_volume_motion();
std::unique_ptr<FftBackend> make_fft_backend(const FftOptions& options);

/// Such as "8 threads, AVX2".
std::string describe_processor();

}  // namespace fourcorner::cpu
