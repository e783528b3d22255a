#include <gmock/gmock.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Matching);

/// A window that slides 6 pixels to the right and 2 down with each frame.
cv::Mat sliding_frame(int index) {
  static const cv::Mat world = scene({500, 340});
  return world(cv::Rect(6 * index, 2 * index, 400, 300)) +
         noise({400, 300}, CV_8U, index + 1) / 100;
}

std::string against_previous(const std::string& keys = "") {
  return "features: {detector: orb, max_count: 700, match: {against: previous, " + keys + "}}";
}

std::vector<double> numbers_of(const std::string& row) {
  std::vector<double> numbers;
  std::istringstream cells(row);
  for (std::string cell; std::getline(cells, cell, ',');)
    numbers.push_back(std::strtod(cell.c_str(), nullptr));
  return numbers;
}

TEST_P(Matching, EachSequenceOfAStackFollowsItself) {
  Processor processor(options(against_previous()));
  for (int page = 0; page < 6; ++page) {
    const int channel = page % 2;
    // One channel moves twice as fast as the other.
    processor.submit({.image = sliding_frame(page / 2 * (1 + channel)),
                      .info = {.place = {.sequence = channel}}});
    const cv::Mat motion = processor.collect().matches.homography;
    ASSERT_EQ(motion.empty(), page < 2);
    if (page >= 2) {
      const cv::Vec3d centre = cv::Matx33d(motion) * cv::Vec3d(200, 150, 1);
      EXPECT_NEAR(centre[0] / centre[2], 200 - 6 * (1 + channel), 0.5) << page;
    }
  }
}

/// Two layers that slide past at different speeds, as near and far things do.
cv::Mat parallax_frame(int index) {
  static const cv::Mat far = scene({500, 150}, 2);
  static const cv::Mat near = scene({500, 150}, 3);
  cv::Mat frame;
  cv::vconcat(far.colRange(3 * index, 3 * index + 400), near.colRange(25 * index, 25 * index + 400),
              frame);
  return frame;
}

TEST_P(Matching, AFundamentalMatrixKeepsThePairsOfEveryDepth) {
  const auto share = [&](const std::string& model) {
    process(parallax_frame(0), against_previous("model: " + model));
    const Matches matches = process(parallax_frame(1), against_previous("model: " + model)).matches;
    EXPECT_EQ(matches.fundamental.empty(), model != "fundamental");
    EXPECT_EQ(matches.homography.empty(), model == "fundamental");
    return cv::mean(matches.inliers)[0];
  };
  EXPECT_LT(share("homography"), 0.8);
  EXPECT_GT(share("fundamental"), 0.9);
}

TEST_P(Matching, AnInlierIsExactlyAPairWithinMaxError) {
  for (const std::string model : {"homography", "similarity"}) {
    const std::string yaml = against_previous("max_error: 1, model: " + model);
    process(sliding_frame(0), yaml);
    const Result result = process(sliding_frame(3), yaml);
    const Matches& matches = result.matches;
    ASSERT_GT(cv::countNonZero(matches.inliers), 100);
    std::vector<cv::Point2f> mapped;
    cv::KeyPoint::convert(matches.other_keypoints, mapped);
    cv::perspectiveTransform(mapped, mapped, matches.homography);
    for (std::size_t i = 0; i < matches.pairs.size(); ++i) {
      const cv::DMatch& pair = matches.pairs[i];
      const double error = cv::norm(mapped[pair.trainIdx] - result.keypoints[pair.queryIdx].pt);
      EXPECT_TRUE(matches.inliers[i] != 0 ? error < 1.001 : error > 0.999) << model << error;
    }
  }
}

