#pragma once

#include <algorithm>

#include "core/frame_rules.hpp"

namespace fourcorner {

/// Something that `output.save` can name. io/products.cpp says how each is written.
struct ProductDescriptor {
  Product product;
  std::string_view name;  ///< In the settings, and for its folder of results.
  bool is_picture;        ///< Or else it is a table.
  /// Whether the other settings make it, and what they lack if that counts as a mistake.
  bool (*is_made)(const Options&) = nullptr;
  std::string_view requirement{};
};

inline constexpr ProductDescriptor product_table[]{
    {Product::filtered, "filtered", true},
    {Product::keypoints, "keypoints", false, detects},
    {Product::overlay, "overlay", true},
    {Product::spectrum, "spectrum", true},
    {Product::matches, "matches", false, matches, "features.match.against: previous or reference"},
    {Product::tracks, "tracks", false, tracks, "features.detector: fast"},
    {Product::transforms, "transforms", false,
     [](const Options& options) { return aligns(options) || matches(options); },
     "align.model or features.match.against"}};

inline const ProductDescriptor& descriptor_of(Product product) {
  return *std::ranges::find(product_table, product, &ProductDescriptor::product);
}

/// Whether a batch writes it. The pairs' model goes with the pairs.
inline bool is_written(const ProductDescriptor& each, const Options& options) {
  return (options.output.saves(each.product) ||
          (each.product == Product::transforms && options.output.saves(Product::matches))) &&
         (each.is_made == nullptr || each.is_made(options));
}

inline bool writes_any(const Options& options, bool picture) {
  return std::ranges::any_of(product_table, [&](const ProductDescriptor& each) {
    return each.is_picture == picture && is_written(each, options);
  });
}

}  // namespace fourcorner
