#pragma once

#include <memory>
#include <string>

#include "fourcorner/core/backend.hpp"

namespace fourcorner::cpu {

std::unique_ptr<Backend> make_backend();

/// Such as "8 threads, AVX2".
std::string describe_processor();

}  // namespace fourcorner::cpu
