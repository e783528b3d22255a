#include <gmock/gmock.h>

#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Selection);

using Corners = std::vector<cv::KeyPoint>;

Corners row_major(Corners points) {
  std::sort(points.begin(), points.end(), [](const auto& a, const auto& b) {
    return std::pair(a.pt.y, a.pt.x) < std::pair(b.pt.y, b.pt.x);
  });
  return points;
}

Corners strongest(Corners points, std::size_t count) {
  std::stable_sort(points.begin(), points.end(),
                   [](const auto& a, const auto& b) { return a.response > b.response; });
  points.resize(std::min(count, points.size()));
  return row_major(points);
}

/// Returns the points that are kept, and how many were in the running.
std::pair<Corners, std::size_t> naive_selection(const cv::Mat& image, const cv::Mat1b& mask,
                                                const FeatureOptions& features) {
  const int side = features.grid.cell > 0 ? features.grid.cell : 1 << 20;
  const auto by_cell = [&](int threshold) {
    std::map<std::pair<int, int>, Corners> cells;
    for (const cv::KeyPoint& point : opencv_fast(image, threshold)) {
      const cv::Point at = point.pt;
      if (mask.empty() || mask(at) != 0) cells[{at.x / side, at.y / side}].push_back(point);
    }
    return cells;
  };
  auto cells = by_cell(features.threshold);
  if (features.grid.min_threshold > 0) cells.merge(by_cell(features.grid.min_threshold));
  Corners kept;
  std::size_t candidates = 0;
  for (const auto& [cell, points] : cells) {
    candidates += points.size();
    const Corners best =
        features.grid.cell > 0 ? strongest(points, features.grid.per_cell) : points;
    kept.insert(kept.end(), best.begin(), best.end());
  }
  return {strongest(row_major(kept), features.max_count > 0 ? features.max_count : kept.size()),
          candidates};
}

TEST_P(Selection, CapsGridsAndMasksEqualANaiveSelection) {
  const ScratchFolder scratch;
  cv::Mat image = scene({701, 403});
  // Few levels make many ties.
  cv::Mat(noise({400, 330}) / 32 * 16).copyTo(image(cv::Rect(290, 60, 400, 330)));
  cv::Mat mask(image.size(), CV_8U, cv::Scalar(1));
  cv::circle(mask, {400, 200}, 130, 0, cv::FILLED);
  write_image(scratch / "mask.png", mask);

  for (const GridOptions grid :
       {GridOptions{}, {32, 1, 0}, {30, 3, 3}, {5, 1, 2}, {100, 40, 5}, {2000, 500, 0}}) {
    for (const int max_count : {0, 1, 137, 5000, 900000}) {
      for (const bool masked : {false, true}) {
        Options settings = options();
        settings.features = {
            .max_count = max_count, .mask = masked ? scratch / "mask.png" : "", .grid = grid};
        const Result result = process(image, settings);
        const auto [expected, candidates] =
            naive_selection(image, masked ? mask : cv::Mat(), settings.features);
        ASSERT_TRUE(same_keypoints(result.keypoints, expected))
            << grid.cell << " " << max_count << " " << masked;
        ASSERT_EQ(result.dropped_keypoints,
                  static_cast<std::int64_t>(candidates - expected.size()));
      }
    }
  }
}

TEST_P(Selection, ACellOfZeroTurnsAPresetsGridOffWithAllItsKeys) {
  const cv::Mat image = scene({400, 300});
  const Options off = load_options("slam", {"features.grid.cell=0", "features.grid.per_cell=3"});
  EXPECT_EQ(parse_options(to_yaml(off)), off);
  EXPECT_TRUE(same_keypoints(process(image, off).keypoints,
                             process(image, "features: {detector: orb}").keypoints));
  EXPECT_TRUE(
      same_keypoints(process(image, "features: {grid: {cell: 0, min_threshold: 2}}").keypoints,
                     opencv_fast(image)));
}

TEST_P(Selection, ACapWithoutSuppressionStillKeepsTheStrongest) {
  cv::Mat1b dots(40, 40, std::uint8_t{0});
  dots(10, 10) = 50;
  dots(30, 30) = 200;
  EXPECT_TRUE(same_keypoints(process(dots, "features: {nonmax: false, max_count: 1}").keypoints,
                             {cv::KeyPoint(30, 30, 7)}));
}

