#pragma once

// Which frames are accepted, and what comes out for each.

#include <cstdint>

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner {

inline constexpr std::int64_t max_frame_pixels = std::int64_t{1} << 28;
inline constexpr int max_frame_side = 1 << 20;

/// Throws InputError for a size beyond the limits. Readers call it before they allocate.
void check_frame_size(std::int64_t width, std::int64_t height);
/// Throws InputError for an image that the back ends do not take.
void check_frame(const Frame& frame);
/// Throws InputError unless the mask is empty or suits the frame. `name` may be "".
void check_mask(const cv::Mat& mask, const std::string& name, cv::Size frame);
/// Throws InputError if the region lies outside the frame.
void check_region(Region region, cv::Size frame);
/// The part of `region` that lies within the frame.
cv::Rect region_in(Region region, cv::Size frame);
[[noreturn]] void throw_non_finite(std::int64_t samples, const Options& options);
[[noreturn]] void throw_non_finite_volume(bool has_nan_holes);

/// An automatic depth counts as the same here, so the engine settles it first.
int filtered_type(int input_type, const Options& options);
/// Whether the filtered frame can differ from the input at all.
bool changes_pixels(int input_type, const Options& options);
bool wants_filtered(const Options& options);
/// The samples that detection maps to 0 and 255; automatic if it has to measure them.
ValueRange detection_range(int input_type, const Options& options);

/// The sample that marks a hole; NaN if there is none.
double no_data_of(const Missing& missing, const ImageInfo& info);
/// The settings for a step that applies just those filters, and does not round.
Options only_filtering(Options options, std::vector<Filter> filters);

bool detects(const Options& options);
bool matches(const Options& options);
bool aligns(const Options& options);
bool tracks(const Options& options);
/// Whether frames go through `motion`, which must see them in order.
/// Returns the name of the model that the inliers fit, or "" if there is none.
std::string_view model_name(MatchModel asked, const Matches& matches);
bool describes_tracks(const Options& options);
bool measures_motion(const Options& options);
/// Whether anything needs the aligned image, and not only the transform.
bool warps(const Options& options);

}  // namespace fourcorner
