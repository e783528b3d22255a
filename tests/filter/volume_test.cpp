#include "fourcorner/volume.hpp"

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>
#include <random>

#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

cv::Mat1d volume_of(const cv::Vec3i& size,
                    const std::function<double(int z, int y, int x)>& value) {
  cv::Mat1d volume(3, size.val);
  double* next = volume[0];
  for (int z = 0; z < size[0]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[2]; ++x) *next++ = value(z, y, x);
    }
  }
  return volume;
}

cv::Mat1d random_volume(const cv::Vec3i& size, int seed) {
  cv::RNG random(seed * std::uint64_t{2654435761});
  return volume_of(size, [&](int, int, int) { return random.uniform(1.0, 100.0); });
}

/// A focused beam, with the same light in each plane.
cv::Mat1d beam(const cv::Vec3i& size, const cv::Vec3d& focus, double step = 1) {
  const cv::Mat1d light = volume_of(size, [&](int z, int y, int x) {
    const cv::Vec3d at = (cv::Vec3d(z, y, x) - focus) * step;
    const double variance = 1.7 * (1 + at[0] * at[0] / 4);
    return std::exp(-(at[1] * at[1] + at[2] * at[2]) / 2 / variance - at[0] * at[0] / 12) /
           variance;
  });
  return light / cv::sum(light)[0];
}

/// Circular and direct. `sign` is 1 to convolve, and -1 to correlate.
cv::Mat1d blurred(const cv::Mat1d& volume, const cv::Mat1d& psf, int sign = 1) {
  const auto at = [&](int axis, int place, int tap) {
    const int length = volume.size[axis];
    return (place - sign * (tap - psf.size[axis] / 2) + 9 * length) % length;
  };
  return volume_of(cv::Vec3i(volume.size.p), [&](int z, int y, int x) {
    double sum = 0;
    for (int w = 0; w < psf.size[0]; ++w) {
      for (int v = 0; v < psf.size[1]; ++v) {
        const double* const row = &volume(at(0, z, w), at(1, y, v), 0);
        for (int u = 0; u < psf.size[2]; ++u) sum += psf(w, v, u) * row[at(2, x, u)];
      }
    }
    return sum;
  });
}

/// As a share of the second's peak.
double difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::checkRange(a) ? cv::norm(a, b, cv::NORM_INF) / cv::norm(b, cv::NORM_INF) : INFINITY;
}

class Volume : public OnBackends {
 protected:
  cv::Mat1d apply(const cv::Mat& volume, const std::string& filter, const cv::Mat& file = {},
                  const std::string& more = "") const {
    return filter_volume(volume, options("filters: {" + filter + "}\n" + more),
                         {.lookup = [&](const std::string&) { return file; }});
  }

  /// What the filters make of a PSF, from the image of a point.
  cv::Mat1d psf_as_used(const cv::Vec3i& size, const std::string& psf, const cv::Mat& file = {},
                        const std::string& more = "") const {
    cv::Mat1d point(3, size.val, 0.0);
    point(size[0] / 2, size[1] / 2, size[2] / 2) = 1;
    return apply(point, "type: convolve, kernel: " + psf, file, "border: zero\n" + more);
  }

  /// Points and threads of light, as a camera sees them.
  cv::Mat1d specimen(const cv::Vec3i& size, cv::Mat1d* truth = nullptr) const {
    cv::RNG random(77);
    const cv::Mat1d light = volume_of(size, [&](int z, int y, int x) {
      return random.uniform(0, 400) == 0 || ((x + 2 * y) % 37 == 0 && z % 7 == 3) ? 5000.0 : 0;
    });
    if (truth != nullptr) *truth = light;
    cv::Mat1d seen = apply(light, "type: convolve, kernel: {file: a}", lens, "border: wrap");
    std::mt19937 photons(seen.total());
    for (double& value : seen) value = std::poisson_distribution(std::max(value, 0.0) + 5)(photons);
    return seen;
  }

