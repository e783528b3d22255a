#pragma once

// The settings as plain structs. Members are named as the YAML keys; config/default.yaml explains
// each one.

#include <vector>

#include "fourcorner/filters.hpp"

namespace fourcorner {

enum class BackendChoice { automatic, cuda, cpu };
enum class Color { keep, gray };
enum class Precision { float32, float64 };
enum class Border { reflect, replicate, wrap, zero };
enum class Detector { fast, none };
enum class Product { filtered, keypoints, overlay, spectrum };
enum class OutputDepth { same, float32 };

/// The sample values that detection maps to 0 and 255. Left at zero, both are automatic.
struct ValueRange {
  double low = 0;
  double high = 0;
  bool automatic() const { return low == 0 && high == 0; }
  bool operator==(const ValueRange&) const = default;
};

struct FeatureOptions {
  Detector detector = Detector::fast;
  int threshold = 20;
  bool nonmax = true;
  ValueRange range{};
  bool operator==(const FeatureOptions&) const = default;
};

struct OutputOptions {
  /// What `batch` writes, and so what a Result holds: nothing else leaves the GPU.
  std::vector<Product> save{Product::filtered, Product::keypoints};
  OutputDepth depth = OutputDepth::same;

  bool saves(Product product) const;
  bool operator==(const OutputOptions&) const = default;
};

struct Options {
  BackendChoice backend = BackendChoice::automatic;
  Color color = Color::keep;
  Precision precision = Precision::float32;
  Border border = Border::reflect;
  std::vector<Filter> filters{};
  FeatureOptions features{};
  OutputOptions output{};
  bool operator==(const Options&) const = default;
};

/// Throws SettingsError for the first value that is out of range.
void validate(const Options& options);

}  // namespace fourcorner
