#pragma once

// The whole library.

#include "fourcorner/batch.hpp"
#include "fourcorner/feature2d.hpp"
#include "fourcorner/fft.hpp"
#include "fourcorner/pipeline.hpp"
#include "fourcorner/settings.hpp"
#include "fourcorner/version.hpp"
#include "fourcorner/volume.hpp"
