#include "engine/snapshot.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"
#include "cpu/backend.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

/// Calls `use` with the image, and blames `key` for whatever is wrong with it.
template <class Use>
auto with_image(const ImageLookup& lookup, const std::string& key, const std::string& path,
                Use use) {
  try {
    const cv::Mat image = lookup ? lookup(path) : cv::Mat();
    if (image.empty()) throw InputError("there is no such image");
    check_frame({.image = image});
    return use(image);
  } catch (const InputError& error) {
    throw SettingsError(key, path + ": " + error.what());
  }
}

/// The sum of the colour channels, in doubles.
cv::Mat1d brightness(const cv::Mat& image) {
  cv::Mat1d sum(image.size(), 0.0);
  cv::Mat channel;
  for (int index = 0; index < (image.channels() < 3 ? 1 : 3); ++index) {
    cv::extractChannel(image, channel, index);
    cv::add(sum, channel, sum, cv::noArray(), CV_64F);
  }
  return sum;
}

Kernel to_kernel(const cv::Mat& image) {
  const cv::Mat1d weights = brightness(image);
  if (!cv::checkRange(weights)) throw InputError("the PSF holds NaN or infinity");
  const double sum = cv::sum(weights)[0];
  if (sum <= 0) throw InputError("the PSF is all zero, or sums to no more than zero");
  Kernel kernel;
  for (int y = 0; y < weights.rows; ++y) kernel.rows.push_back(cv::Mat1d(weights.row(y) / sum));
  return kernel;
}

cv::Mat to_mask(const cv::Mat& image) {
  cv::Mat mask = brightness(image) != 0;
  if (image.channels() % 2 != 0) return mask;
  cv::Mat alpha;
  cv::extractChannel(image, alpha, image.channels() - 1);
  return mask & (alpha != 0);
}

/// The reference goes through the same filters as the frames, but their mask is not its own.
Result features_of(const cv::Mat& image, Options options) {
  options.features.match = {};
  options.output.save = {Product::keypoints};
  const auto backend = cpu::make_backend();
  backend->submit({{.image = image}, std::make_shared<const Snapshot>(Snapshot{options})});
  return backend->collect();
}

Psf* psf_of(Filter& filter) {
  if (auto* convolve = std::get_if<Convolve>(&filter)) return &convolve->kernel;
  if (auto* wiener = std::get_if<Wiener>(&filter)) return &wiener->psf;
  if (auto* iterative = std::get_if<RichardsonLucy>(&filter)) return &iterative->psf;
  return nullptr;
}

}  // namespace

std::shared_ptr<const Snapshot> take_snapshot(const Options& options, const ImageLookup& lookup) {
  validate(options);
  auto snapshot = std::make_shared<Snapshot>(Snapshot{options});
  std::vector<Filter>& filters = snapshot->options.filters;
  for (std::size_t i = 0; i < filters.size(); ++i) {
    Psf* psf = psf_of(filters[i]);
    if (const PsfFile* file = std::get_if<PsfFile>(psf)) {
      *psf = with_image(lookup, fmt::format("filters.{}", i), file->path, to_kernel);
    }
  }
  const FeatureOptions& features = options.features;
  if (!features.mask.empty())
    snapshot->mask = with_image(lookup, "features.mask", features.mask, to_mask);
  if (features.match.against == MatchTarget::reference) {
    Result reference =
        with_image(lookup, "features.match.reference", features.match.reference,
                   [&](const cv::Mat& image) { return features_of(image, snapshot->options); });
    snapshot->reference_keypoints = std::move(reference.keypoints);
    snapshot->reference_descriptors = reference.descriptors;
  }
  return snapshot;
}

}  // namespace fourcorner
