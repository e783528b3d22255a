#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <opencv2/videoio.hpp>

#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

FOURCORNER_ON_BOTH_BACKENDS(Batch);

std::vector<std::string> csv_of(const std::vector<cv::KeyPoint>& keypoints, int frame = 0) {
  std::vector<std::string> lines{"frame,time,x,y,size,angle,response,octave"};
  for (const cv::KeyPoint& point : keypoints) {
    lines.push_back(
        fmt::format("{},0,{},{},7,-1,{},0", frame, point.pt.x, point.pt.y, point.response));
  }
  return lines;
}

int count_frames(const std::string& video) {
  cv::VideoCapture capture(video);
  int frames = 0;
  while (capture.grab()) ++frames;
  return frames;
}

TEST_P(Batch, WritesTheDocumentedFiles) {
  const ScratchFolder scratch;
  const cv::Mat image = noise({97, 61}, CV_8UC3);
  write_image(scratch / "in/trip/a.bmp", image);
  const Ending ending =
      run_fourcorner({"batch", scratch / "in", "-o", scratch / "out", "--backend", backend_name(),
                      "--set", "filters=[{type: blur, sigma: 0.6}]", "--set",
                      "output.save=[filtered, keypoints, overlay]"});
  ASSERT_EQ(ending.status, 0) << ending.err;

  const Options settings = load_options(scratch / "out/config.yaml");
  EXPECT_EQ(settings.filters, std::vector<Filter>{Blur{0.6}});
  const cv::Mat filtered = read_image(scratch / "out/filtered/trip/a.png");
  EXPECT_TRUE(same_pixels(filtered, process(image, settings).filtered));
  EXPECT_EQ(read_lines(scratch / "out/keypoints/trip/a.csv"), csv_of(opencv_fast(filtered)));
  EXPECT_GT(max_difference(read_image(scratch / "out/overlay/trip/a.png"), filtered), 0);

  nlohmann::json line = read_manifest(scratch / "out").at(0);
  const nlohmann::json expected{
      {"input", scratch / "in/trip/a.bmp"},
      {"status", "ok"},
      {"error", nullptr},
      {"frames", 1},
      {"width", 97},
      {"height", 61},
      {"keypoints", opencv_fast(filtered).size()},
      {"backend", backend_name()},
      {"outputs", {"filtered/trip/a.png", "keypoints/trip/a.csv", "overlay/trip/a.png"}}};
  for (const auto& field : expected.items()) EXPECT_EQ(line.at(field.key()), field.value());
  EXPECT_EQ(read_tree(scratch / "out").size(), 6U);
}

TEST_P(Batch, ProcessesARealVideoAndSequence) {
  FOURCORNER_NEEDS_DATA();
  const ScratchFolder scratch;
  const Ending ending = run_fourcorner(
      {"batch", data_path("video/cockatoo.mp4"), data_path("sequence/kitti"), "-o", scratch / "out",
       "--backend", backend_name(), "--set", "filters=[lowpass]", "--set", "color=gray"});
  ASSERT_EQ(ending.status, 0) << ending.err;
  const auto manifest = read_manifest(scratch / "out");
  ASSERT_EQ(manifest.size(), 7U);
  EXPECT_EQ(manifest[0].at("frames"), 280);
  EXPECT_EQ(count_frames(scratch / "out/filtered/cockatoo.mp4"), 280);
  EXPECT_EQ(read_lines(scratch / "out/keypoints/000005.csv"),
            csv_of(opencv_fast(read_image(scratch / "out/filtered/000005.png")), 5));
}

