#include <map>
#include <opencv2/imgproc.hpp>

#include "fourcorner/feature2d.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Orb);

const std::string orb = "features: {detector: orb}";

Result extract(cv::Feature2D& detector, const cv::Mat& image, const cv::Mat& mask = {}) {
  Result result;
  detector.detectAndCompute(image, mask, result.keypoints, result.descriptors);
  return result;
}

/// cv::ORB's order is its own, it keeps ties beyond its quota, and its blur rounds by the
/// processor.
void expect_like_opencv(const Result& ours, const Result& theirs) {
  std::map<std::tuple<int, float, float>, int> by_place;
  for (int i = 0; i < std::ssize(theirs.keypoints); ++i) {
    by_place[{theirs.keypoints[i].octave, theirs.keypoints[i].pt.x, theirs.keypoints[i].pt.y}] = i;
  }
  ASSERT_GT(ours.keypoints.size(), 100U);
  EXPECT_GE(ours.keypoints.size() + 4, theirs.keypoints.size());
  double different_bits = 0;
  for (int i = 0; i < std::ssize(ours.keypoints); ++i) {
    const cv::KeyPoint& point = ours.keypoints[i];
    const auto twin = by_place.find({point.octave, point.pt.x, point.pt.y});
    ASSERT_NE(twin, by_place.end()) << point.pt << " on level " << point.octave;
    const cv::KeyPoint& expected = theirs.keypoints[twin->second];
    ASSERT_EQ(point.size, expected.size);
    ASSERT_NEAR(point.angle, expected.angle, 1e-3);
    ASSERT_NEAR(point.response, expected.response, 1e-5 * std::abs(expected.response) + 1e-9);
    different_bits +=
        cv::norm(ours.descriptors.row(i), theirs.descriptors.row(twin->second), cv::NORM_HAMMING);
  }
  EXPECT_LE(different_bits, 0.02 * ours.descriptors.rows);
}

TEST_P(Orb, GivesOpenCvsPointsAndDescriptors) {
  for (const cv::Size size : {cv::Size(641, 481), cv::Size(333, 700)}) {
    const cv::Mat image = scene(size);
    expect_like_opencv(process(image, orb), extract(*cv::ORB::create(2000), image));
    expect_like_opencv(
        process(image, "features: {detector: orb, max_count: 300, levels: 3, scale: 1.5}"),
        extract(*cv::ORB::create(300, 1.5F, 3), image));
  }
}

TEST_P(Orb, GivesOpenCvsPointsAndDescriptorsOnPhotos) {
  FOURCORNER_NEEDS_DATA();
  for (const auto& path : data_files("photos")) {
    SCOPED_TRACE(path);
    const cv::Mat photo = read_image(path);
    expect_like_opencv(process(photo, orb), extract(*cv::ORB::create(2000), photo));
  }
}

TEST_P(Orb, MatchesRealPairsAsWellAsOpenCv) {
  FOURCORNER_NEEDS_DATA();
  for (const auto& [name, other] :
       {std::pair<std::string, std::string>("graf", "2"), {"boat", "3"}, {"leuven", "4"}}) {
    const fs::path folder = data_path("homography") / name;
    const cv::Mat first = grey(read_image(folder / "img1.png"));
    const cv::Mat second = grey(read_image(folder / ("img" + other + ".png")));
    const cv::Matx33d truth =
        cv::FileStorage(folder / ("H1to" + other + "p.xml"), cv::FileStorage::READ)
            .getFirstTopLevelNode()
            .mat();
    const auto correct = [&](const Result& from, const Result& to) {
      std::vector<cv::DMatch> pairs;
      cv::BFMatcher(cv::NORM_HAMMING, true).match(from.descriptors, to.descriptors, pairs);
      return static_cast<double>(
          std::count_if(pairs.begin(), pairs.end(), [&](const cv::DMatch& pair) {
            const cv::Point3d moved = truth * cv::Point2d(from.keypoints[pair.queryIdx].pt);
            return cv::norm(cv::Point2d(moved.x, moved.y) / moved.z -
                            cv::Point2d(to.keypoints[pair.trainIdx].pt)) <= 3;
          }));
    };
    const auto opencv = cv::ORB::create(2000);
    const double theirs = correct(extract(*opencv, first), extract(*opencv, second));
    const double ours = correct(process(first, orb), process(second, orb));
    const double mixed = correct(process(first, orb), extract(*opencv, second));
    EXPECT_GT(theirs, 700);
    EXPECT_GE(ours, 0.95 * theirs) << name;
    EXPECT_GE(mixed, 0.95 * theirs) << name;
    RecordProperty(name, cv::format("OpenCV %g, ours %g, mixed %g", theirs, ours, mixed));
  }
}