  const cv::Mat1d lens = beam({11, 17, 17}, {5, 8, 8});
  const std::string lucy = "type: richardson_lucy, psf: {file: a}";
};

INSTANTIATE_TEST_SUITE_P(, Volume, testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_label);

TEST_P(Volume, WrappedFiltersEqualTheDirectSums) {
  const cv::Mat1d file = random_volume({3, 4, 5}, 1);
  const cv::Mat1d psf = file / cv::sum(file)[0];
  // The depths take every radix, and one that is prime.
  for (const cv::Vec3i& size :
       {cv::Vec3i(128, 3, 4), {8, 9, 8}, {6, 7, 9}, {35, 5, 6}, {11, 6, 5}, {2, 3, 21}}) {
    const cv::Mat1d volume = random_volume(size, 2);
    EXPECT_LT(difference(apply(volume, "type: convolve, kernel: {file: a}", file, "border: wrap"),
                         blurred(volume, psf)),
              1e-5)
        << size;
    cv::Mat1d estimate(3, size.val, 1.0);
    for (int i = 0; i < 6; ++i)
      estimate = estimate.mul(blurred(volume / blurred(estimate, psf), psf, -1));
    EXPECT_LT(difference(apply(volume, lucy + ", iterations: 6", file, "border: wrap"), estimate),
              1e-5)
        << size;
    // Wiener's result solves (P'P + noise) x = (1 + noise) P' y.
    const cv::Mat1d restored =
        apply(volume, "type: wiener, noise: 0.1, psf: {file: a}", file, "border: wrap");
    EXPECT_LT(difference(blurred(blurred(restored, psf), psf, -1) + restored * 0.1,
                         blurred(volume, psf, -1) * 1.1),
              1e-5)
        << size;
  }
}

TEST_P(Volume, NoFaceWrapsOrRings) {
  const cv::Mat1d whole = specimen({36, 64, 64});
  const std::vector<cv::Range> view{{8, 28}, {12, 52}, {12, 52}};
  for (const std::string& filter :
       {lucy, std::string("type: wiener, noise: 0.02, psf: {file: a}")}) {
    const cv::Mat informed = apply(whole, filter, lens, "border: wrap")(view);
    const double wrapped = cv::norm(apply(whole(view), filter, lens, "border: wrap"), informed);
    EXPECT_LT(cv::norm(apply(whole(view), filter, lens), informed), 0.7 * wrapped) << filter;
    const cv::Mat1d flat(3, cv::Vec3i(9, 20, 23).val, 50.0);
    EXPECT_LT(difference(apply(flat, filter, lens), flat), 1e-3) << filter;
  }
}

TEST_P(Volume, BlocksLeaveNoSeam) {
  const cv::Mat1d volume = specimen({72, 120, 130});
  for (const char* border : {"border: reflect\n", "border: wrap\n"}) {
    for (const std::string& filter : {lucy + ", iterations: 8, accelerate: true",
                                      std::string("type: convolve, kernel: {file: a}")}) {
      const double seam =
          difference(apply(volume, filter, lens, border + std::string("memory: 0.018")),
                     apply(volume, filter, lens, border));
      EXPECT_LT(seam, 0.005) << border << filter;
      EXPECT_GT(seam, 0) << "it was not divided: " << border << filter;
    }
  }
  EXPECT_THAT([&] { apply(volume, lucy, lens, "memory: 0.001"); },
              ThrowsMessage<InputError>(HasSubstr("needs `memory` to be")));
}

TEST_P(Volume, TwentyAcceleratedIterationsAreAsLikelyAsFiftyPlain) {
  const cv::Mat1d seen = specimen({24, 48, 48});
  const auto likelihood = [&](const std::string& keys) {
    const cv::Mat1d expected = apply(apply(seen, lucy + keys, lens, "border: wrap"),
                                     "type: convolve, kernel: {file: a}", lens, "border: wrap");
    cv::Mat logarithm;
    cv::log(expected, logarithm);
    return seen.dot(logarithm) - cv::sum(expected)[0];
  };
  EXPECT_GT(likelihood(", iterations: 20, accelerate: true"), likelihood(", iterations: 50"));
}

