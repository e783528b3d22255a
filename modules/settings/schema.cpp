#include "settings/schema.hpp"

#include <array>
#include <cfloat>
#include <numeric>
#include <utility>

namespace fourcorner {
namespace {

constexpr Limits frequency{1e-6, 0.5};
constexpr Limits signed_frequency{-0.5, 0.5};
constexpr Limits sigma{0, 1e5};
constexpr Limits wavelength{100, 5000};
constexpr Limits angle{-360, 360};

template <class Shaped>
void describe_shape(Shaped& filter, FieldVisitor& v) {
  v.choice("shape", filter.shape, {"gaussian", "butterworth", "ideal"});
  v.integer("order", filter.order, {1, 100});
}

template <class Band>
void describe_band(Band& filter, FieldVisitor& v) {
  describe_shape(filter, v);
  v.number("low", filter.low, frequency);
  v.number("high", filter.high, frequency);
  v.require("low", filter.low < filter.high, "must be below high");
}

void describe(Lowpass& filter, FieldVisitor& v) {
  describe_shape(filter, v);
  v.cutoff(filter.cutoff, frequency);
}

void describe(Highpass& filter, FieldVisitor& v) {
  describe_shape(filter, v);
  v.cutoff(filter.cutoff, frequency);
  v.flag("keep_mean", filter.keep_mean);
}

void describe(Bandpass& filter, FieldVisitor& v) {
  describe_band(filter, v);
  v.flag("keep_mean", filter.keep_mean);
}

void describe(Bandstop& filter, FieldVisitor& v) { describe_band(filter, v); }

void describe(Blur& filter, FieldVisitor& v) { v.number("sigma", filter.sigma, sigma); }

void describe(Sharpen& filter, FieldVisitor& v) {
  v.number("sigma", filter.sigma, sigma);
  v.number("amount", filter.amount, {0, 100});
}

void describe(Notch& filter, FieldVisitor& v) {
  v.number("fx", filter.fx, signed_frequency);
  v.number("fy", filter.fy, signed_frequency);
  v.number("radius", filter.radius, frequency);
  v.require("fx", filter.fx != 0 || filter.fy != 0,
            "a notch needs fx or fy; to remove the lowest frequencies, use highpass");
}

void describe(ImagejBandpass& filter, FieldVisitor& v) {
  v.number("large", filter.large, {0.1, 1e5});
  v.number("small", filter.small, {0, 1e5});
  v.require("small", filter.small < filter.large, "must be below large");
}

void describe(GaussianPsf& psf, FieldVisitor& v) { v.number("sigma", psf.sigma, {0.01, 200}); }
void describe(DiskPsf& psf, FieldVisitor& v) { v.number("radius", psf.radius, {0.1, 1000}); }
void describe(Kernel& /*kernel*/, FieldVisitor& /*v*/) {}

void describe(MotionPsf& psf, FieldVisitor& v) {
  v.number("length", psf.length, {0, 2000});
  v.number("angle", psf.angle, angle);
}

void describe(VoxelSize& voxel, FieldVisitor& v) {
  v.section("voxel", [&] {
    v.number("xy", voxel.xy, {0, 1e9});
    v.number("z", voxel.z, {0, 1e9});
  });
}

void describe(Optics& lens, FieldVisitor& v) {
  v.number("na", lens.na, {0.01, 1.8});
  v.number("wavelength", lens.wavelength, wavelength);
  v.number("index", lens.index, {1, 2});
  v.require("na", lens.na < lens.index,
            "must be below index, which is 1 for air, 1.33 for water and 1.515 for oil");
  if (lens.microscope != Microscope::confocal) return;
  v.number("excitation", lens.excitation, wavelength);
  v.number("pinhole", lens.pinhole, {0, 20});
}

void describe_channel(int& channel, FieldVisitor& v) { v.integer("channel", channel, {-1, 65535}); }

void describe(PsfFile& psf, FieldVisitor& v) {
  if (psf.optics) return describe(*psf.optics, v);
  v.path("file", psf.path);
  v.require("file", !psf.path.empty(), "needs the path of an image");
  int word = psf.background ? 1 : 0;
  double background = psf.background.value_or(0);
  v.number_or_word("background", background, {-1e30, 1e30}, word, {"auto"});
  psf.background = word == 0 ? std::nullopt : std::optional(background);
  v.choice("centre", psf.centre, {"auto", "always", "never"});
  describe(psf.voxel, v);
}

void describe(Convolve& filter, FieldVisitor& v) {
  v.psf("kernel", filter.kernel);
  describe_channel(filter.channel, v);
}

void describe_blur(Psf& psf, FieldVisitor& v) {
  v.psf("psf", psf);
  const Kernel* kernel = std::get_if<Kernel>(&psf);
  if (kernel == nullptr) return;
  double sum = 0;
  for (const auto& row : kernel->rows) sum = std::accumulate(row.begin(), row.end(), sum);
  v.require("psf", sum > 1e-300, "must sum to more than zero");
}

void describe(Wiener& filter, FieldVisitor& v) {
  describe_blur(filter.psf, v);
  v.number("noise", filter.noise, {1e-12, 1000});
  describe_channel(filter.channel, v);
}

void describe(RichardsonLucy& filter, FieldVisitor& v) {
  describe_blur(filter.psf, v);
  v.integer("iterations", filter.iterations, {1, 10000});
  describe_channel(filter.channel, v);
  v.number("background", filter.background, {0, 1e30});
  v.flag("accelerate", filter.accelerate);
  v.number("regularize", filter.regularize, {0, 0.1});
}

void describe(Flatten& filter, FieldVisitor& v) { v.number("sigma", filter.sigma, {1, sigma.max}); }

void describe(Destripe& filter, FieldVisitor& v) {
  int word = filter.find_angle ? 0 : 1;
  v.number_or_word("angle", filter.angle, angle, word, {"auto"});
  filter.find_angle = word == 0;
  v.number("strength", filter.strength, {0.1, 10});
  v.choice("model", filter.model, stripe_model_names());
}

void describe(Descreen& filter, FieldVisitor& v) {
  v.number("sharpness", filter.sharpness, {0.5, 1.5});
}

void describe(Missing& missing, FieldVisitor& v) {
  int word = static_cast<int>(missing.rule);
  v.number_or_word("missing", missing.value, {-DBL_MAX, DBL_MAX}, word, {"auto", "none"});
  missing.rule = static_cast<MissingRule>(word);
}

void describe(Deperiodic& filter, FieldVisitor& v) {
  v.number("sensitivity", filter.sensitivity, {0.01, 2});
  v.flag("partial", filter.partial);
}

void describe(GridOptions& grid, FieldVisitor& v) {
  v.integer("cell", grid.cell, {0, 1 << 20});
  v.integer("per_cell", grid.per_cell, {1, 1e6});
  v.integer("min_threshold", grid.min_threshold, {0, 255});
  v.require("cell", grid.cell >= 4 || grid.cell == 0, "a grid needs a cell of 4 pixels or more");
  if (grid != GridOptions{}) v.require_given("cell", "a grid needs a cell of 4 pixels or more");
}

void describe(MatchOptions& match, FieldVisitor& v) {
  v.choice("against", match.against, {"none", "previous", "reference"});
  v.path("reference", match.reference);
  v.flag("cross_check", match.cross_check);
  v.number("ratio", match.ratio, {0.01, 1});
  v.number("max_error", match.max_error, {0.01, 1000});
  v.choice("model", match.model, {"homography", "similarity", "fundamental"});
  v.require("reference", match.reference.empty() != (match.against == MatchTarget::reference),
            "'against: reference' and 'reference: PATH' go together");
}

void describe(FeatureOptions& features, FieldVisitor& v) {
  v.choice("detector", features.detector, {"fast", "orb", "none"});
  v.integer("threshold", features.threshold, {0, 255});
  v.flag("nonmax", features.nonmax);
  v.integer("max_count", features.max_count, {0, 1e6});
  v.integer("arc", features.arc, {9, 12});
  v.flag("keep_ties", features.keep_ties);
  v.value_range("range", features.range);
  v.path("mask", features.mask);
  v.section("grid", [&] { describe(features.grid, v); });
  v.integer("levels", features.levels, {1, 16});
  v.number("scale", features.scale, {1.01, 2});
  v.section("match", [&] { describe(features.match, v); });
  v.require("match",
            features.match.against == MatchTarget::none || features.detector == Detector::orb,
            "matching needs descriptors; set features.detector to orb");
  v.flag("track", features.track);
  v.require("track", !features.track || features.detector != Detector::orb,
            "tracks start at FAST's corners; set features.detector to fast");
}

void describe(AlignOptions& align, FieldVisitor& v) {
  v.choice("model", align.model, {"none", "shift", "rigid", "similarity", "affine"});
  v.choice("against", align.against, {"first", "previous", "mean", "reference"});
  v.path("reference", align.reference);
  v.number("smooth", align.smooth, {0, 600});
  v.integer("channel", align.channel, {0, 65535});
  v.require("reference", align.reference.empty() != (align.against == AlignTarget::reference),
            "'against: reference' and 'reference: PATH' go together");
}

void describe(OutputOptions& output, FieldVisitor& v) {
  v.products("save", output.save);
  v.choice("depth", output.depth, {"same", "float"});
  v.choice("keypoint_format", output.keypoint_format, {"csv", "npy", "yaml"});
  v.choice("video", output.video, {"h264", "lossless"});
  v.text("codec", output.codec);
  v.texts("codec_options", output.codec_options);
  v.choice("image", output.image, {"auto", "same", "png", "tiff", "jpeg"});
  v.integer("quality", output.quality, {1, 100});
  v.choice("compression", output.compression, {"none", "deflate"});
}

void describe(CameraOptions& camera, FieldVisitor& v) {
  v.integer("width", camera.width, {0, 1 << 15});
  v.integer("height", camera.height, {0, 1 << 15});
  v.number("rate", camera.rate, {0, 1000});
  v.choice("format", camera.format, {"auto", "mjpeg", "yuyv", "nv12", "gray"});
  v.require("width", (camera.width == 0) == (camera.height == 0), "width and height go together");
}

template <class Variant, std::size_t... Index>
Variant alternative_at(std::size_t index, std::index_sequence<Index...> /*all*/) {
  return std::array{Variant(std::in_place_index<Index>)...}.at(index);
}

template <class Variant>
Variant alternative_at(std::size_t index) {
  return alternative_at<Variant>(index, std::make_index_sequence<std::variant_size_v<Variant>>());
}

}  // namespace

const Names& backend_names() {
  static const Names names{"auto", "cuda", "cpu"};
  return names;
}

const Names& product_names() {
  static const Names names{"filtered", "keypoints", "overlay",   "spectrum",
                           "matches",  "tracks",    "transforms"};
  return names;
}

const Names& stripe_model_names() {
  static const Names names{"offset", "gain", "streak", "dead", "auto"};
  return names;
}

const Names& filter_names() {
  static const Names names{"lowpass",  "highpass",   "bandpass",        "bandstop",
                           "blur",     "sharpen",    "notch",           "imagej_bandpass",
                           "convolve", "wiener",     "richardson_lucy", "flatten",
                           "destripe", "deperiodic", "descreen"};
  return names;
}

const Names& psf_shape_names() {
  static const Names names{"gaussian", "disk", "motion", "widefield", "confocal"};
  return names;
}

Filter default_filter(std::size_t index) { return alternative_at<Filter>(index); }

constexpr int flat_shapes = 3;

Psf default_psf(int shape) {
  if (shape < flat_shapes) return alternative_at<Psf>(shape);
  return PsfFile{.optics = Optics{static_cast<Microscope>(shape - flat_shapes)}};
}

int shape_of(const Psf& psf) {
  const auto* const file = std::get_if<PsfFile>(&psf);
  if (file != nullptr && file->optics)
    return flat_shapes + static_cast<int>(file->optics->microscope);
  return psf.index() < flat_shapes ? static_cast<int>(psf.index()) : -1;
}

void visit_fields(Psf& psf, FieldVisitor& visitor) {
  std::visit([&](auto& alternative) { describe(alternative, visitor); }, psf);
}

void visit_fields(Filter& filter, FieldVisitor& visitor) {
  std::visit([&](auto& alternative) { describe(alternative, visitor); }, filter);
}

void visit_fields(Options& options, FieldVisitor& visitor) {
  visitor.choice("backend", options.backend, backend_names());
  visitor.integer("device", options.device, {0, 1023});
  visitor.choice("decoder", options.decoder, {"auto", "gpu", "software"});
  visitor.choice("damaged", options.damaged, {"fail", "keep"});
  visitor.number("reconnect", options.reconnect, {0, 1e9});
  visitor.choice("color", options.color, {"keep", "gray", "luma"});
  visitor.choice("precision", options.precision, {"single", "double"});
  visitor.choice("border", options.border, {"reflect", "replicate", "wrap", "zero"});
  describe(options.missing, visitor);
  visitor.region("region", options.region);
  describe(options.voxel, visitor);
  visitor.number("memory", options.memory, {0.001, 1e5});
  visitor.filters("filters", options.filters);
  visitor.section("align", [&] { describe(options.align, visitor); });
  visitor.section("features", [&] { describe(options.features, visitor); });
  visitor.section("output", [&] { describe(options.output, visitor); });
  visitor.section("camera", [&] { describe(options.camera, visitor); });
  visitor.require("output.save",
                  !options.output.saves(Product::matches) ||
                      options.features.match.against != MatchTarget::none,
                  "saving matches needs features.match.against: previous or reference");
  visitor.require(
      "output.save",
      !options.output.saves(Product::tracks) || options.features.detector == Detector::fast,
      "saving tracks needs features.detector: fast");
  visitor.require("output.save",
                  !options.output.saves(Product::transforms) ||
                      options.align.model != AlignModel::none ||
                      options.features.match.against != MatchTarget::none,
                  "saving transforms needs align.model or features.match.against");
}

}  // namespace fourcorner
