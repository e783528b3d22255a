#include <gmock/gmock.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>
#include <set>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/footage.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Tracking);

using Points = std::vector<cv::Point2f>;
using PointsById = std::map<std::int64_t, cv::Point2f>;

const char* const spread = "features: {track: true, grid: {cell: 16, min_threshold: 10}}";

PointsById by_id(const Result& result) {
  PointsById points;
  for (const Track& track : result.tracks) points[track.id] = track.point;
  return points;
}

/// Of the first tracks that `truth` keeps well in view, sorted; infinite for those that were lost.
std::vector<double> errors_of(const PointsById& first, const PointsById& last,
                              const cv::Matx23d& truth) {
  std::vector<double> errors;
  for (const auto& [id, start] : first) {
    const cv::Point2d expected = moved_by(truth, start);
    if (!cv::Rect2d(8, 8, 240, 176).contains(expected)) continue;
    errors.push_back(last.contains(id) ? cv::norm(cv::Point2d(last.at(id)) - expected) : INFINITY);
  }
  std::sort(errors.begin(), errors.end());
  return errors;
}

TEST_P(Tracking, DoesNotDriftAsTheSceneTurnsGrowsAndDims) {
  Processor processor(options(spread));
  const PointsById first = by_id(processor.process(filmed()));
  const auto at = [](int i) { return movement(0.7 * i, -0.3 * i, 0.6 * i, 1 + 0.006 * i); };
  Result last;
  for (int i = 1; i <= 30; ++i) last = processor.process(filmed(at(i)) * (1 - 0.015 * i));
  const std::vector<double> errors = errors_of(first, by_id(last), at(30));
  ASSERT_GT(errors.size(), 80U);
  EXPECT_LT(errors[errors.size() / 2], 0.08);
  EXPECT_LT(errors[errors.size() * 95 / 100], 0.3);
}

TEST_P(Tracking, FollowsJumpsThatTurnBack) {
  Processor processor(options(spread));
  const PointsById first = by_id(processor.process(filmed()));
  processor.process(filmed(movement(9, -7)));
  const std::vector<double> errors = errors_of(
      first, by_id(processor.process(filmed(movement(-13.5, 8.2)))), movement(-13.5, 8.2));
  ASSERT_GT(errors.size(), 80U);
  EXPECT_LT(errors[errors.size() * 85 / 100], 0.2);
}

TEST_P(Tracking, CoveredTracksEndAndEmptyCellsFillAgain) {
  Processor processor(options(spread));
  const cv::Rect cover(60, 40, 130, 110);
  const cv::Rect2f well_inside(70, 50, 110, 90);
  cv::Mat covered = filmed();
  filmed(movement(0, 0), 2)(cover).copyTo(covered(cover));
  const PointsById first = by_id(processor.process(filmed()));
  int born = 0;
  int left = 0;
  for (const Track& track : processor.process(covered).tracks) {
    EXPECT_EQ(track.age, first.contains(track.id) ? 1 : 0);
    if (!well_inside.contains(track.tail[0])) continue;
    ++(track.age == 0 ? born : left);
  }
  EXPECT_LE(left, 2);
  EXPECT_GT(born, 25);
}

TEST_P(Tracking, IdsAreNeverUsedAgainAndTailsAreWhereTheTrackWas) {
  Processor processor(options(spread));
  std::map<std::int64_t, Points> paths;
  std::map<std::int64_t, int> last_seen;
  for (int i = 0; i < 14; ++i) {
    processor.submit({.image = filmed(movement(-9 * i, 0)), .starts_sequence = i == 12});
    for (const Track& track : processor.collect().tracks) {
      Points& path = paths[track.id];
      ASSERT_EQ(track.age, std::ssize(path));
      ASSERT_TRUE(track.age == 0 || (last_seen[track.id] == i - 1 && i != 12));
      last_seen[track.id] = i;
      path.push_back(track.point);
      for (int back = 0; back < std::ssize(track.tail); ++back)
        ASSERT_EQ(track.tail.at(back), path.at(std::max(track.age - 1 - back, 0)));
    }
  }
  EXPECT_GT(paths.size(), 300U);
}

TEST_P(Tracking, ManyFramesAtOnceGiveTheTracksOfOneAtATime) {
  Processor single(options(spread));
  std::vector<cv::Mat> frames;
  std::vector<PointsById> expected;
  for (int i = 0; i < 64; ++i) {
    frames.push_back(filmed(movement(20 * std::sin(0.3 * i), 0.2 * i)));
    expected.push_back(by_id(single.process(frames.back())));
  }
  ASSERT_GT(expected.back().size(), 100U);
  Processor many(options(spread));
  many.allow_graphs();
  std::size_t next = 0;
  for (const PointsById& each : expected) {
    while (next < frames.size() && many.in_flight() < many.capacity())
      many.submit({.image = frames[next++]});
    ASSERT_EQ(by_id(many.collect()), each);
  }
}

