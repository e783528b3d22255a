#include "engine/sequence/moving_layer.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "algo/fft_size.hpp"

namespace fourcorner::sequence {
namespace {

using Value = std::complex<double>;
using Shifts = std::vector<cv::Point2d>;

/// Beyond this many radians a pixel, a lens draws little, and so the noise shows.
constexpr double finest = 2.5;
constexpr std::size_t most_bins = 3000;

struct Bin {
  cv::Point at;
  float strength;
  double weight;  ///< It gives each bin that is clear of the noise about the same say.
};

class Fit {
 public:
  explicit Fit(const std::vector<Spectrum>& changes) : changes_(changes) {
    cv::Mat1f power(size_, 0.F);
    for (const Spectrum& each : changes)
      std::transform(each.begin(), each.end(), power.begin(), power.begin(),
                     [&](auto value, float sum) {
                       return sum + std::norm(value) / static_cast<float>(count_ - 1);
                     });
    cv::Mat1f around;
    cv::blur(power, around, {5, 5});
    std::vector<float> fine;
    const double coarsest = 6 * CV_PI / std::min(size_.width, size_.height);
    for (cv::Point at; at.y < size_.height; ++at.y) {
      for (at.x = 0; at.x < size_.width / 2; ++at.x) {
        const double frequency = cv::norm(frequency_at(size_, at));
        if (frequency > finest)
          fine.push_back(power(at));
        else if (frequency > coarsest)
          bins_.push_back({at, around(at), 0});
      }
    }
    std::ranges::nth_element(fine, fine.begin() + std::ssize(fine) / 2);
    noise_ = fine[fine.size() / 2];
    std::erase_if(bins_, [&](const Bin& bin) { return !(bin.strength > 1.5 * noise_); });
    const auto kept = static_cast<std::ptrdiff_t>(std::min(bins_.size(), most_bins));
    std::ranges::nth_element(bins_, bins_.begin() + kept, std::greater(), &Bin::strength);
    bins_.resize(kept);
    for (Bin& bin : bins_) {
      bin.weight = (1 - 1.5 * noise_ / bin.strength) / std::max(bin.strength, power(bin.at));
      total_ += bin.weight * (count_ - 1) * (power(bin.at) - noise_);
    }
  }

  bool has_signal() const { return bins_.size() >= 50; }

  /// Correlates each frame with the first, and then with all the others.
  Shifts whole_shifts() const {
    Shifts shifts(count_);
    for (int step = 1; step < 2 * count_; ++step) {
      const int frame = step % count_;
      const Phases phases(size_, shifts);
      Spectrum cross(size_, 0.F);
      for (const Bin& bin : bins_) {
        std::complex<float> others;
        for (int i = 0; i < (step < count_ ? 1 : count_); ++i) {
          if (i != frame) others += std::conj(changes_[i](bin.at)) * phases.at(i, bin.at);
        }
        cross(bin.at) = changes_[frame](bin.at) * others * static_cast<float>(bin.weight);
      }
      cv::Mat1f correlation;
      cv::idft(cross, correlation, cv::DFT_REAL_OUTPUT);
      cv::Point peak;
      cv::minMaxLoc(correlation, nullptr, nullptr, nullptr, &peak);
      shifts[frame] =
          cv::Point(algo::signed_bin(peak.x, size_.width), algo::signed_bin(peak.y, size_.height));
    }
    return shifts;
  }

  MovingLayer refined(Shifts shifts) const {
    MovingLayer layer{std::move(shifts), 0, noise_};
    for (int round = 0; round < 16 && improve(layer) > 0.02; ++round) {
    }
    return layer;
  }

