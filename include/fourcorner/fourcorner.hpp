#pragma once

// The whole library.

#include "fourcorner/feature2d.hpp"
#include "fourcorner/fft.hpp"
#include "fourcorner/pipeline.hpp"
#include "fourcorner/settings.hpp"