TEST_P(Batch, ABadInputFailsAloneAndIsNamed) {
  const ScratchFolder scratch;
  write_image(scratch / "in/1.png", scene({64, 48}));
  write_text(scratch / "in/2.png", "this is no picture");
  write_text(scratch / "in/3.jpg", "");
  write_image(scratch / "in/4.tif", cv::Mat1f(8, 8, INFINITY));
  write_image(scratch / "in/10.png", scene({64, 48}));
  const Ending ending = run_fourcorner({"batch", scratch / "in", scratch / "absent.png", "-o",
                                        scratch / "out", "--backend", backend_name()});
  EXPECT_EQ(ending.status, 1);
  for (const char* words :
       {"2.png: not an image", "3.jpg: the file is empty", "4.tif: the frame holds infinity",
        "absent.png: No such file", "2 done, 4 failed"}) {
    EXPECT_THAT(ending.err, HasSubstr(words));
  }
  std::vector<std::string> statuses;
  for (const auto& line : read_manifest(scratch / "out")) statuses.push_back(line.at("status"));
  EXPECT_THAT(statuses, testing::ElementsAre("ok", "failed", "failed", "failed", "ok", "failed"));
  EXPECT_EQ(read_tree(scratch / "out/filtered").size(), 2U);
}

TEST_P(Batch, AWriteErrorEndsAnEndlessInput) {
  const ScratchFolder scratch;
  write_text(scratch / "out/keypoints", "a file where the folder should be");
  const Ending ending =
      run_fourcorner({"batch", "demo", "--max-frames", "100000000", "-o", scratch / "out",
                      "--overwrite", "--backend", backend_name()});
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("cannot write " + scratch / "out/keypoints/demo.csv"));
  EXPECT_TRUE(read_tree(scratch / "out/filtered").empty());
}

TEST_P(Batch, CtrlCExitsWith130AndLeavesNoPartialFile) {
  const ScratchFolder scratch;
  Process batch({fourcorner_path(), "batch", "demo", "--max-frames", "100000000", "-o",
                 scratch / "out", "--backend", backend_name()});
  ASSERT_TRUE(eventually([&] { return fs::exists(scratch / "out/keypoints"); }));
  batch.send(SIGINT);
  EXPECT_EQ(batch.wait().status, 130);
  EXPECT_THAT(read_tree(scratch / "out"),
              testing::ElementsAre(testing::Key("config.yaml"), testing::Key("inputs.jsonl"),
                                   testing::Pair("manifest.jsonl", "")));
}

TEST_P(Batch, LiveInputsAreMatchedSideBySide) {
  const ScratchFolder scratch;
  const StreamServer first;
  const StreamServer second;
  Process batch({fourcorner_path(), "batch", first.url(), second.url(), "-o", scratch / "out", "-c",
                 "slam", "--backend", backend_name()});
  ASSERT_TRUE(eventually([&] {
    std::error_code absent;
    const auto files = fs::recursive_directory_iterator(scratch / "out/transforms", absent);
    return std::count_if(begin(files), end(files),
                         [](const auto& file) { return file.is_regular_file(); }) == 2;
  }));
  batch.send(SIGINT);
  EXPECT_EQ(batch.wait().status, 130);
  const auto manifest = read_manifest(scratch / "out");
  ASSERT_EQ(manifest.size(), 2U);
  for (const auto& line : manifest) EXPECT_GT(line.at("frames"), 0);
}

TEST_P(Batch, TheDemoMovesAndItsPresetRemovesTheInterference) {
  const ScratchFolder scratch;
  ASSERT_EQ(run_fourcorner({"batch", "demo", "-c", "demo", "--max-frames", "3", "-o",
                            scratch / "out", "--backend", backend_name()})
                .status,
            0);
  EXPECT_EQ(count_frames(scratch / "out/overlay/demo.mp4"), 3);
  cv::VideoCapture video(scratch / "out/filtered/demo.mp4");
  cv::Mat first;
  cv::Mat second;
  video >> first >> second;
  EXPECT_GT(max_difference(first, second), 50);
  const cv::Mat sky = first(cv::Rect(100, 100, 200, 100));
  EXPECT_LT(amplitude_of(sky, 0.11, 0.07), 0.5);
}

}  // namespace
}  // namespace fourcorner::test
