// How each product of core/products.hpp is written.

#include "core/frame_rules.hpp"
#include "io/drawing.hpp"
#include "io/file_tags.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {

std::pair<cv::Mat, ImageInfo> picture_of(Product product, const Result& result) {
  const ImageInfo& info = result.info;
  if (product == Product::filtered)
    return {info.chroma && !info.chroma->luma.empty() ? info.chroma->luma : result.filtered, info};
  if (product == Product::spectrum) return {result.spectrum, {}};
  // An overlay has the frame's geometry, but colours of its own.
  return {draw_overlay(result),
          {.resolution = info.resolution,
           .pixel_aspect = info.pixel_aspect,
           .field_order = info.field_order,
           .color = {.has_headroom = info.color.has_headroom}}};
}

std::unique_ptr<TableSink> open_table(Product product, const Options& options, const Result& first,
                                      const std::function<AtomicFile&(const char*)>& file) {
  if (product == Product::matches) return make_match_csv(file(".csv"));
  if (product == Product::tracks) return make_track_csv(file(".csv"), describes_tracks(options));
  if (product == Product::transforms)
    return first.alignment ? make_alignment_csv(file(".csv"), first.alignment->dz.has_value())
                           : make_transform_csv(file(".csv"), options.features.match.model);
  const bool has_descriptors = options.features.detector == Detector::orb;
  switch (options.output.keypoint_format) {
    case KeypointFormat::npy: return make_keypoint_npy(file(".npy"), has_descriptors);
    case KeypointFormat::yaml: return make_keypoint_yaml(file(".yml"), has_descriptors);
    default: return make_keypoint_csv(file(".csv"), has_descriptors);
  }
}

}  // namespace fourcorner::io
