#include <opencv2/imgproc.hpp>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Restoration);

cv::Mat with_stripes(const cv::Mat& image, double degrees) {
  cv::Mat1d offsets(1, 4000);
  cv::RNG(5).fill(offsets, cv::RNG::NORMAL, 0, 8);
  cv::Mat1d striped = as_depth(image, CV_64F);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      striped(y, x) += offsets(2000 + cvRound(x * std::sin(degrees * CV_PI / 180) -
                                              y * std::cos(degrees * CV_PI / 180)));
    }
  }
  return as_depth(striped, CV_8U);
}

std::string destripe(double degrees) {
  return "{type: destripe, model: offset, angle: " + std::to_string(degrees) + "}";
}

TEST_P(Restoration, DestripeGainsEightDecibelsOnPhotos) {
  FOURCORNER_NEEDS_DATA();
  for (const char* name : {"camera.png", "chelsea.png", "gravel.png", "kodim08.png"}) {
    const cv::Mat photo = grey(read_image(data_path("photos") / name));
    for (const double degrees : {90, 70, 135, 10}) {
      const cv::Mat striped = with_stripes(photo, degrees);
      const double gain = psnr(filter(striped, destripe(degrees)), photo) - psnr(striped, photo);
      EXPECT_GE(gain, degrees == 90 ? 8 : 6) << name << " at " << degrees;
      RecordProperty(name + std::to_string(cvRound(degrees)), std::to_string(gain));
    }
    EXPECT_GE(psnr(filter(photo, destripe(90)), photo), 50) << name;
  }
}

TEST_P(Restoration, DestripeWorksAtAnyAngle) {
  const cv::Mat clean = scene({461, 449});
  for (const double degrees : {0, 3, 30, 45, 60, 89, 90, 120, 170, -20}) {
    const cv::Mat striped = with_stripes(clean, degrees);
    EXPECT_GE(psnr(filter(striped, destripe(degrees)), clean) - psnr(striped, clean), 7) << degrees;
  }
}

TEST_P(Restoration, FlatImagesStayFlat) {
  for (const char* each :
       {"{type: richardson_lucy, iterations: 100, psf: {shape: motion, length: 15, angle: 30}}",
        "{type: richardson_lucy, iterations: 100, psf: {shape: disk, radius: 4}}", "wiener",
        "flatten", "{type: destripe, angle: 20, model: offset}", "deperiodic"}) {
    for (const cv::Mat1f& flat :
         {cv::Mat1f(61, 83, 200.F), cv::Mat1f(30, 40, 0.F), cv::Mat1f(1, 1, -7.F)}) {
      EXPECT_LT(max_difference(filter(flat, each), flat), 0.05) << each << flat.size();
    }
  }
}

TEST_P(Restoration, FlattenTakesOutTheLightingAndKeepsTheContrast) {
  const cv::Mat texture = noise({300, 200}, CV_64F) / 4 + 100;
  const cv::Mat lit = texture.mul(wave(texture.size(), 1 / 600.0, 0, 0.5) + 1);
  const cv::Mat even = filter(lit, "flatten");
  EXPECT_LT(max_difference(even * cv::mean(texture)[0] / cv::mean(even)[0], texture), 6);
}

TEST_P(Restoration, FlattenIgnoresABlackBorderAndTheCornersOfARoundField) {
  const cv::Mat texture = noise({300, 260}, CV_64F) / 8 + 150;
  const cv::Mat lit = texture.mul(wave(texture.size(), 1 / 600.0, 0, 0.2) + 1);
  std::vector<cv::Mat1b> fields{cv::Mat1b::zeros(lit.size()), cv::Mat1b::zeros(lit.size())};
  fields[0](cv::Rect(30, 20, 240, 200)) = 255;
  cv::circle(fields[1], {150, 130}, 115, 255, cv::FILLED);
  for (const cv::Mat1b& field : fields) {
    cv::Mat scan = noise(lit.size(), CV_64F, 2) / 32;
    lit.copyTo(scan, field);
    const cv::Mat even = filter(scan, "flatten");
    EXPECT_LT(cv::norm(even, texture, cv::NORM_INF, field), 12);
    EXPECT_LT(cv::norm(even, cv::NORM_INF, ~field), 12);
  }
}

TEST_P(Restoration, FlattenStillEvensADimBackgroundBetweenBrightSpots) {
  cv::Mat1d sky = wave({300, 260}, 1 / 600.0, 0, 20) + 40;
  for (int i = 0; i < 60; ++i)
    cv::circle(sky, {20 + i * 37 % 260, 100 + i * 53 % 150}, 3, 9000, cv::FILLED);
  const cv::Mat1d even = filter(sky, "flatten");
  EXPECT_NEAR(even(10, 30) / even(10, 270), 1, 0.1);
}