TEST_P(Volume, TheBackgroundComesOffAndThePeaksGain) {
  cv::Mat1d truth;
  const cv::Mat1d seen = specimen({24, 48, 48}, &truth) + 200;
  const std::string converged = lucy + ", iterations: 50, accelerate: true";
  const cv::Mat1d told = apply(seen, converged + ", background: 205", lens, "border: wrap");
  EXPECT_NEAR(cv::mean(told)[0] / cv::mean(truth)[0], 1, 0.05);
  EXPECT_LT(cv::norm(told, truth),
            cv::norm(apply(seen, converged, lens, "border: wrap") - 205, truth));
}

TEST_P(Volume, RegularisingHoldsTheNoiseDown) {
  const cv::Mat1d noisy = random_volume({12, 32, 32}, 3) + 200;
  const auto spread = [&](const std::string& keys) {
    const cv::Mat1d result = apply(noisy, lucy + ", iterations: 60" + keys, lens, "border: wrap");
    EXPECT_NEAR(cv::mean(result)[0], cv::mean(noisy)[0], 1);
    return cv::norm(result - cv::mean(result)[0]);
  };
  EXPECT_LT(spread(", regularize: 0.002"), 0.7 * spread(""));
}

TEST_P(Volume, HolesAndWhatIsOutsideTheRegionStay) {
  cv::Mat1d volume(3, cv::Vec3i(6, 20, 30).val, 40.0);
  volume(2, 10, 12) = NAN;
  volume(3, 1, 1) = 9000;
  cv::Mat1d result = apply(volume, lucy, lens, "region: [5, 4, 20, 14]");
  EXPECT_TRUE(std::isnan(result(2, 10, 12)));
  result(2, 10, 12) = volume(2, 10, 12) = 40;
  EXPECT_LT(difference(result, volume), 1e-5);
}

TEST_P(Volume, ABeadLosesItsOffsetAndIsCentredAndResampled) {
  cv::Mat1d noise_floor(3, cv::Vec3i(27, 45, 41).val);
  cv::RNG(5).fill(noise_floor, cv::RNG::NORMAL, 100, 3);
  const cv::Mat1d bead = beam({27, 45, 41}, {14.4, 19.3, 22.6}, 0.5);
  const cv::Mat1d used = psf_as_used({11, 17, 17}, "{file: a, voxel: {xy: 50, z: 100}}",
                                     bead * (3000 / cv::norm(bead, cv::NORM_INF)) + noise_floor,
                                     "voxel: {xy: 100, z: 200}");
  EXPECT_LT(difference(used, lens), 0.06);
}

TEST_P(Volume, AKernelIsLeftAsItIs) {
  for (const cv::Mat1d& kernel : {random_volume({5, 9, 9}, 4), beam({5, 9, 9}, {2, 5, 3}, 0.8),
                                  cv::Mat1d(3, cv::Vec3i(3, 9, 9).val, 7.0)})
    EXPECT_LT(difference(psf_as_used(cv::Vec3i(kernel.size.p), "{file: a}", kernel),
                         kernel / cv::sum(kernel)[0]),
              1e-5);
}