TEST_P(Matching, EqualsBruteForceMatcher) {
  for (const bool cross_check : {false, true}) {
    for (const double ratio : {1.0, 0.7}) {
      const std::string yaml =
          against_previous(cv::format("cross_check: %d, ratio: %g", cross_check ? 1 : 0, ratio));
      const Result first = process(sliding_frame(0), yaml);
      const Result second = process(sliding_frame(3), yaml);
      std::vector<cv::DMatch> expected;
      cv::BFMatcher(cv::NORM_HAMMING, cross_check)
          .match(second.descriptors, first.descriptors, expected);
      std::vector<std::vector<cv::DMatch>> two;
      cv::BFMatcher(cv::NORM_HAMMING).knnMatch(second.descriptors, first.descriptors, two, 2);
      std::erase_if(expected, [&](const cv::DMatch& pair) {
        return ratio < 1 && pair.distance >= ratio * two[pair.queryIdx][1].distance;
      });
      EXPECT_GT(expected.size(), 100U);
      EXPECT_EQ(tuples_of(second.matches.pairs), tuples_of(expected))
          << cross_check << " " << ratio;
      EXPECT_TRUE(same_keypoints(second.matches.other_keypoints, first.keypoints));
    }
  }
}

TEST_P(Matching, FollowsFramesInFlightAndStartsAgainWhenTold) {
  Processor processor(options(against_previous()));
  int submitted = 0;
  for (int index = 0; index < 10; ++index) {
    for (; submitted < 10 && processor.in_flight() < processor.capacity(); ++submitted) {
      processor.submit(
          {.image = submitted == 7 ? cv::Mat1f(99, 99, INFINITY) : sliding_frame(submitted),
           .starts_sequence = submitted == 4});
    }
    if (index == 7) {
      EXPECT_THROW(processor.collect(), InputError);
      continue;
    }
    const Matches matches = processor.collect().matches;
    if (index % 4 == 0) {
      EXPECT_TRUE(matches.pairs.empty() && matches.homography.empty()) << index;
    } else {
      const cv::Vec3d centre = cv::Matx33d(matches.homography) * cv::Vec3d(200, 150, 1);
      EXPECT_LT(cv::norm(centre / centre[2] - cv::Vec3d(194, 148, 1)), 0.5) << index;
    }
  }
}

TEST_P(Matching, RegistersAgainstAReferenceImage) {
  const ScratchFolder scratch;
  const cv::Mat reference = scene({480, 360});
  write_image(scratch / "reference.png", reference);
  for (const double degrees : {25, -100}) {
    const cv::Matx23d turn = cv::getRotationMatrix2D({240, 180}, degrees, 1.1);
    cv::Mat turned;
    cv::warpAffine(reference, turned, turn, reference.size());
    const Matches matches =
        process(turned, "features: {detector: orb, match: {against: reference, reference: " +
                            scratch / "reference.png}}")
            .matches;
    const cv::Vec3d point(150, 120, 1);
    const cv::Vec3d moved = cv::Matx33d(matches.homography) * point;
    EXPECT_LT(cv::norm(cv::Vec2d(moved[0], moved[1]) / moved[2] - turn * point), 1.5);
    EXPECT_GT(cv::countNonZero(matches.inliers), 200);
  }
}

TEST_P(Matching, BatchMatchesAFolderInOrderHoweverItIsSplit) {
  const ScratchFolder scratch;
  for (int index = 0; index < 12; ++index)
    write_image(scratch / cv::format("in/%c/%d.png", index < 11 ? 'a' : 'b', index),
                sliding_frame(index));
  const auto run = [&](const std::string& folder, const std::string& flag) {
    EXPECT_EQ(run_fourcorner({"batch", scratch / "in", "-o", scratch / folder, "-c", "slam",
                              "--backend", backend_name(), flag})
                  .status,
              0);
  };
  run("whole", "--overwrite");
  const std::vector<double> transform =
      numbers_of(read_lines(scratch / "whole/transforms/a/10.csv").at(1));
  EXPECT_NEAR(transform.at(6), -6, 0.7);
  EXPECT_NEAR(transform.at(9), -2, 0.7);
  const auto pairs = read_lines(scratch / "whole/matches/a/10.csv");
  EXPECT_EQ(pairs.size() - 1, transform.at(2));
  EXPECT_EQ(pairs[0], "frame,time,index,x,y,other_index,other_x,other_y,distance,inlier");
  for (const char* first : {"a/0.csv", "b/11.csv"}) {
    EXPECT_EQ(read_lines(scratch / "whole/transforms/" + first).at(1), "0,0,0,0,,,,,,,,,,");
  }

  run("split", "--shard=0/2");
  run("split", "--shard=1/2");
  EXPECT_EQ(read_tree(scratch / "split/matches"), read_tree(scratch / "whole/matches"));
  fs::remove(scratch / "whole/matches/a/5.csv");
  run("whole", "--resume");
  EXPECT_EQ(read_tree(scratch / "split/matches"), read_tree(scratch / "whole/matches"));
  EXPECT_EQ(read_manifest(scratch / "whole").size(), 12U);
}