TEST_P(Tracking, AProgramStartsEndsAndPredictsItsOwnTracks) {
  Processor finder(options(spread));
  Frame first{.image = filmed()};
  for (const Track& track : finder.process(first.image).tracks) {
    if (cv::Rect2f(20, 20, 120, 150).contains(track.point))
      first.tracks.start.push_back(track.point + cv::Point2f(0.25F, 0.5F));
  }
  Processor processor(options("features: {track: true, tracker: {starts: false, levels: 1}}"));
  processor.submit(first);
  PointsById begun = by_id(processor.collect());
  ASSERT_EQ(begun.size(), first.tracks.start.size());
  ASSERT_GT(begun.size(), 30U);

  Frame second{.image = filmed(movement(70, 0))};
  second.tracks.end = {begun.begin()->first};
  second.tracks.prediction = cv::Matx33d(1, 0, 69, 0, 1, 1, 0, 0, 1);
  processor.submit(second);
  const PointsById moved = by_id(processor.collect());
  EXPECT_FALSE(moved.contains(begun.begin()->first));
  const std::vector<double> errors = errors_of(begun, moved, movement(70, 0));
  EXPECT_LT(errors.at(errors.size() * 9 / 10), 0.2);
}

TEST_P(Tracking, AStillSceneGainsNoDoubles) {
  Processor processor(options(spread));
  const Result first = processor.process(filmed());
  Result last;
  for (int i = 0; i < 5; ++i) last = processor.process(filmed());
  ASSERT_GT(first.tracks.size(), 100U);
  ASSERT_EQ(last.tracks.size(), first.tracks.size());
  for (const auto& [id, point] : by_id(first))
    EXPECT_LT(cv::norm(by_id(last).at(id) - point), 1e-3);
}

TEST_P(Tracking, KeepsToMaxCountAndToTheMask) {
  Processor processor(options("features: {track: true, max_count: 40}"));
  cv::Mat mask(footage_size, CV_8U, 255);
  mask.colRange(0, 100) = 0;
  for (int i = 0; i < 8; ++i) {
    processor.submit({.image = filmed(movement(-8 * i, 0)), .mask = mask});
    const Result result = processor.collect();
    EXPECT_THAT(result.tracks.size(), testing::AllOf(testing::Gt(25U), testing::Le(40U)));
    for (const Track& track : result.tracks) EXPECT_GT(track.point.x, 99);
  }
}

TEST_P(Tracking, AnotherSizeStartsAgain) {
  Processor processor(options(spread));
  for (const cv::Size size : {footage_size, {1, 1}, {9, 200}, {300, 8}, {40, 33}}) {
    for (const Track& track : processor.process(noise(size)).tracks) EXPECT_EQ(track.age, 0);
    for (const Track& track : processor.process(noise(size, CV_8U, 2)).tracks)
      EXPECT_TRUE(cv::Rect2f({}, size).contains(track.point));
  }
}

/// The share of the points in consecutive frames that lie within a pixel of their epipolar lines.
double epipolar_share(const std::vector<Points>& frames) {
  double near = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    std::vector<cv::Vec3f> lines;
    cv::computeCorrespondEpilines(
        frames[i - 1], 1, cv::findFundamentalMat(frames[i - 1], frames[i], cv::USAC_ACCURATE, 1.0),
        lines);
    for (std::size_t k = 0; k < lines.size(); ++k)
      near += std::abs(lines[k].dot({frames[i][k].x, frames[i][k].y, 1})) <= 1 ? 1 : 0;
  }
  return near / static_cast<double>((frames.size() - 1) * frames[0].size());
}

/// With the same check backwards.
std::size_t lasting_by_opencv(const std::vector<cv::Mat>& frames, Points points) {
  for (std::size_t i = 1; i < frames.size(); ++i) {
    Points there;
    Points back;
    std::vector<std::uint8_t> found;
    std::vector<std::uint8_t> found_back;
    cv::calcOpticalFlowPyrLK(frames[i - 1], frames[i], points, there, found, cv::noArray());
    cv::calcOpticalFlowPyrLK(frames[i], frames[i - 1], there, back, found_back, cv::noArray());
    Points kept;
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (found[k] != 0 && found_back[k] != 0 && cv::norm(back[k] - points[k]) < 1 &&
          cv::Rect2f({}, frames[i].size()).contains(there[k]))
        kept.push_back(there[k]);
    }
    points = kept;
  }
  return points.size();
}

TEST_P(Tracking, OutlastsOpenCvOnARealStreet) {
  FOURCORNER_NEEDS_DATA();
  Processor processor(load_options("track", {"backend=" + backend_name()}));
  std::vector<cv::Mat> frames;
  Points corners;
  Result last;
  for (const fs::path& file : data_files("sequence/kitti")) {
    if (file.extension() != ".png") continue;
    last = processor.process(frames.emplace_back(read_image(file)));
    if (corners.empty()) cv::KeyPoint::convert(last.keypoints, corners);
  }
  std::vector<Points> lasting(6);
  for (const Track& track : last.tracks) {
    if (track.age < 5) continue;
    for (int back = 0; back < 5; ++back) lasting[4 - back].push_back(track.tail.at(back));
    lasting[5].push_back(track.point);
  }
  EXPECT_GE(lasting[0].size(), lasting_by_opencv(frames, corners));
  EXPECT_GE(epipolar_share(lasting), 0.95);
}

}  // namespace
}  // namespace fourcorner::test
