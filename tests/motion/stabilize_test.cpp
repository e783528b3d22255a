#include <gmock/gmock.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "motion/camera_path.hpp"
#include "support/clips.hpp"
#include "support/footage.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

cv::Matx23d shaky_pan(int i) {
  return movement(0.8 * i + 4 * std::sin(1.1 * i), 3 * std::sin(0.7 * i), 0.6 * std::sin(1.7 * i));
}

/// The rms change of speed from frame to frame, in pixels, as OpenCV's own tracker sees it.
double shake_of(const std::string& video) {
  const std::vector<Frame> frames = read_frames(video);
  const cv::Point2d middle = cv::Size2d(frames.at(0).size()) / 2.0;
  std::vector<cv::Matx23d> steps;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    std::vector<cv::Point2f> from;
    std::vector<cv::Point2f> to;
    std::vector<std::uint8_t> found;
    cv::goodFeaturesToTrack(grey(frames[i - 1].image), from, 300, 0.005, 5);
    cv::calcOpticalFlowPyrLK(grey(frames[i - 1].image), grey(frames[i].image), from, to, found,
                             cv::noArray());
    steps.push_back(cv::estimateAffinePartial2D(from, to, cv::noArray(), cv::RANSAC, 1.5));
  }
  double squares = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    for (const double place : {0.5, 1.5})
      squares += std::pow(cv::norm(moved_by(steps[i] - steps[i - 1], middle * place)), 2) / 2;
  }
  return std::sqrt(squares / static_cast<double>(steps.size() - 1));
}

class Stabilize : public WithClipsOnBackends {
 protected:
  std::string shaky_clip() const {
    for (int i = 0; i < 40; ++i)
      write_image(scratch / cv::format("%d.png", i), filmed(shaky_pan(i)));
    tool("ffmpeg -v error -r 20 -i " + scratch / "%d.png -f lavfi -i sine=d=2 -crf 12 " +
         "-pix_fmt yuv420p " + scratch / "in/a.mp4");
    return scratch / "in/a.mp4";
  }
};

INSTANTIATE_TEST_SUITE_P(, Stabilize, testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_label);

TEST_P(Stabilize, BatchTakesOutTheShakeAndKeepsSoundAndPicture) {
  const std::string clip = shaky_clip();
  batch(clip, "out", {}, {"-c", "stabilize"});
  const std::string result = scratch / "out/filtered/a.mp4";
  EXPECT_GT(shake_of(clip), 3);
  EXPECT_LT(shake_of(result), shake_of(clip) / 20);
  EXPECT_TRUE(same_pixels(sound_of(result), sound_of(clip)));
  EXPECT_EQ(frame_times(result), frame_times(clip));
}

TEST_P(Stabilize, BatchLeavesLessShakeThanVidstabOnRealVideo) {
  FOURCORNER_NEEDS_DATA();
  if (tool("ffmpeg -v error -filters").find("vidstab") == std::string::npos)
    GTEST_SKIP() << "this ffmpeg has no vidstab";
  const std::string clip = data_path("video/realshort.mp4");
  const std::string reading = "ffmpeg -v error -i " + clip + " -vf vidstab";
  tool(reading + "detect=result=" + scratch / "path -f null -");
  tool(reading + "transform=input=" + scratch / "path -crf 18 " + scratch / "peer.mp4");
  batch(clip, "out", {}, {"-c", "stabilize"});
  EXPECT_LT(shake_of(scratch / "out/filtered/realshort.mp4"), shake_of(scratch / "peer.mp4"));
}

/// Steadies a path, and returns how near any frame's corner comes to the picture's edge.
double steady(std::vector<Alignment>& frames) {
  std::vector<motion::Waypoint> path;
  path.reserve(frames.size());
  for (Alignment& frame : frames)
    path.push_back({&frame, static_cast<double>(path.size()) / 30, footage_size});
  motion::steady(path, 1);
  double nearest = INFINITY;
  for (const Alignment& frame : frames) {
    for (const cv::Point2d corner :
         {cv::Point2d(-0.5, -0.5), {255.5, -0.5}, {-0.5, 191.5}, {255.5, 191.5}}) {
      const cv::Point2d at = moved_by(frame.warp, corner);
      nearest = std::min({nearest, at.x + 0.5, at.y + 0.5, 255.5 - at.x, 191.5 - at.y});
    }
  }
  return nearest;
}

std::vector<Alignment> path_of(const std::function<cv::Matx23d(int)>& at) {
  std::vector<Alignment> frames(150);
  for (int i = 0; i < std::ssize(frames); ++i) frames[i] = {.found = true, .transform = at(i)};
  return frames;
}

TEST(CameraPath, ASteadyPanNeedsNoCrop) {
  std::vector<Alignment> frames = path_of([](int i) { return movement(5 * i, -2 * i); });
  steady(frames);
  for (const Alignment& frame : frames) EXPECT_LT(distance(frame.warp, movement(0, 0)), 1e-3);
}

TEST(CameraPath, TheZoomIsJustEnough) {
  std::vector<Alignment> frames = path_of(shaky_pan);
  EXPECT_NEAR(steady(frames), 0, 1e-3);
  EXPECT_NEAR(frames[0].zoom, 1.045, 0.015);
}

TEST(CameraPath, AWhipPanIsFollowedRatherThanCroppedAway) {
  std::vector<Alignment> frames =
      path_of([](int i) { return movement(300 * std::tanh((i - 75) / 8.0) + std::sin(2 * i), 0); });
  EXPECT_GT(steady(frames), -1e-6);
  EXPECT_LE(frames[0].zoom, 1.25);
  // Far from it, the shake still goes.
  const auto seen = [&](int i) { return frames[i].transform(0, 2) - frames[i].warp(0, 2); };
  for (int i = 2; i < 30; ++i) EXPECT_NEAR(seen(i) - 2 * seen(i - 1) + seen(i - 2), 0, 0.1) << i;
}

}  // namespace
}  // namespace fourcorner::test
