#include "io/cameras.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "io/inputs.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

TEST(Cameras, OnlyWhatWasAskedForCanBeUnmet) {
  const CameraOptions given{640, 480, 29.97, CameraFormat::yuyv};
  for (const CameraOptions& asked : {CameraOptions{}, {.rate = 30}, {640, 480}, given})
    EXPECT_EQ(io::unmet_wishes(asked, given), "");
  for (const CameraOptions& asked :
       {CameraOptions{.rate = 25}, {640, 360}, {.format = CameraFormat::mjpeg}})
    EXPECT_NE(io::unmet_wishes(asked, given), "");
  EXPECT_EQ(io::unmet_wishes({1280, 720, 0, CameraFormat::mjpeg}, given),
            "the camera was asked for 1280x720 mjpeg, and gives 640x480 yuyv at 29.97 frames/s");
}

TEST(Cameras, AnotherDeviceIsNone) { EXPECT_EQ(io::kind_of("/dev/null"), io::InputKind::file); }

/// Linux's test camera. Like a USB camera, it also has nodes that give no pictures.
class Vivid : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("FOURCORNER_TEST_VIVID") == nullptr)
      GTEST_SKIP() << "scripts/camera-test runs this";
  }
  Ending record(const std::string& input, const std::string& mode) const {
    return run_batch_command(
        input, scratch / "out",
        {"--overwrite", "--max-frames", "3", "--save", "filtered", "--set", "camera=" + mode});
  }
  std::vector<Frame> recording() const {
    return read_frames(fs::directory_iterator(scratch / "out/filtered")->path());
  }
  void expect_to_pass(const std::string& output, const std::string& camera) const {
    cv::Mat picture(576, 720, CV_8UC3, cv::Scalar(30, 60, 200));
    picture(cv::Rect(0, 0, 240, 192)) = cv::Scalar(220, 120, 40);
    write_image(scratch / "shown.png", picture);
    output_of({"ffmpeg", "-v", "error", "-loop", "1", "-framerate", "2", "-i",
               scratch / "shown.png", "-frames:v", "200", "-c:v", "copy", scratch / "shown.mkv"});
    const Process stream(
        {fourcorner_path(), "stream", scratch / "shown.mkv", "-o", output, "--backend", "cpu"});
    // The camera has no picture until the stream has started.
    double error = INFINITY;
    for (int tries = 0; tries < 10 && error > 3; ++tries) {
      if (record(camera, "{width: 720, height: 576, format: yuyv}").status != 0) continue;
      error = cv::norm(recording().back().image, picture, cv::NORM_L1) / (720 * 576 * 3);
    }
    EXPECT_LE(error, 3);
  }

  const ScratchFolder scratch;
};

TEST_F(Vivid, IsListedOnceWithItsNameAndModes) {
  ASSERT_TRUE(fs::exists("/dev/video2"));
  const std::vector<io::Camera> cameras = io::list_cameras();
  ASSERT_EQ(cameras.size(), 1U);
  EXPECT_EQ(cameras[0].input, "camera:0");
  EXPECT_THAT(cameras[0].modes,
              testing::IsSupersetOf({CameraOptions{1280, 720, 12.5, CameraFormat::yuyv},
                                     CameraOptions{320, 180, 60, CameraFormat::gray}}));
  EXPECT_THAT(run_fourcorner({"devices"}).out,
              testing::AllOf(testing::HasSubstr("vivid"), testing::HasSubstr("1280x720")));
}

TEST_F(Vivid, GivesItsColourBarsByItsPathInEachFormat) {
  for (const std::string format : {"yuyv", "nv12", "gray"}) {
    SCOPED_TRACE(format);
    ASSERT_EQ(
        record("/dev/video0", "{width: 320, height: 180, rate: 10, format: " + format + "}").status,
        0);
    EXPECT_THAT(warnings_in(scratch / "out"), testing::IsEmpty());
    const std::vector<Frame> frames = recording();
    ASSERT_EQ(frames.size(), 3U);
    ASSERT_EQ(frames[2].image.size(), cv::Size(320, 180));
    // The sixth of its eight bars is red, at 75%.
    const cv::Scalar bar = cv::mean(frames[2].image(cv::Rect(210, 168, 20, 8)));
    if (format == "gray") {
      // The driver weighs grey by BT.709.
      EXPECT_NEAR(bar[0], 0.2126 * 191, 12);
    } else {
      EXPECT_LT(cv::norm(bar - cv::Scalar(0, 0, 191)), 12) << bar;
    }
  }
}

TEST_F(Vivid, AModeThatWasNotGrantedIsReported) {
  ASSERT_EQ(record("camera:0", "{width: 330, height: 190, format: mjpeg}").status, 0);
  EXPECT_THAT(warnings_in(scratch / "out"),
              testing::ElementsAre(
                  testing::HasSubstr("the camera was asked for 330x190 mjpeg, and gives 320x180")));
}

/// The driver can loop its output back to its S-Video input, which both have PAL's size.
TEST_F(Vivid, AStreamToItsOutputComesBackFromItsInput) {
  const auto set_up = [](const char* input, const char* loops) {
    output_of({"v4l2-ctl", "-d", "/dev/video0", "--set-input", input, "--set-ctrl", loops});
  };
  // Otherwise the driver would write its clock on the picture, and fit that into the size that
  // OpenCV asks for first.
  set_up("2",
         "loop_video=1,osd_text_mode=2,enable_capture_composing=0,enable_capture_cropping=0,"
         "enable_capture_scaler=0");
  output_of({"v4l2-ctl", "-d", "/dev/video0", "--set-standard", "pal", "--set-fmt-video",
             "width=720,height=576,pixelformat=YUYV"});
  expect_to_pass("/dev/video1", "/dev/video0");
  set_up("0", "loop_video=0");
}

TEST_F(Vivid, AStreamToV4l2loopbackBecomesACamera) { expect_to_pass("/dev/video9", "/dev/video9"); }

TEST_F(Vivid, ANodeWithoutPicturesIsRefusedByName) {
  const Ending ending = record("/dev/video2", "{}");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, testing::HasSubstr("/dev/video2: cannot open the camera"));
}

}  // namespace
}  // namespace fourcorner::test
