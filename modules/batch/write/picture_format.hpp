#pragma once

#include "batch/plan/jobs.hpp"
#include "core/messages.hpp"

namespace fourcorner::batch {

enum class PictureFormat { png, jpeg, tiff, video };

/// What a product is written as: that which the settings ask for, or else, with a warning, TIFF,
/// which holds anything.
PictureFormat choose_format(const OutputOptions& output, Product product, const Job& job,
                            const SourceInfo& source, const Result& first, Warnings& warnings);

}  // namespace fourcorner::batch
