#include "fourcorner/core/schema.hpp"

#include <array>
#include <utility>

namespace fourcorner {
namespace {

constexpr Limits frequency{1e-6, 0.5};
constexpr Limits signed_frequency{-0.5, 0.5};
constexpr Limits sigma{0, 1e5};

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

void describe(FeatureOptions& features, FieldVisitor& v) {
  v.choice("detector", features.detector, {"fast", "none"});
  v.integer("threshold", features.threshold, {1, 255});
  v.flag("nonmax", features.nonmax);
  v.value_range("range", features.range);
}

void describe(OutputOptions& output, FieldVisitor& v) {
  v.products("save", output.save);
  v.choice("depth", output.depth, {"same", "float"});
}

template <std::size_t... Index>
Filter filter_at(std::size_t index, std::index_sequence<Index...> /*all*/) {
  return std::array{Filter(std::in_place_index<Index>)...}.at(index);
}

}  // namespace

const Names& backend_names() {
  static const Names names{"auto", "cuda", "cpu"};
  return names;
}

const Names& product_names() {
  static const Names names{"filtered", "keypoints", "overlay"};
  return names;
}

const Names& filter_names() {
  static const Names names{"lowpass", "highpass", "bandpass", "bandstop",
                           "blur",    "sharpen",  "notch"};
  return names;
}

Filter default_filter(std::size_t index) {
  return filter_at(index, std::make_index_sequence<std::variant_size_v<Filter>>());
}

void visit_fields(Filter& filter, FieldVisitor& visitor) {
  std::visit([&](auto& alternative) { describe(alternative, visitor); }, filter);
}

void visit_fields(Options& options, FieldVisitor& visitor) {
  visitor.choice("backend", options.backend, backend_names());
  visitor.choice("color", options.color, {"keep", "gray"});
  visitor.choice("precision", options.precision, {"single", "double"});
  visitor.choice("border", options.border, {"reflect", "replicate", "wrap", "zero"});
  visitor.filters("filters", options.filters);
  visitor.section("features", [&] { describe(options.features, visitor); });
  visitor.section("output", [&] { describe(options.output, visitor); });
}

}  // namespace fourcorner