TEST_P(Orb, AGridSpreadsThePointsAndAMaskKeepsThemOut) {
  cv::Mat image = scene({640, 480}) / 4;
  noise({200, 480}).copyTo(image.colRange(0, 200));
  const auto on_the_right = [](const Result& result) {
    return std::count_if(result.keypoints.begin(), result.keypoints.end(),
                         [](const auto& point) { return point.pt.x > 220; });
  };
  EXPECT_LT(on_the_right(process(image, "features: {detector: orb, max_count: 1000}")), 150);
  const Result spread = process(
      image, "features: {detector: orb, max_count: 1000, grid: {cell: 32, min_threshold: 5}}");
  EXPECT_GT(on_the_right(spread), 300);
  EXPECT_GT(spread.dropped_keypoints, 1000);

  cv::Mat mask = cv::Mat::zeros(image.size(), CV_8U);
  mask.colRange(221, 640) = 255;
  const Result masked = extract(
      *create_detector({.detector = Detector::orb, .threshold = 8}, GetParam()), image, mask);
  EXPECT_GT(masked.keypoints.size(), 100U);
  EXPECT_EQ(on_the_right(masked), std::ssize(masked.keypoints));
}

TEST_P(Orb, WithAMaskGivesOpenCvsPointsAndCount) {
  const cv::Mat image = scene({641, 481});
  cv::Mat disk = cv::Mat::zeros(image.size(), CV_8U);
  cv::circle(disk, {300, 250}, 170, 255, cv::FILLED);
  const cv::Mat blotches = scene(image.size(), 5) > 110;
  const auto detector = create_detector({.detector = Detector::orb, .max_count = 500}, GetParam());
  for (const cv::Mat& mask : {disk, blotches}) {
    const Result ours = extract(*detector, image, mask);
    const Result theirs = extract(*cv::ORB::create(), image, mask);
    expect_like_opencv(ours, theirs);
    EXPECT_EQ(ours.keypoints.size(), theirs.keypoints.size());
    EXPECT_TRUE(same_keypoints(extract(*detector, image, mask / 255).keypoints, ours.keypoints));
  }
}

TEST_P(Orb, TakesFramesWithNothingToFind) {
  for (const cv::Mat& image : {noise({1, 1}), noise({62, 300}), cv::Mat(cv::Mat1b(200, 200, 9))}) {
    const Result result = process(image, "features: {detector: orb, match: {against: previous}}");
    EXPECT_TRUE(result.keypoints.empty());
    EXPECT_EQ(result.descriptors.rows, 0);
    EXPECT_TRUE(result.matches.homography.empty());
  }
  EXPECT_LE(process(noise({300, 300}), "features: {detector: orb, max_count: 3}").keypoints.size(),
            3U);
}

TEST(Feature2d, StandsInForOpenCvsDetectors) {
  const cv::Mat image = scene({400, 300});
  std::vector<cv::KeyPoint> keypoints;
  create_fast()->detect(image, keypoints);
  EXPECT_TRUE(same_keypoints(keypoints, opencv_fast(image, 10)));
  for (const bool nonmax : {true, false}) {
    create_fast(0, nonmax)->detect(image, keypoints);
    EXPECT_TRUE(same_keypoints(keypoints, opencv_fast(image, 0, nonmax)));
  }

  const cv::Mat with_alpha = noise({200, 150}, CV_8UC4);
  create_fast()->detect(with_alpha, keypoints);
  EXPECT_TRUE(same_keypoints(keypoints, opencv_fast(grey(with_alpha), 10)));

  const cv::Ptr<cv::Feature2D> detector = create_orb();
  const Result together = extract(*detector, image);
  expect_like_opencv(together, extract(*cv::ORB::create(), image));
  cv::Mat descriptors;
  detector->detect(image, keypoints);
  detector->compute(image, keypoints, descriptors);
  EXPECT_TRUE(same_keypoints(keypoints, together.keypoints));
  EXPECT_LE(cv::norm(descriptors, together.descriptors, cv::NORM_HAMMING), 3);
  EXPECT_THROW(extract(*create_fast(), image), Error);
}

