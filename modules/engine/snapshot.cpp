#include "engine/snapshot.hpp"

#include <opencv2/core.hpp>
#include <utility>

#include "core/frame_rules.hpp"
#include "cpu/backend.hpp"
#include "engine/backends.hpp"
#include "engine/exposure.hpp"
#include "engine/sequence/saved_transforms.hpp"
#include "engine/traits.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

std::vector<Filter> valid_filters(const Options& options) {
  validate(options);
  return options.filters;
}

cv::Mat to_mask(const cv::Mat& image) {
  cv::Mat mask = brightness(image) != 0;
  if (image.channels() % 2 != 0) return mask;
  cv::Mat alpha;
  cv::extractChannel(image, alpha, image.channels() - 1);
  return mask & (alpha != 0);
}

/// Nothing unless a filter needs it.
std::optional<filter::Exposure> exposure_of(const Frame& frame, const Options& options) {
  if (std::ranges::none_of(options.filters, filter::needs_exposure)) return {};
  check_region(options.region, frame.size());
  return measure_exposure(
      host_pixels(options.device, frame),
      {region_in(options.region, frame.size()), true, no_data_of(options.missing, frame.info),
       options.missing.rule == MissingRule::automatic},
      frame.info.place.channel);
}

std::vector<Finding> expose(std::vector<Filter>& filters,
                            const std::optional<filter::Exposure>& exposure) {
  std::vector<Finding> choices;
  for (Filter& each : filters) {
    if (exposure && filter::needs_exposure(each))
      choices.push_back(filter::descriptor_of(each).expose(each, *exposure));
  }
  return choices;
}

/// The reference goes through the same filters as the frames, but their mask is not its own.
Result processed(const cv::Mat& image, Options options, Product product) {
  check_region(options.region, image.size());
  options.features.match = {};
  options.align = {};
  options.output.save = {product};
  const auto backend = cpu::make_backend();
  backend->submit({{.image = image}, std::make_shared<const Snapshot>(Snapshot{options})});
  return backend->collect();
}

}  // namespace

Snapshots::Snapshots(const Options& options, const NamedImages& images)
    : psfs_(valid_filters(options), images) {
  auto snapshot = std::make_shared<Snapshot>(Snapshot{options});
  if (!psfs_.depends_on_frame())
    snapshot->options.filters = psfs_.flattened(psf::Instrument::of(options, {}));
  for (std::size_t i = 0; i < options.filters.size() && snapshot->warnings.empty(); ++i) {
    if (psfs_.has_depth(i))
      snapshot->warnings.push_back(
          {codes::focal_plane_only, "only the PSF's focal plane was used, on this plane alone"});
  }
  const auto filtered = [&](const NamedImage& image, Product product) {
    Options own = options;
    own.output.depth = depth_for_stills(options);
    own.filters = psfs_.flattened(psf::Instrument::of(options, {.voxel = image.voxel}));
    expose(own.filters, exposure_of({.image = image.single()}, options));
    return processed(image.single(), own, product);
  };
  const FeatureOptions& features = options.features;
  if (!features.mask.empty())
    snapshot->mask = with_image(images, "features.mask", features.mask,
                                [](const NamedImage& image) { return to_mask(image.single()); });
  if (features.match.against == MatchTarget::reference) {
    Result reference =
        with_image(images, "features.match.reference", features.match.reference,
                   [&](const NamedImage& image) { return filtered(image, Product::keypoints); });
    snapshot->reference_keypoints = std::move(reference.keypoints);
    snapshot->reference_descriptors = reference.descriptors;
  }
  if (aligns(options) && options.align.against == AlignTarget::reference) {
    snapshot->align_reference = with_image(
        images, "align.reference", options.align.reference,
        [&](const NamedImage& image) { return filtered(image, Product::filtered).filtered; });
  }
  if (!options.align.from.empty()) sequence::SavedTransforms(images, options.align.from).check();
  common_ = snapshot;
  for_stills_ = common_;
  if (depth_for_stills(options) == OutputDepth::float32) {
    auto own = std::make_shared<Snapshot>(*common_);
    own->options.output.depth = OutputDepth::float32;
    for_stills_ = std::move(own);
  }
}

std::shared_ptr<const Snapshot> Snapshots::for_frame(const Frame& frame) {
  const ImageInfo& info = frame.info;
  const auto surveyed = frame.context ? frame.context->surveyed : nullptr;
  const auto& usual = info.is_video ? common_ : for_stills_;
  const auto exposure = exposure_of(frame, options());
  if (!psfs_.depends_on_frame() && !surveyed && !exposure) return usual;
  const auto instrument = psf::Instrument::of(options(), info);
  return special_.get(std::tuple(instrument, exposure, surveyed, info.is_video), 1, [&] {
    auto own = std::make_shared<Snapshot>(*usual);
    own->options.filters = psfs_.flattened(instrument);
    own->findings = expose(own->options.filters, exposure);
    if (!surveyed) return own;
    own->calm_range = surveyed->calm_range;
    if (const auto mask = surveyed->without_captions; mask && mask->size() == frame.size())
      own->mask = own->mask.size() == mask->size() ? cv::Mat(own->mask & *mask)
                  : own->mask.empty()              ? *mask
                                                   : own->mask;
    if (surveyed->fixed_pattern) own->fixed_pattern = *surveyed->fixed_pattern;
    if (!surveyed->for_aligning.empty()) {
      own->for_aligning = only_filtering(options(), surveyed->for_aligning);
      own->for_aligning->color = Color::luma;
    }
    for (const Filter& each : std::exchange(own->options.filters, {})) {
      const auto settled =
          std::ranges::find(surveyed->filters, each, [](auto& pair) { return pair.first; });
      const bool is_settled = settled != surveyed->filters.end();
      std::ranges::copy(is_settled ? settled->second : std::vector{each},
                        std::back_inserter(own->options.filters));
    }
    return own;
  });
}

}  // namespace fourcorner