TEST_P(Restoration, FlattenLightsARealPageEvenly) {
  FOURCORNER_NEEDS_DATA();
  const auto paper_contrast = [](const cv::Mat& page) {
    cv::Mat paper;
    cv::medianBlur(page, paper, 31);
    cv::reduce(paper, paper, 0, cv::REDUCE_AVG, CV_64F);
    double darkest = 0;
    double brightest = 0;
    cv::minMaxLoc(paper, &darkest, &brightest);
    return brightest / darkest;
  };
  const cv::Mat page = read_image(data_path("lighting/page.png"));
  EXPECT_GT(paper_contrast(page), 2);
  EXPECT_LT(paper_contrast(process(page, "filters: flatten").filtered), 1.15);
}

TEST_P(Restoration, DeblurringDoesNotRingAtTheBorders) {
  const cv::Mat wide = scene({420, 360});
  const cv::Rect view(80, 80, 260, 200);
  for (const std::string psf :
       {"{shape: motion, length: 22, angle: 135}", "{shape: disk, radius: 9.5}"}) {
    const cv::Mat blurred = as_depth(filter(wide, "{type: convolve, kernel: " + psf + "}"), CV_8U);
    for (const char* method :
         {"{type: wiener, psf: ", "{type: richardson_lucy, iterations: 60, psf: "}) {
      const std::string deblur = method + psf + "}";
      const cv::Mat restored = filter(blurred(view), deblur);
      // What the filter gives when it can see beyond the borders.
      const cv::Mat informed = filter(blurred, deblur)(view);
      EXPECT_GE(psnr(restored, informed), 36) << deblur;
      EXPECT_GE(psnr(restored, wide(view)), psnr(blurred(view), wide(view)) + 2.5) << deblur;
    }
  }
}

TEST_P(Restoration, WienerEstimatesTheMarginAtTheEdgesAsOverTheWholeFrame) {
  for (const cv::Size size : {cv::Size(900, 701), cv::Size(645, 1000)}) {
    const cv::Mat image = scene(size);
    for (const char* border : {"border: reflect", "border: replicate"}) {
      for (const std::string psf :
           {"{shape: gaussian, sigma: 1}", "{shape: gaussian, sigma: 1.5}"}) {
        const std::string wiener = "{type: wiener, psf: " + psf + "}";
        // With a second filter, even one that does nothing, the whole frame is projected.
        const cv::Mat whole = filter(image, wiener + ", {type: convolve, kernel: [[1]]}", border);
        const double difference = max_difference(filter(image, wiener, border), whole);
        EXPECT_LT(difference, 0.005) << size << border << psf;
        EXPECT_GT(difference, 0) << "both took the same way: " << size << border << psf;
      }
    }
  }
}

TEST_P(Restoration, WienerHasItsDocumentedGain) {
  const cv::Mat tone = wave({64, 32}, 0.125, 0, 40);
  const double psf = (2 + 2 * std::cos(2 * CV_PI * 0.125)) / 4;
  EXPECT_LT(max_difference(
                filter(tone + 100, "{type: wiener, noise: 0.1, psf: [1, 2, 1]}", "border: wrap"),
                tone * (1.1 * psf / (psf * psf + 0.1)) + 100),
            1e-3);
}

TEST_P(Restoration, RichardsonLucyEqualsTheTextbookIteration) {
  const cv::Mat observed = noise({48, 40}, CV_64F) + 10;
  const cv::Mat1d psf = cv::Mat1d({3, 3}, {0, 1, 2, 0, 4, 1, 1, 0, 1}) / 10;
  cv::Mat flipped;
  cv::flip(psf, flipped, -1);
  const auto correlate = [](const cv::Mat& image, const cv::Mat& kernel) {
    cv::Mat wrapped;
    cv::copyMakeBorder(image, wrapped, 1, 1, 1, 1, cv::BORDER_WRAP);
    cv::filter2D(wrapped, wrapped, -1, kernel);
    return wrapped(cv::Rect({1, 1}, image.size())).clone();
  };
  cv::Mat estimate = cv::Mat::ones(observed.size(), CV_64F);
  for (int i = 0; i < 7; ++i)
    estimate = estimate.mul(correlate(observed / correlate(estimate, flipped), psf));
  EXPECT_LT(
      max_difference(
          filter(observed,
                 "{type: richardson_lucy, iterations: 7, psf: [[0, 1, 2], [0, 4, 1], [1, 0, 1]]}",
                 "border: wrap\nprecision: double"),
          estimate),
      1e-9);
}

TEST_P(Restoration, FiltersChainWithoutRounding) {
  const cv::Mat image = scene({120, 90});
  const cv::Mat stepwise =
      filter(filter(filter(filter(image, "blur"), "destripe"), "flatten"), "sharpen");
  EXPECT_LT(max_difference(filter(image, "blur, destripe, flatten, sharpen"), stepwise), 1e-3);
}

}  // namespace
}  // namespace fourcorner::test
