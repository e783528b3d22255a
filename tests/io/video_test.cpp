#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/frame_pool.hpp"
#include "support/clips.hpp"
#include "support/images.hpp"
#include "support/program.hpp"
#include "viewer/play/playlist.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

class Video : public WithClips {};

TEST_F(Video, RealVideosGiveFfprobesFramesAndKeepTheirSound) {
  FOURCORNER_NEEDS_DATA();
  const Ending ending = run_batch_command(data_path("video"), scratch / "out",
                                          {"--set", "color=gray", "--set", "output.save=filtered"});
  ASSERT_EQ(ending.status, 0) << ending.err;
  for (const auto& line : read_manifest(scratch / "out")) {
    const std::string input = line.at("input");
    const std::string output = scratch / "out/" + line.at("outputs").at(0).get<std::string>();
    const std::size_t frames = frame_times(input).size();
    EXPECT_EQ(line.at("frames"), frames) << input;
    EXPECT_EQ(frame_times(output).size(), frames) << input;
    if (!input.ends_with(".avi")) {
      EXPECT_NEAR(sound_of(output).cols, sound_of(input).cols, 400) << input;
    }
  }
}

TEST_F(Video, RealFramesAreInOrderAndTurnedAsPlayersShowThem) {
  FOURCORNER_NEEDS_DATA();
  for (const char* name : {"divx.avi", "ios9.mov"}) {
    tool("ffmpeg -v error -y -i " + (data_path("video") / name).string() + " -vsync passthrough " +
         scratch / "%d.bmp");
    for (const Frame& frame : read_frames(data_path("video") / name)) {
      EXPECT_LE(max_difference(frame.image,
                               read_image(scratch / (std::to_string(frame.index + 1) + ".bmp"))),
                4)
          << name << frame.index;
    }
  }
}

TEST_F(Video, KeepsAVariableRateAndAnOddSize) {
  const std::string input = make("a.mkv",
                                 "-vf settb=1/1000,setpts=(N*N*7+N*30+500)/1000/TB -vsync "
                                 "passthrough -enc_time_base 1:1000 -c:v ffv1",
                                 "641x481");
  const std::vector<double> expected = frame_times(input);
  ASSERT_NEAR(expected.at(10), 1, 1e-9);
  std::vector<double> times;
  for (const Frame& frame : read_frames(input)) times.push_back(frame.time);
  EXPECT_THAT(times, testing::Pointwise(testing::DoubleNear(1e-6), expected));
  ASSERT_EQ(run_batch_command(input, scratch / "out").status, 0);
  EXPECT_THAT(frame_times(scratch / "out/filtered/a.mp4"),
              testing::Pointwise(testing::DoubleNear(1e-4), expected));
  EXPECT_GT(
      psnr(read_frames(scratch / "out/filtered/a.mp4").at(5).image, read_frames(input).at(5).image),
      35);
}

TEST_F(Video, LosslessOutputKeepsEveryBit) {
  for (const std::string format : {"yuv420p", "yuv422p10le", "gray", "gray16le"}) {
    const std::string input = make(format + ".mkv", "-c:v ffv1 -pix_fmt " + format, "98x66");
    ASSERT_EQ(run_batch_command(input, scratch / format, {"--set", "output.video=lossless"}).status,
              0);
    const std::vector<Frame> before = read_frames(input);
    const std::vector<Frame> after = read_frames(scratch / format + "/filtered/" + format + ".mkv");
    ASSERT_EQ(after.size(), 20U);
    EXPECT_EQ(after[0].image.depth(), format.ends_with("le") ? CV_16U : CV_8U);
    for (std::size_t i = 0; i < after.size(); ++i)
      ASSERT_TRUE(same_pixels(after[i].image, before.at(i).image)) << format;
  }
}

TEST_F(Video, SoundStaysInStepWhetherCopiedOrConverted) {
  for (const char* each : {"aac a.mp4", "pcm_s16le b.avi", "flac c.mkv"}) {
    std::string codec;
    std::string name;
    std::istringstream(each) >> codec >> name;
    // Silence, and then a beep from one second on.
    const std::string input =
        make(name, "-f lavfi -i aevalsrc=sin(2000*t)*floor(t)/2:d=2:s=22050 -c:a " + codec);
    ASSERT_EQ(run_batch_command(input, scratch / codec).status, 0);
    const cv::Mat sound = sound_of(scratch / codec + "/filtered/" + name[0] + ".mp4");
    EXPECT_NEAR(sound.cols, 16000, 400) << each;
    std::vector<cv::Point> loud;
    cv::findNonZero(cv::abs(sound) > 0.2, loud);
    EXPECT_NEAR(loud.at(0).x, 8000, 80) << each;
    ASSERT_EQ(
        run_batch_command(input, scratch / codec, {"--overwrite", "--max-frames", "5"}).status, 0);
    EXPECT_LT(sound_of(scratch / codec + "/filtered/" + name[0] + ".mp4").cols, 6000) << each;
  }
}