TEST_P(Volume, TheWidefieldPsfIsAirysPatternWithTheAnalyticAxis) {
  for (const double na : {0.4, 1.4}) {
    const double pixel = 100 / na;
    const double wave = 2 * CV_PI * 1.515 / 520;
    const double rim = std::sqrt(1 - std::pow(na / 1.515, 2));
    const double step = 1.2 / (wave * (1 - rim));
    const cv::Mat1d psf = psf_as_used({21, 41, 41}, cv::format("{shape: widefield, na: %g}", na),
                                      {}, cv::format("voxel: {xy: %.9g, z: %.9g}", pixel, step));
    for (int r = 1; r <= 20; ++r) {
      const double v = 2 * CV_PI * na * pixel * std::hypot(r, 3) / 520;
      EXPECT_NEAR(psf(10, 23, 20 + r) / psf(10, 20, 20), std::pow(2 * j1(v) / v, 2), 1e-3) << r;
    }
    for (int z = 1; z <= 10; ++z) {
      // The integral of c exp(i a c), over the cosines of the rays.
      const double a = wave * step * z;
      const auto upto = [&](double c) {
        return std::polar(1.0, a * c) * std::complex(1 / (a * a), -c / a);
      };
      EXPECT_NEAR(psf(10 - z, 20, 20) / psf(10, 20, 20),
                  std::norm((upto(1) - upto(rim)) * 2.0 / (1 - rim * rim)), 1e-3)
          << z;
    }
  }
}

TEST_P(Volume, AClosedPinholeSquaresThePsfAndAnOpenOneStillSections) {
  const auto psf = [&](const std::string& keys) {
    const cv::Mat1d values =
        psf_as_used({13, 31, 31}, "{" + keys + "}", {}, "voxel: {xy: 60, z: 200}");
    return cv::Mat1d(values / values(6, 15, 15));
  };
  const cv::Mat1d wide = psf("shape: widefield");
  EXPECT_LT(difference(psf("shape: confocal, excitation: 520, pinhole: 0"), wide.mul(wide)), 1e-4);
  const cv::Mat1d open = psf("shape: confocal");
  EXPECT_LT(cv::sum(open.row(0))[0], 0.1 * cv::sum(open.row(6))[0]);
  EXPECT_THAT(
      [&] {
        psf_as_used({3, 9, 9}, "{shape: confocal}");
      },
      ThrowsMessage<InputError>(HasSubstr("needs the voxel size")));
}

TEST_P(Volume, ItTellsItsProgressAndCanBeStopped) {
  const cv::Mat1d volume = random_volume({8, 16, 16}, 1);
  for (const double enough : {2.0, 0.5}) {
    std::stop_source stop;
    std::vector<double> shares;
    const auto note = [&](double share) {
      shares.push_back(share);
      if (share >= enough) stop.request_stop();
    };
    const cv::Mat result = filter_volume(volume, options("filters: richardson_lucy"),
                                         {.on_progress = note, .stop = stop.get_token()});
    EXPECT_EQ(result.empty(), enough < 1);
    EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
    EXPECT_EQ(shares.back(), std::min(enough, 1.0));
  }
}

TEST_P(Volume, AFewNegativePixelsCostAnImageNoContrast) {
  cv::Mat1f image = as_depth(scene({90, 70}), CV_32F) - 40;
  const cv::Mat clean = filter(image, "richardson_lucy");
  image(2, 2) = -5000;
  const cv::Rect away(20, 20, 70, 50);
  EXPECT_LT(max_difference(filter(image, "richardson_lucy")(away), clean(away)), 0.01);
}

TEST_P(Volume, ALargeImageInTilesEqualsTheWhole) {
  cv::Mat image;
  cv::merge(std::vector{scene({700, 500}), scene({700, 500}, 2), cv::Mat(scene({700, 500}, 3) / 2)},
            image);
  for (const char* filters : {"blur, sharpen", "{type: highpass, cutoff: 0.05}", "wiener",
                              "{type: richardson_lucy, iterations: 5}"}) {
    for (const std::string border : {"border: reflect", "border: wrap"}) {
      const double seam = max_difference(filter(image, filters, border + "\nmemory: 0.006"),
                                         filter(image, filters, border));
      EXPECT_LT(seam, 0.5) << filters << border;
      EXPECT_GT(seam, 0) << "it was not divided: " << filters << border;
    }
  }
  const Result result = process(image, "{filters: blur, memory: 0.006}");
  EXPECT_TRUE(same_pixels(result.input.image, image));
  EXPECT_TRUE(same_keypoints(result.keypoints, opencv_fast(grey(result.filtered))));
}

}  // namespace
}  // namespace fourcorner::test