 private:
  /// Takes one step of Gauss-Newton, with each bin's scene and still part solved for. Returns its
  /// length.
  double improve(MovingLayer& layer) const {
    const Phases phases(size_, layer.shifts);
    cv::Mat1d curvature(2 * count_, 2 * count_, 0.0);
    cv::Mat1d slope(2 * count_, 1, 0.0);
    std::vector<Value> turned(count_);
    std::vector<Value> own(count_);
    double explained = 0;
    for (const Bin& bin : bins_) {
      const Value mean = phases.mean_at(bin.at);
      const double spread = count_ * std::max(1 - std::norm(mean), 0.0) + 1e-3;
      Value scene;
      for (int i = 0; i < count_; ++i) {
        turned[i] = phases.at(i, bin.at);
        own[i] = std::conj(turned[i]) * (turned[i] - mean);
        scene += std::conj(turned[i] - mean) * Value(changes_[i](bin.at)) / spread;
      }
      explained += bin.weight * (std::norm(scene) * spread - noise_);
      const cv::Vec2d k(frequency_at(size_, bin.at));
      const cv::Matx22d tensor = k * k.t() * (bin.weight * std::norm(scene));
      for (int i = 0; i < count_; ++i) {
        const Value left = Value(changes_[i](bin.at)) - scene * (turned[i] - mean);
        *slope.ptr<cv::Vec2d>(2 * i) -=
            k * (bin.weight * (std::conj(scene * turned[i]) * left).imag());
        for (int j = 0; j <= i; ++j) {
          const double share = (i == j ? 1 : 0) -
                               (std::conj(turned[i]) * turned[j]).real() / count_ -
                               (own[i] * std::conj(own[j])).real() / spread;
          for (int entry = 0; entry < 4; ++entry)
            curvature(2 * i + entry / 2, 2 * j + entry % 2) += share * tensor.val[entry];
        }
      }
    }
    layer.explained = (explained / total_ * (count_ - 1) - 1) / (count_ - 2);
    cv::completeSymm(curvature, true);
    curvature.diag() += 1e-3 * cv::mean(curvature.diag())[0];
    cv::Mat1d step;
    if (!cv::solve(curvature, slope, step, cv::DECOMP_CHOLESKY)) return 0;
    step = cv::max(cv::min(step, 1), -1);
    for (int i = 0; i < count_; ++i) layer.shifts[i] += cv::Point2d(step(2 * i), step(2 * i + 1));
    return cv::norm(step, cv::NORM_INF);
  }

  const std::vector<Spectrum>& changes_;
  int count_ = static_cast<int>(changes_.size());
  cv::Size size_ = changes_.front().size();
  std::vector<Bin> bins_;
  double noise_ = 0;
  double total_ = 0;
};

}  // namespace

cv::Point2d frequency_at(cv::Size size, cv::Point bin) {
  return {2 * CV_PI * algo::signed_bin(bin.x, size.width) / size.width,
          2 * CV_PI * algo::signed_bin(bin.y, size.height) / size.height};
}

Phases::Phases(cv::Size size, const Shifts& shifts)
    : across_(static_cast<int>(shifts.size()), size.width), down_(across_.rows, size.height) {
  for (int i = 0; i < across_.rows; ++i) {
    for (int x = 0; x < size.width; ++x)
      across_(i, x) = std::polar(1.0, -frequency_at(size, {x, 0}).x * shifts[i].x);
    for (int y = 0; y < size.height; ++y)
      down_(i, y) = std::polar(1.0, -frequency_at(size, {0, y}).y * shifts[i].y);
  }
}

std::complex<float> Phases::mean_at(cv::Point bin) const {
  std::complex<float> sum;
  for (int i = 0; i < across_.rows; ++i) sum += at(i, bin);
  return sum / static_cast<float>(across_.rows);
}

MovingLayer fit_moving_layer(const std::vector<Spectrum>& changes) {
  const Fit fit(changes);
  if (!fit.has_signal()) return {};
  Shifts shifts = fit.whole_shifts();
  double reach = 0;
  for (const cv::Point2d& each : shifts) reach = std::max(reach, cv::norm(each - shifts.front()));
  if (reach == 0) return {};
  MovingLayer layer = fit.refined(shifts);
  if (layer.explained > 0.9) return layer;
  // Frames that have moved less than their detail is wide correlate best too far apart.
  for (cv::Point2d& each : shifts) each *= 2 / reach;
  return std::max(layer, fit.refined(shifts), [](const MovingLayer& a, const MovingLayer& b) {
    return a.explained < b.explained;
  });
}

}  // namespace fourcorner::sequence
