#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fourcorner/core/backend.hpp"
#include "fourcorner/core/fft_engine.hpp"

namespace fourcorner {

struct ChosenBackend {
  std::unique_ptr<Backend> backend;
  std::string fallback_reason{};
};

ChosenBackend choose_backend(const Options& options);
std::unique_ptr<FftEngine> choose_fft_engine(const FftOptions& options);

/// A line for each GPU. Throws DeviceError, with the reason, if there is none.
std::vector<std::string> describe_gpus();
std::string describe_cpu();

}  // namespace fourcorner