TEST_P(Selection, ABadMaskIsAnErrorThatSaysWhy) {
  const ScratchFolder scratch;
  write_image(scratch / "mask.png", noise({30, 20}));
  EXPECT_THAT(
      [&] {
        process(noise({64, 48}), "features: {mask: " + scratch / "mask.png}");
      },
      testing::ThrowsMessage<InputError>(
          testing::HasSubstr("mask.png is 30x20, but the frame is 64x48")));
  EXPECT_THAT(
      [&] {
        process(noise({64, 48}), "features: {mask: " + scratch / "absent.png}");
      },
      testing::ThrowsMessage<SettingsError>(testing::HasSubstr("absent.png: No such file")));
}

/// The largest threshold at which the definition holds, or -1.
int naive_response(const cv::Mat1b& image, cv::Point centre, int arc) {
  const cv::Point ring[] = {{0, -3}, {1, -3},  {2, -2},  {3, -1}, {3, 0},  {3, 1},
                            {2, 2},  {1, 3},   {0, 3},   {-1, 3}, {-2, 2}, {-3, 1},
                            {-3, 0}, {-3, -1}, {-2, -2}, {-1, -3}};
  int best = 0;
  for (const int sign : {1, -1}) {
    for (int start = 0; start < 16; ++start) {
      int least = 255;
      for (int k = start; k < start + arc; ++k)
        least = std::min(least, sign * (image(centre + ring[k % 16]) - image(centre)));
      best = std::max(best, least);
    }
  }
  return best - 1;
}

TEST_P(Selection, EveryArcAndTieRuleFollowsItsDefinition) {
  const cv::Mat1b image = noise({150, 70}) / 32 * 30;
  for (int arc = 9; arc <= 12; ++arc) {
    cv::Mat1i scores(image.size(), 0);
    for (int y = 3; y < image.rows - 3; ++y) {
      for (int x = 3; x < image.cols - 3; ++x) scores(y, x) = naive_response(image, {x, y}, arc);
    }
    for (const bool keep_ties : {false, true}) {
      Corners expected;
      for (int i = 0; i < image.size().area(); ++i) {
        const cv::Point at(i % image.cols, i / image.cols);
        bool wins = scores(at) >= 20;
        for (int n = 0; n < 9 && wins; ++n) {
          const int rival = scores(at + cv::Point(n % 3 - 1, n / 3 - 1));
          wins = n == 4 || scores(at) > rival || (keep_ties && n > 4 && scores(at) == rival);
        }
        if (wins) expected.emplace_back(cv::Point2f(at), 7.F, -1.F, static_cast<float>(scores(at)));
      }
      Options settings = options();
      settings.features = {.arc = arc, .keep_ties = keep_ties};
      EXPECT_GT(expected.size(), 100U);
      EXPECT_TRUE(same_keypoints(process(image, settings).keypoints, expected))
          << arc << " " << keep_ties;
    }
  }
}

TEST_P(Selection, KeepingTiesFindsTheCornersOfAWhiteSquare) {
  cv::Mat1b square(60, 60, std::uint8_t{0});
  square(cv::Rect(20, 20, 20, 20)) = 255;
  EXPECT_TRUE(process(square, "").keypoints.empty());
  std::set<std::pair<bool, bool>> corners;
  for (const cv::KeyPoint& point : process(square, "features: {keep_ties: true}").keypoints) {
    corners.emplace(point.pt.x < 30, point.pt.y < 30);
  }
  EXPECT_EQ(corners.size(), 4U);
}

TEST_P(Selection, DeperiodicBringsTheCornersBack) {
  FOURCORNER_NEEDS_DATA();
  for (const char* name : {"camera.png", "kodim08.png"}) {
    const cv::Mat clean = with_less_contrast(grey(read_image(data_path("photos") / name)));
    std::set<std::pair<float, float>> places;
    for (const cv::KeyPoint& point : opencv_fast(clean)) places.emplace(point.pt.x, point.pt.y);
    const auto share_found = [&](const std::string& yaml) {
      double found = 0;
      for (const cv::KeyPoint& point :
           process(with_pattern(clean, three_tones(clean.size())), yaml).keypoints) {
        found += static_cast<double>(places.count({point.pt.x, point.pt.y}));
      }
      return found / static_cast<double>(places.size());
    };
    EXPECT_LT(share_found(""), 0.6) << name;
    EXPECT_GE(share_found("filters: deperiodic"), 0.85) << name;
    RecordProperty(name,
                   cv::format("%.3f to %.3f", share_found(""), share_found("filters: deperiodic")));
  }
}

}  // namespace
}  // namespace fourcorner::test