TEST_F(Video, AClipCutInHalfFails) {
  for (const std::string& path : {make("a.mp4", ""), make("b.mp4", "-movflags faststart"),
                                  make("c.mkv", ""), make("d.avi", "-q:v 1"), make("e.mov", "")}) {
    fs::resize_file(path, fs::file_size(path) / 2);
  }
  make("whole.mp4", "");
  EXPECT_EQ(run_batch_command(scratch / "in", scratch / "out").status, 1);
  const auto manifest = read_manifest(scratch / "out");
  for (int i = 0; i < 5; ++i)
    EXPECT_THAT(manifest.at(i).at("error").dump(), HasSubstr("cut short")) << i;
  EXPECT_THAT(read_tree(scratch / "out/filtered"), testing::ElementsAre(testing::Key("whole.mp4")));
}

/// Seeks back and forth, and compares with reading straight through. Returns how often the source
/// could do it by itself.
int expect_exact_seeks(const std::string& path) {
  const std::vector<Frame> frames = read_frames(path);
  const auto count = std::ssize(frames);
  FramePool pool;
  app::viewer::Playlist playlist(path, {});
  int quick = 0;
  for (const std::int64_t index :
       {count - 1, count / 2, count / 2 - 1, count / 2, count / 3, 1L, 0L}) {
    const Frame frame = playlist.read({0, index}, pool).value_or(Frame());
    EXPECT_TRUE(same_pixels(frame.image, frames[index].image)) << path << " frame " << index;
    EXPECT_EQ(frame.time, frames[index].time) << path << " frame " << index;
    quick += open_source(path)->seek(index) ? 1 : 0;
  }
  EXPECT_FALSE(playlist.read({0, count + 20}, pool)) << path;
  EXPECT_EQ(playlist.place_of({}).info.frame_count, count) << path;
  return quick;
}

TEST_F(Video, SeekingFindsTheVeryFrameThatBatchNumbersSo) {
  const std::string varying = "-vf setpts=PTS*PTS/4+PTS -vsync vfr ";
  EXPECT_EQ(expect_exact_seeks(make("b.mp4", varying + "-g 6 -bf 3 -pix_fmt yuv420p")), 7);
  EXPECT_EQ(expect_exact_seeks(make("open.mkv", "-g 6 -bf 3 -x264-params open-gop=1")), 7);
  EXPECT_GE(expect_exact_seeks(make("c.ts", "-c:v mpeg2video -g 6 -bf 2")), 5);
  expect_exact_seeks(make("raw.h264", "-g 6"));
  expect_exact_seeks(make("d.avi", "-c:v mpeg4 -g 6 -bf 2"));
}

TEST_F(Video, SeeksInRealVideos) {
  FOURCORNER_NEEDS_DATA();
  for (const fs::path& path : data_files("video")) expect_exact_seeks(path);
}

TEST_F(Video, ZerosWithinAPictureFailItWhereverTheyLie) {
  const std::string grain = "-vf noise=alls=30:allf=t -pix_fmt yuv420p -c:v ";
  for (const std::string& path :
       {make("a.mp4", grain + "libx264 -qp 10"), make("b.h264", grain + "libx264 -qp 10"),
        make("c.mkv", grain + "libx265 -x265-params qp=10:log-level=none")}) {
    const auto packets = nlohmann::json::parse(
        tool("ffprobe -v error -show_entries packet=pos,size -of json " + path));
    const std::string whole = read_text(path);
    ASSERT_EQ(read_frames(path).size(), 20U);
    for (const auto& packet : packets.at("packets")) {
      const auto number = [&](const char* key) {
        return std::stoul(packet.at(key).get<std::string>());
      };
      write_text(path,
                 std::string(whole).replace(number("pos") + number("size") - 200, 32, 32, '\0'));
      EXPECT_THAT([&] { read_frames(path); },
                  testing::ThrowsMessage<InputError>(HasSubstr("overwritten with zeros")))
          << path << packet;
    }
  }
}

TEST_F(Video, ZerosBetweenPicturesDoNoHarm) {
  const std::string clip = read_text(make("a.h264", "-pix_fmt yuv420p"));
  write_text(scratch / "padded.h264", clip + std::string(99, '\0') + clip + std::string(99, '\0'));
  EXPECT_EQ(read_frames(scratch / "padded.h264").size(), 40U);
}

}  // namespace
}  // namespace fourcorner::test
