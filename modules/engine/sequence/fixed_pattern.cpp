#include "engine/sequence/fixed_pattern.hpp"

#include <opencv2/imgproc.hpp>
#include <optional>

#include "algo/fill_values.hpp"
#include "engine/sequence/moving_layer.hpp"

namespace fourcorner::sequence {
namespace {

struct Thresholds {
  /// One drift accounts for about half of what changes among living cells, and for nearly all of a
  /// rigid scene's.
  static constexpr double explained = 0.7;
  /// What moves has a standard deviation of 0.2 of the side if it fills the frame. A passer-by has
  /// much less, and there the still part is the scene.
  static constexpr double spread = 0.11;
  /// A still part with less than this share of the scene's slopes hardly pulls.
  static constexpr double still_detail = 0.15;
  /// A scene's own light and shade can have half of the slopes of all the rest.
  static constexpr double shading = 0.7;
};

constexpr int thumbnail_side = 320;

struct Spectra {
  std::vector<Spectrum> changes;
  Spectrum mean;
};

/// Fades out over a fifth of the length at either end.
cv::Mat1f taper(int length) {
  cv::Mat1f values(length, 1);
  for (int i = 0; i < length; ++i) {
    const double within = std::min((std::min(i, length - 1 - i) + 0.5) * 5 / length, 1.0);
    values(i) = static_cast<float>((1 - std::cos(CV_PI * within)) / 2);
  }
  return values;
}

Spectrum spectrum_of(const cv::Mat& image, int margin) {
  cv::Mat1f padded(cv::getOptimalDFTSize(image.rows + margin),
                   cv::getOptimalDFTSize(image.cols + margin), 0.F);
  image.copyTo(padded(cv::Rect({}, image.size())));
  Spectrum spectrum;
  cv::dft(padded, spectrum, cv::DFT_COMPLEX_OUTPUT);
  return spectrum;
}

Spectra of_thumbnails(const std::vector<cv::Mat>& frames, int bin, bool takes_logarithm) {
  const cv::Size size = frames.front().size() / bin;
  const cv::Mat1f window = taper(size.height) * taper(size.width).t();
  Spectra spectra;
  for (const cv::Mat& frame : frames) {
    cv::Mat1f small;
    cv::resize(frame(cv::Rect({}, size * bin)), small, size, 0, 0, cv::INTER_AREA);
    if (takes_logarithm)
      cv::log(cv::max(small, 0) + 0.1 * cv::mean(cv::abs(small))[0] + FLT_MIN, small);
    const Spectrum& own =
        spectra.changes.emplace_back(spectrum_of((small - cv::mean(small)).mul(window), 0));
    if (spectra.mean.empty()) spectra.mean = Spectrum::zeros(own.size());
    cv::scaleAdd(own, 1.0 / static_cast<double>(frames.size()), spectra.mean, spectra.mean);
  }
  for (Spectrum& each : spectra.changes) each -= spectra.mean;
  return spectra;
}

/// Returns the standard deviation of where a picture's power lies, in its narrowest direction.
double spread_of(const Spectrum& spectrum) {
  cv::Mat1f picture;
  cv::idft(spectrum, picture, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  const cv::Moments m = cv::moments(picture.mul(picture));
  const double across = m.mu20 / picture.cols / picture.cols;
  const double down = m.mu02 / picture.rows / picture.rows;
  const double both = m.mu11 / picture.cols / picture.rows;
  return std::sqrt(((across + down) / 2 - std::hypot((across - down) / 2, both)) / m.m00);
}

/// Only bins whose phases the drift has mixed tell the two layers apart. Each counts as it does for
/// the aligner: by its slope, after a little smoothing.
bool holds_back(const Spectra& spectra, const MovingLayer& layer) {
  const cv::Size size = spectra.mean.size();
  const Phases phases(size, layer.shifts);
  const auto count = static_cast<int>(layer.shifts.size());
  Spectrum moving_slopes(size, 0.F);
  double moving = 0;
  double still = 0;
  double shading = 0;
  double all = 0;
  for (cv::Point at; at.y < size.height; ++at.y) {
    for (at.x = 0; at.x < size.width / 2; ++at.x) {
      const cv::Point2d k = frequency_at(size, at);
      const double weight = k.dot(k) * std::exp(-0.8 * k.dot(k));
      const bool is_shade = cv::norm(k) < 6 * CV_PI / std::min(size.width, size.height);
      (is_shade ? shading : all) += weight * std::norm(spectra.mean(at));
      const std::complex<float> mean = phases.mean_at(at);
      if (std::norm(mean) > 2.F / 3) continue;
      const float spread = static_cast<float>(count) * (1 - std::norm(mean));
      std::complex<float> scene;
      for (int i = 0; i < count; ++i)
        scene += std::conj(phases.at(i, at)) * spectra.changes[i](at) / spread;
      const double power = std::norm(scene) - layer.noise / spread;
      moving += weight * power;
      still += weight * (std::norm(spectra.mean(at) - scene * mean) -
                         layer.noise * (1.0 / count + std::norm(mean) / spread));
      if (power > 3 * layer.noise / spread)
        moving_slopes(at) = scene * static_cast<float>(std::sqrt(weight));
    }
  }
  return moving > 0 &&
         (still > Thresholds::still_detail * moving || shading > Thresholds::shading * all) &&
         spread_of(moving_slopes) > Thresholds::spread;
}

/// The frames' mean is the pattern and a smear of the scene, which their changes give.
cv::Mat without_scene(const std::vector<cv::Mat>& frames, const std::vector<cv::Point2d>& shifts) {
  const auto count = static_cast<float>(frames.size());
  cv::Mat1f mean(frames.front().size(), 0.F);
  for (const cv::Mat& frame : frames) mean += (frame - cv::mean(frame)) / count;
  double reach = 0;
  for (const cv::Point2d& each : shifts) reach = std::max(reach, cv::norm(each - shifts.front()));
  Spectrum smear;
  std::optional<Phases> phases;
  for (int i = 0; i < std::ssize(frames); ++i) {
    const Spectrum change = spectrum_of(frames[i] - cv::mean(frames[i]) - mean, cvCeil(reach) + 8);
    if (i == 0) {
      smear = Spectrum::zeros(change.size());
      phases.emplace(change.size(), shifts);
    }
    smear.forEach([&](std::complex<float>& sum, const int* at) {
      sum += std::conj(phases->at(i, {at[1], at[0]})) * change(at[0], at[1]) / count;
    });
  }
  smear.forEach([&](std::complex<float>& sum, const int* at) {
    const std::complex<float> turned = phases->mean_at({at[1], at[0]});
    // A bin that the drift has hardly turned would give only noise.
    sum *= turned / (1.004F - std::norm(turned));
  });
  cv::Mat1f scene;
  cv::idft(smear, scene, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  return mean - scene(cv::Rect({}, mean.size()));
}

}  // namespace

std::shared_ptr<const cv::Mat> fixed_pattern_of(const std::vector<cv::Mat>& frames) {
  // In fewer frames, the cells of a specimen seem to move as one by chance.
  if (frames.size() < 5) return nullptr;
  const cv::Size size = frames.front().size();
  const int bin = cvCeil(std::sqrt(size.area()) / thumbnail_side);
  const auto is_usable = [&](const cv::Mat& frame) {
    return frame.size() == size &&
           cv::checkRange(frame, true, nullptr, algo::highest_negative_fill + 0.5,
                          algo::lowest_positive_fill);
  };
  if (std::min(size.width, size.height) < 32 * bin || !std::ranges::all_of(frames, is_usable))
    return nullptr;
  // A sensor's offsets add to the scene, but dust and a graticule multiply it.
  for (const bool takes_logarithm : {false, true}) {
    const Spectra spectra = of_thumbnails(frames, bin, takes_logarithm);
    MovingLayer layer = fit_moving_layer(spectra.changes);
    if (!(layer.explained > Thresholds::explained)) continue;
    if (!holds_back(spectra, layer)) break;
    for (cv::Point2d& each : layer.shifts) each *= bin;
    return std::make_shared<const cv::Mat>(without_scene(frames, layer.shifts));
  }
  return nullptr;
}

}  // namespace fourcorner::sequence
