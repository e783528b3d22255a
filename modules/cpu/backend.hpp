#pragma once

#include <memory>
#include <string>

#include "core/backend.hpp"
#include "core/fft_engine.hpp"

namespace fourcorner::cpu {

std::unique_ptr<Backend> make_backend();
std::unique_ptr<FftEngine> make_fft_engine(const FftOptions& options);

/// Such as "8 threads, AVX2".
std::string describe_processor();

}  // namespace fourcorner::cpu
