#include "core/frame_rules.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "core/backend.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {

void Change::add(const Change& other) {
  *this = {count + other.count, sum + other.sum, squares + other.squares,
           squared_change + other.squared_change};
}

double Change::relative() const {
  if (count > 0 && squared_change == 0) return 0;
  return std::sqrt(squared_change / (squares - sum * sum / count));
}

void check_frame_size(std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) throw InputError("the frame is empty");
  if (width > max_frame_side || height > max_frame_side || width * height > max_frame_pixels) {
    throw InputError(fmt::format("{}x{} is too large: a frame can have {} pixels, and {} on a side",
                                 width, height, max_frame_pixels, max_frame_side));
  }
}

void check_frame(const Frame& frame) {
  if (frame.image.dims > 2) throw InputError("a frame must have two dimensions");
  check_frame_size(frame.size().width, frame.size().height);
  const int depth = CV_MAT_DEPTH(frame.type());
  const bool known = depth == CV_8U || depth == CV_16U || depth == CV_32F || depth == CV_64F;
  if (!known || (CV_MAT_CN(frame.type()) > 4 && !frame.info.bands.present)) {
    throw InputError(fmt::format(
        "the frame is {}, but must be CV_8U, CV_16U, CV_32F or CV_64F with 1 to 4 channels",
        cv::typeToString(frame.type())));
  }
  for (const Frame& other : window_of(frame)) {
    if (other.size() != frame.size() || other.type() != frame.type())
      throw InputError("the frames around it differ in size or type, so they are no recording");
  }
  if (!frame.on_device()) return;
  const DeviceImage& image = frame.device_image;
  const std::size_t row_bytes = std::size_t{1} * image.size.width * CV_ELEM_SIZE(image.type);
  if (image.data == nullptr || (image.step != 0 && image.step < row_bytes))
    throw InputError("a device image needs its data, and a step of at least one row");
}

void check_mask(const cv::Mat& mask, const std::string& name, cv::Size frame) {
  if (mask.empty()) return;
  if (mask.type() != CV_8UC1 || mask.dims != 2)
    throw InputError("a mask must be a 2D array of CV_8UC1");
  if (mask.size() == frame) return;
  throw InputError(fmt::format("the mask {}is {}x{}, but the frame is {}x{}",
                               name.empty() ? name : name + " ", mask.cols, mask.rows, frame.width,
                               frame.height));
}

void check_region(Region region, cv::Size frame) {
  if (!region_in(region, frame).empty()) return;
  throw InputError(Diagnostic{
      codes::region_outside,
      fmt::format("the region [{}, {}, {}, {}] lies outside the frame, which is {}x{}", region.x,
                  region.y, region.width, region.height, frame.width, frame.height)});
}

cv::Rect region_in(Region region, cv::Size frame) {
  const cv::Rect whole({}, frame);
  return region.whole() ? whole : whole & cv::Rect(region.x, region.y, region.width, region.height);
}

void throw_non_finite(std::int64_t samples, const Options& options) {
  throw InputError(fmt::format(
      "the frame holds {} in {} of its samples, or numbers beyond 1e24, which are too "
      "large to filter; replace or scale them first",
      options.missing.rule == MissingRule::none ? "NaN or infinity" : "infinity", samples));
}

void throw_non_finite_volume(bool has_nan_holes) {
  throw InputError(
      fmt::format("the volume holds {}, or numbers beyond 1e24; replace or scale them first",
                  has_nan_holes ? "infinity" : "NaN or infinity"));
}

int filtered_type(int input_type, const Options& options) {
  const int depth = CV_MAT_DEPTH(input_type);
  const bool to_float = options.output.depth == OutputDepth::float32 && depth != CV_64F;
  return CV_MAKETYPE(to_float ? CV_32F : depth,
                     options.color == Color::gray ? 1 : CV_MAT_CN(input_type));
}

bool changes_pixels(int input_type, const Options& options) {
  return !options.filters.empty() || filtered_type(input_type, options) != input_type;
}

bool wants_filtered(const Options& options) {
  return options.output.saves(Product::filtered) || options.output.saves(Product::overlay);
}

ValueRange detection_range(int input_type, const Options& options) {
  const ValueRange range = options.features.range;
  return range.automatic() && CV_MAT_DEPTH(input_type) == CV_8U ? ValueRange{0, 255} : range;
}

double no_data_of(const Missing& missing, const ImageInfo& info) {
  if (missing.rule == MissingRule::value) return missing.value;
  return missing.rule == MissingRule::automatic ? info.no_data.value_or(NAN) : NAN;
}

Options only_filtering(Options options, std::vector<Filter> filters) {
  options.filters = std::move(filters);
  options.align = {};
  options.features = {.detector = Detector::none};
  options.output = {.save = {Product::filtered}, .depth = OutputDepth::float32};
  return options;
}

bool detects(const Options& options) { return options.features.detector != Detector::none; }

bool matches(const Options& options) { return options.features.match.against != MatchTarget::none; }

bool aligns(const Options& options) {
  return options.align.model != AlignModel::none || !options.align.from.empty();
}

bool tracks(const Options& options) {
  return options.features.detector == Detector::fast &&
         (options.features.track || options.output.saves(Product::tracks));
}

std::string_view model_name(MatchModel asked, const Matches& matches) {
  if (!matches.fundamental.empty()) return "fundamental";
  if (matches.homography.empty()) return "";
  return asked == MatchModel::similarity ? "similarity" : "homography";
}

bool describes_tracks(const Options& options) {
  return tracks(options) && options.features.tracker.descriptors;
}

bool measures_motion(const Options& options) { return aligns(options) || tracks(options); }

bool warps(const Options& options) {
  return aligns(options) && (wants_filtered(options) || detects(options));
}

}  // namespace fourcorner