TEST(Feature2d, OrbTakesEveryArgumentAndSetterOfOpenCvs) {
  const cv::Mat image = scene({500, 400});
  const auto expect_alike = [&](cv::ORB& ours, cv::ORB& theirs, bool is_on_our_kernels) {
    expect_like_opencv(extract(ours, image), extract(theirs, image));
    EXPECT_EQ(ours.defaultNorm(), theirs.defaultNorm());
    EXPECT_EQ(ours.getDefaultName() == "fourcorner.ORB", is_on_our_kernels);
  };
  expect_alike(*create_orb(300, 1.3F, 4, 31, 0, 2, cv::ORB::HARRIS_SCORE, 31, 7),
               *cv::ORB::create(300, 1.3F, 4, 31, 0, 2, cv::ORB::HARRIS_SCORE, 31, 7), true);
  expect_alike(*create_orb(300, 1.3F, 4, 19, 1, 3, cv::ORB::FAST_SCORE, 21, 7),
               *cv::ORB::create(300, 1.3F, 4, 19, 1, 3, cv::ORB::FAST_SCORE, 21, 7), false);

  const std::vector<std::pair<std::function<void(cv::ORB&)>, bool>> edits{
      {[](cv::ORB& each) { each.setMaxFeatures(900); }, true},
      {[](cv::ORB& each) { each.setScaleFactor(1.5); }, true},
      {[](cv::ORB& each) { each.setScaleFactor(2.25); }, false},
      {[](cv::ORB& each) { each.setNLevels(2); }, true},
      {[](cv::ORB& each) { each.setFastThreshold(0); }, true},
      {[](cv::ORB& each) { each.setEdgeThreshold(50); }, false},
      {[](cv::ORB& each) { each.setFirstLevel(1); }, false},
      {[](cv::ORB& each) { each.setWTA_K(4); }, false},
      {[](cv::ORB& each) { each.setScoreType(cv::ORB::FAST_SCORE); }, false},
      {[](cv::ORB& each) { each.setPatchSize(25); }, false}};
  for (const auto& [edit, is_on_our_kernels] : edits) {
    const cv::Ptr<cv::ORB> ours = create_orb(500, 1.2, 4);
    const cv::Ptr<cv::ORB> theirs = cv::ORB::create(500, 1.2F, 4);
    edit(*ours);
    edit(*theirs);
    expect_alike(*ours, *theirs, is_on_our_kernels);
  }
  EXPECT_EQ(create_orb(123)->getMaxFeatures(), 123);
  EXPECT_EQ(create_orb(500, 1.01)->getDefaultName(), "fourcorner.ORB");
  EXPECT_THROW(create_orb(-1), SettingsError);
}

void expect_identical_features(const std::vector<cv::Mat>& images) {
  for (const char* features : {"{detector: orb, match: {against: previous, ratio: 1}}",
                               "{detector: orb, levels: 5, scale: 2, arc: 10, keep_ties: true, "
                               "grid: {cell: 20, per_cell: 2, min_threshold: 5}, "
                               "match: {against: previous, cross_check: false}}"}) {
    Processor cpu(parse_options(std::string("backend: cpu\nfeatures: ") + features));
    Processor cuda(parse_options(std::string("backend: cuda\nfeatures: ") + features));
    for (const cv::Mat& image : images) {
      for (const int shift : {0, 3, 0}) {
        const cv::Mat view = image.colRange(shift, image.cols);
        const Result expected = cpu.process(view);
        const Result actual = cuda.process(view);
        ASSERT_TRUE(same_keypoints(actual.keypoints, expected.keypoints)) << image.size();
        ASSERT_TRUE(same_pixels(actual.descriptors, expected.descriptors));
        ASSERT_EQ(actual.dropped_keypoints, expected.dropped_keypoints);
        ASSERT_EQ(tuples_of(actual.matches.pairs), tuples_of(expected.matches.pairs));
        ASSERT_TRUE(same_pixels(actual.matches.homography, expected.matches.homography));
      }
    }
  }
}

class BothBackendsOrb : public testing::Test {
  void SetUp() override { require_gpu(); }
};

TEST_F(BothBackendsOrb, AreIdenticalAtManySizes) {
  std::vector<cv::Mat> images(24);
  for (int i = 0; i < 24; ++i)
    images[i] = i % 2 == 0 ? scene({128 + 32 * i, 512 - 16 * i}, i + 1)
                           : noise({70 + 29 * i, 100 + 13 * i}, CV_8U, i);
  expect_identical_features(images);
}

TEST_F(BothBackendsOrb, AreIdenticalOnPhotos) {
  FOURCORNER_NEEDS_DATA();
  std::vector<cv::Mat> images;
  for (const auto& path : data_files("photos")) images.push_back(read_image(path));
  expect_identical_features(images);
}

}  // namespace
}  // namespace fourcorner::test