TEST_P(Matching, EveryKeypointFormatHoldsTheSameValues) {
  const ScratchFolder scratch;
  write_image(scratch / "a.png", sliding_frame(0));
  const Result expected = process(sliding_frame(0), "features: {detector: orb}");
  for (const std::string format : {"csv", "npy", "yaml"}) {
    ASSERT_EQ(run_fourcorner({"batch", scratch / "a.png", "-o", scratch / "out", "--overwrite",
                              "--backend", backend_name(), "--set", "features.detector=orb",
                              "--set", "output.keypoint_format=" + format})
                  .status,
              0);
  }
  const cv::FileStorage yaml(scratch / "out/keypoints/a.yml", cv::FileStorage::READ);
  std::vector<cv::KeyPoint> keypoints;
  yaml["frame_0"]["keypoints"] >> keypoints;
  EXPECT_TRUE(same_keypoints(keypoints, expected.keypoints));
  EXPECT_TRUE(same_pixels(yaml["frame_0"]["descriptors"].mat(), expected.descriptors));

  const auto csv = read_lines(scratch / "out/keypoints/a.csv");
  const std::string npy = read_text(scratch / "out/keypoints/a.npy");
  ASSERT_EQ(csv.size(), keypoints.size() + 1);
  ASSERT_EQ(npy.size(), 320 + 72 * keypoints.size());
  EXPECT_THAT(csv[0], testing::EndsWith("octave,descriptor"));
  EXPECT_THAT(npy.substr(0, 320),
              testing::HasSubstr(cv::format("'shape': (%zu,)", keypoints.size())));
  for (int i = 0; i < std::ssize(keypoints); ++i) {
    const std::vector<double> numbers = numbers_of(csv[i + 1]);
    const cv::KeyPoint& point = keypoints[i];
    ASSERT_EQ(std::vector<float>(numbers.begin() + 2, numbers.begin() + 8),
              (std::vector<float>{point.pt.x, point.pt.y, point.size, point.angle, point.response,
                                  static_cast<float>(point.octave)}));
    std::string hex;
    for (int byte = 0; byte < 32; ++byte)
      hex += cv::format("%02x", expected.descriptors.at<std::uint8_t>(i, byte));
    ASSERT_THAT(csv[i + 1], testing::EndsWith(hex));
    ASSERT_EQ(std::memcmp(&npy[320 + 72 * i + 16], &point, 24), 0);
    ASSERT_EQ(std::memcmp(&npy[320 + 72 * i + 40], expected.descriptors.ptr(i), 32), 0);
  }
}

TEST(MatchSettings, ThatCannotWorkAreRefused) {
  for (const char* yaml :
       {"features: {match: {against: previous}}", "output: {save: matches}",
        "features: {grid: {per_cell: 2}}", "features: {detector: orb, match: {against: reference}}",
        "features: {arc: 13}"}) {
    EXPECT_THROW(parse_options(yaml), SettingsError) << yaml;
  }
}

}  // namespace
}  // namespace fourcorner::test
