#include "engine/tiles.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "algo/border.hpp"
#include "core/frame_layout.hpp"
#include "core/frame_rules.hpp"
#include "engine/backends.hpp"
#include "engine/psf/library.hpp"
#include "engine/volume/division.hpp"
#include "filter/linear_plan.hpp"
#include "filter/reach.hpp"
#include "filter/taps.hpp"

namespace fourcorner {
namespace {

constexpr int max_reach = 4096;

bool is_iterative(const Filter& filter) { return std::holds_alternative<RichardsonLucy>(filter); }

/// With the padding, the frame itself and its result.
double pixel_bytes(const Frame& frame, const Options& options) {
  double arrays = 5;
  for (const Filter& filter : options.filters)
    arrays += is_iterative(filter) ? 10 : std::holds_alternative<Wiener>(filter) ? 4 : 0;
  return arrays * (options.precision == Precision::float64 ? 8 : 4) +
         2 * CV_ELEM_SIZE(frame.type());
}

/// Nothing if it has no bound.
std::optional<int> reach_along(filter::Axis axis, const std::vector<Filter>& filters) {
  int total = 0;
  for (const Filter& each : filters) {
    if (!filter::is_linear(each) && !is_iterative(each)) return {};
    if (const Psf* const psf = psf::psf_of(each)) {
      const auto* const convolve = std::get_if<Convolve>(&each);
      const algo::Extent size =
          (convolve != nullptr ? filter::taps_of(*convolve) : filter::taps_of(*psf)).size;
      const int length = axis == filter::Axis::x ? size.width : size.height;
      total += convolve != nullptr ? length / 2 : 3 * length;
    }
  }
  const filter::Reach reach(filters, axis, max_reach);
  int distance = 0;
  while (distance < max_reach && reach.beyond(distance) > filter::border_tolerance / 4)
    distance += 1 + distance / 8;
  return distance < max_reach ? std::optional(total + distance) : std::nullopt;
}

/// What a filter that keeps the mean adds back to each channel, for a weight of 1.
cv::Scalar mean_of(const cv::Mat& image, const Options& options) {
  cv::Scalar mean = cv::mean(image);
  if (image.channels() == 3 && options.color != Color::keep)
    return cv::Scalar::all(mean.dot({0.114, 0.587, 0.299}));
  return mean;
}

/// A tile's own mean is put right by the frame's, which takes plain pixels and a linear chain.
bool can_share_mean(const Frame& frame, const Options& options) {
  return std::none_of(options.filters.begin(), options.filters.end(), is_iterative) &&
         (frame.image.channels() == 1 || frame.image.channels() == 3) && !frame.info.no_data &&
         options.missing.rule != MissingRule::value && cv::checkRange(frame.image);
}

cv::Mat cut_out(const cv::Mat& image, cv::Rect part) {
  const cv::Rect inside = part & cv::Rect({}, image.size());
  if (inside == part) return image(part);
  cv::Mat tile(part.size(), image.type());
  for (int y = 0; y < tile.rows; ++y) {
    for (int x = 0; x < tile.cols; ++x) {
      std::memcpy(
          tile.ptr(y, x),
          image.ptr(algo::modulo(part.y + y, image.rows), algo::modulo(part.x + x, image.cols)),
          image.elemSize());
    }
  }
  return tile;
}

}  // namespace

cv::Mat filter_in_tiles(const Frame& frame, const Options& options, BackendChoice backend) {
  const double budget = 1e9 * options.memory;
  if (options.filters.empty() || frame.size().area() * pixel_bytes(frame, options) <= budget ||
      frame.on_device() || !options.region.whole() || FrameLayout(frame.info).has_fields ||
      options.output.saves(Product::spectrum))
    return {};
  const std::optional<int> across = reach_along(filter::Axis::x, options.filters);
  const std::optional<int> down = reach_along(filter::Axis::y, options.filters);
  if (!across || !down) return {};
  const double mean_weight = filter::lost_mean(options.filters);
  if (mean_weight != 0 && !can_share_mean(frame, options)) return {};

  const cv::Mat& image = frame.image;
  const bool wraps = options.border == Border::wrap;
  Division division{};
  try {
    division = divide({{{1, 0, 0, false},
                        {image.rows, *down, 2 * *down, wraps},
                        {image.cols, *across, 2 * *across, wraps}}},
                      budget, pixel_bytes(frame, options));
  } catch (const InputError&) {
    // No tile is small enough, but the machine may well have room for the whole.
    return {};
  }
  const AxisCut& rows = division[1];
  const AxisCut& columns = division[2];
  Options own = options;
  own.align = {};
  own.features = {.detector = Detector::none};
  own.output.save = {Product::filtered};
  if (mean_weight != 0) own.output.depth = OutputDepth::float32;
  own.backend = backend;
  const auto settings = std::make_shared<const Snapshot>(Snapshot{own});
  const std::unique_ptr<Backend> worker = choose_backend(own).backend;
  const cv::Scalar mean = mean_weight != 0 ? mean_of(image, options) : cv::Scalar();
  cv::Mat filtered(image.size(), filtered_type(image.type(), options));
  for (int index = 0; index < rows.count * columns.count; ++index) {
    const BlockSpan y = rows.block(index / columns.count);
    const BlockSpan x = columns.block(index % columns.count);
    const cv::Mat tile = cut_out(image, {x.start, y.start, columns.read, rows.read});
    worker->submit({{.image = tile, .info = frame.info}, settings});
    cv::Mat kept = worker->collect().filtered(y.kept - y.start, x.kept - x.start);
    if (mean_weight != 0) kept += (mean - mean_of(tile, options)) * mean_weight;
    kept.convertTo(filtered(y.kept, x.kept), filtered.depth());
  }
  return filtered;
}

}  // namespace fourcorner
