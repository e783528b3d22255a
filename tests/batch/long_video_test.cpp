// Long videos are done in parts. A limit on the frames keeps one whole, which gives the reference.

#include <gmock/gmock.h>
#include <sched.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "io/plugins.hpp"
#include "support/clips.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

class LongVideoBatch : public WithClipsOnBackends {
 protected:
  std::string make_long(const std::string& name, const std::string& arguments,
                        int seconds = 30) const {
    tool("ffmpeg -v error -y -f lavfi -i testsrc2=r=25:s=160x120:d=" + std::to_string(seconds) +
         " " + arguments + " " + scratch / "in/" + name);
    return scratch / "in/" + name;
  }

  std::map<std::string, std::string> tables_in(const std::string& folder) const {
    auto files = read_tree(scratch / folder);
    std::erase_if(files, [](const auto& file) {
      return !file.first.starts_with("keypoints") && !file.first.ends_with(".csv");
    });
    return files;
  }

  /// The folder of any video that has a finished part; otherwise "".
  std::string finished_parts(const std::string& folder) const {
    std::error_code absent;
    for (const fs::path& entry : fs::directory_iterator(scratch / folder, absent)) {
      // The list is there a moment before its first line.
      const std::uintmax_t bytes = fs::file_size(entry / "finished.jsonl", absent);
      if (!absent && bytes > 0) return entry;
    }
    return "";
  }

  void interrupt(const std::string& clip, const std::string& folder,
                 const std::vector<std::string>& settings, int signal) const {
    Process run(command(clip, folder, settings));
    ASSERT_TRUE(eventually([&] { return !finished_parts(folder).empty(); }));
    run.send(signal);
    ASSERT_NE(run.wait().status, 0);
  }

  const std::vector<std::string> whole{"--max-frames", "100000"};
  const std::vector<std::string> matching{
      "features={detector: orb, max_count: 30, levels: 1, match: {against: previous}}",
      "output.save=[keypoints, matches]"};
};
INSTANTIATE_TEST_SUITE_P(, LongVideoBatch, testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_label);

struct Heap final : ImageAllocator {
  cv::Mat allocate(cv::Size size, int type) override { return {size, type}; }
};

TEST_P(LongVideoBatch, PartsOfAnyKindOfVideoGiveTheTablesOfTheWhole) {
  const std::map<std::string, std::string> kinds{
      {"b_frames.mp4", "-g 70 -preset veryfast"},
      {"stream.ts", "-c:v libx264 -g 50 -preset veryfast"},
      {"open_gop.mkv", "-c:v mpeg2video -g 15 -bf 2 -q:v 4"},
      {"uneven.mkv", "-vf select=mod(n\\,7) -vsync vfr -g 100 -preset veryfast"},
      {"rare_keys.mp4", "-g 500 -sc_threshold 0 -preset ultrafast"},
      {"intra.avi", "-c:v huffyuv -pix_fmt yuv422p"}};
  for (const auto& [name, arguments] : kinds) {
    const auto parts = io::video_plugin().split_video(make_long(name, arguments), {});
    ASSERT_TRUE(parts) << name;
    // Backwards, so that a decoder is used again for an earlier part.
    for (int part = parts->count() - 1; part >= 0; --part) {
      const auto source = parts->open(part, 1, 0);
      Heap heap;
      for (Frame frame; source->read(frame, heap);) ASSERT_GE(frame.index, 240 * part) << name;
    }
  }
  batch(scratch / "in", "parts", matching);
  batch(scratch / "in", "whole", matching, whole);
  EXPECT_EQ(tables_in("parts").size(), 3 * kinds.size());
  EXPECT_TRUE(tables_in("parts") == tables_in("whole"));
  EXPECT_EQ(read_tree(scratch / "parts").size(), read_tree(scratch / "whole").size());
}

TEST_P(LongVideoBatch, PartsThatAreReadInTurnGiveTheFramesAndTheErrorOfTheWhole) {
  const auto read = [](const std::string& clip, int decoders) {
    std::vector<std::string> frames;
    Heap heap;
    try {
      const auto source = io::video_plugin().open_video(clip, {.decoders = decoders});
      for (Frame frame; source->read(frame, heap);) {
        const cv::Scalar sum = cv::sum(frame.image);
        frames.push_back(cv::format("%ld %f %f", frame.index, frame.time, sum.dot({1, 2, 3})));
      }
    } catch (const InputError& error) {
      frames.emplace_back(error.what());
    }
    return frames;
  };
  for (const std::string& clip : {make_long("a.mp4", "-g 30 -preset veryfast"),
                                  make_long("b.ts", "-c:v libx264 -g 130 -preset veryfast"),
                                  make_long("c.mkv", "-c:v mpeg2video -g 15 -bf 2 -q:v 4")}) {
    const std::vector<std::string> frames = read(clip, 4);
    EXPECT_EQ(frames.size(), 750U);
    EXPECT_TRUE(frames == read(clip, 1)) << clip;
    // A reader that stops early must not wait for the others.
    Heap heap;
    Frame first;
    EXPECT_TRUE(io::video_plugin().open_video(clip, {.decoders = 4})->read(first, heap));
  }
  std::string bytes = read_text(scratch / "in/a.mp4");
  bytes.replace(bytes.size() / 2, 3000, 3000, '\xFF');
  write_text(scratch / "in/a.mp4", bytes);
  const std::vector<std::string> frames = read(scratch / "in/a.mp4", 4);
  EXPECT_LT(frames.size(), 750U);
  EXPECT_EQ(frames.back(), read(scratch / "in/a.mp4", 1).back());
}

TEST_P(LongVideoBatch, TracksOfALongVideoAreThoseOfOneDecoder) {
  const std::string clip = make_long("a.mp4", "-g 60 -preset veryfast");
  const std::vector<std::string> settings{"features.track=true", "output.save=tracks"};
  batch(clip, "parts", settings);
  batch(clip, "whole", settings, whole);
  EXPECT_EQ(tables_in("parts").size(), 1U);
  EXPECT_TRUE(tables_in("parts") == tables_in("whole"));
}

TEST_P(LongVideoBatch, AWindowHoldsTheSameFramesFromEitherDecoder) {
  const std::string clip =
      make_long("a.mp4", "-vf noise=alls=20:allf=t -g 60 -preset veryfast", 20);
  for (const std::string decoder : {"gpu", "software"}) {
    batch(clip, decoder,
          {"filters=denoise", "decoder=" + decoder, "features.detector=none",
           "output={save: filtered, video: lossless}"});
  }
  EXPECT_EQ(checksum_of(scratch / "gpu/filtered/a.mkv"),
            checksum_of(scratch / "software/filtered/a.mkv"));
  EXPECT_EQ(read_manifest(scratch / "gpu").at(0)["decoder"],
            GetParam() == BackendChoice::cuda ? "nvdec" : "software");
}

TEST_P(LongVideoBatch, WindowsRunOnOverTheJoins) {
  // The second clip's last part is shorter than a window.
  for (const auto& [name, keys] : {std::pair("a", "-g 60"), {"b", "-g 498 -sc_threshold 0"}}) {
    const std::string clip =
        make_long(name + std::string(".mp4"),
                  "-vf scale=96:64,noise=alls=20:allf=t -preset veryfast " + std::string(keys), 20);
    const std::vector<std::string> settings{"filters=denoise", "features.detector=none",
                                            "output={save: filtered, video: lossless}"};
    batch(clip, "parts", settings, {"--overwrite"});
    batch(clip, "whole", settings, {"--overwrite", whole[0], whole[1]});
    const std::string result = "/filtered/" + std::string(name) + ".mkv";
    EXPECT_EQ(checksum_of(scratch / ("parts" + result)), checksum_of(scratch / ("whole" + result)))
        << name;
  }
}

TEST_P(LongVideoBatch, SteadiedPartsAreTheSteadiedWholeAndCanBeResumed) {
  const std::string clip =
      make_long("a.mp4", "-vf crop=144:104:8+6*sin(n):8+6*cos(1.7*n) -g 60 -preset veryfast");
  const std::vector<std::string> settings{"align={model: similarity, against: previous, smooth: 1}",
                                          "features.detector=none",
                                          "output={save: [filtered, transforms], video: lossless}"};
  interrupt(clip, "parts", settings, SIGKILL);
  batch(clip, "parts", settings, {"--resume"});
  batch(clip, "whole", settings, whole);
  EXPECT_EQ(checksum_of(scratch / "parts/filtered/a.mkv"),
            checksum_of(scratch / "whole/filtered/a.mkv"));
  EXPECT_EQ(tables_in("parts").size(), 1U);
  EXPECT_TRUE(tables_in("parts") == tables_in("whole"));
  EXPECT_EQ(warnings_in(scratch / "parts"), warnings_in(scratch / "whole"));
}

TEST_P(LongVideoBatch, TheOtherKeypointFormatsAndTheManifestAreJoinedToo) {
  const std::string clip = make_long("a.mp4", "-g 60 -preset ultrafast", 20);
  for (const std::string format : {"npy", "yaml"}) {
    const std::vector<std::string> settings{
        "features.max_count=5", "filters={type: destripe, model: dead}", "color=luma",
        "output={save: keypoints, keypoint_format: " + format + "}"};
    batch(clip, "parts", settings, {"--overwrite"});
    batch(clip, "whole", settings, {"--overwrite", whole[0], whole[1]});
    EXPECT_TRUE(tables_in("parts") == tables_in("whole"));
    nlohmann::json line = read_manifest(scratch / "whole").at(0);
    line["max_frames"] = 0;
    EXPECT_EQ(read_manifest(scratch / "parts").at(0), line);
    EXPECT_FALSE(line["warnings"].empty());
  }
}

TEST_P(LongVideoBatch, PicturesAndSoundRunOnOverTheJoins) {
  const std::string clip = make_long(
      "a.mkv",
      "-f lavfi -i sine=d=30 -c:a flac -vf select=mod(n+1\\,7),setsar=4/3 -vsync vfr -g 60 "
      "-preset veryfast");
  batch(clip, "lossless", {"color=luma", "output={save: filtered, video: lossless}"});
  batch(clip, "whole", {"color=luma", "output={save: filtered, video: lossless}"}, whole);
  EXPECT_EQ(checksum_of(scratch / "lossless/filtered/a.mkv"), checksum_of(clip));
  const char* const packets = "packet=pts,duration,size";
  EXPECT_EQ(probe(scratch / "lossless/filtered/a.mkv", packets),
            probe(scratch / "whole/filtered/a.mkv", packets));

  batch(clip, "h264", {"color=luma", "output.save=[filtered, overlay]"});
  const std::string result = scratch / "h264/filtered/a.mp4";
  for (const std::string& each : {result, scratch / "h264/overlay/a.mp4"})
    EXPECT_THAT(frame_times(each),
                testing::Pointwise(testing::DoubleNear(1e-4), frame_times(clip)));
  EXPECT_GT(psnr_between(result, clip), 38);
  EXPECT_EQ(probe(result, "stream=sample_aspect_ratio"), "4:3 ");
  const cv::Range middle(8000, 29 * 8000);
  EXPECT_LT(
      cv::norm(sound_of(result).colRange(middle), sound_of(clip).colRange(middle), cv::NORM_INF),
      0.03);
}

TEST_P(LongVideoBatch, LossyPixelsDoNotDependOnTheNumberOfCores) {
  const std::string clip = make_long("a.mp4", "-g 60 -preset ultrafast", 20);
  int round = 0;
  for (const char* encoding :
       {"output.video=h264", "output.codec=mpeg4", "output.codec_options.b=100k"}) {
    const std::string all = "all" + std::to_string(++round);
    const std::string one = "one" + std::to_string(round);
    batch(clip, all, {"output.save=filtered", encoding});
    std::vector<std::string> confined = command(clip, one, {"output.save=filtered", encoding});
    confined.insert(confined.begin(), {"taskset", "-c", std::to_string(sched_getcpu())});
    output_of(confined);
    EXPECT_EQ(checksum_of(scratch / one + "/filtered/a.mp4"),
              checksum_of(scratch / all + "/filtered/a.mp4"))
        << encoding;
  }
}

TEST_P(LongVideoBatch, ColoursThatChangeMidwayGiveTheWholesPixels) {
  const std::string codec = "-c:v libx264 -preset ultrafast -g 50 -colorspace ";
  const std::string first = read_text(make_long("a.ts", codec + "smpte170m", 12));
  const std::string second = read_text(make_long("a.ts", codec + "bt709 -output_ts_offset 12", 18));
  write_text(scratch / "in/a.ts", first + second);
  const std::vector<std::string> settings{
      "output={save: filtered, codec: ffvhuff, codec_options: {pix_fmt: yuv420p}}"};
  batch(scratch / "in", "parts", settings);
  batch(scratch / "in", "whole", settings, whole);
  EXPECT_EQ(checksum_of(scratch / "parts/filtered/a.mkv"),
            checksum_of(scratch / "whole/filtered/a.mkv"));
}

TEST_P(LongVideoBatch, ResumingDoesOnlyThePartsThatAreMissing) {
  const std::string clip =
      make_long("a.mp4", "-g 60 -preset ultrafast", GetParam() == BackendChoice::cuda ? 600 : 80);
  const std::vector<std::string> settings{"features.max_count=5", "color=luma",
                                          "output.codec_options.preset=ultrafast"};
  batch(clip, "plain", settings);
  const int frames = read_manifest(scratch / "plain").at(0).at("frames");
  for (const int signal : {SIGKILL, SIGINT}) {
    const std::string folder = "after" + std::to_string(signal);
    interrupt(clip, folder, settings, signal);
    EXPECT_FALSE(fs::exists(scratch / folder + "/filtered/a.mp4"));
    std::vector<std::string> again = command(clip, folder, settings);
    again.emplace_back("--resume");
    const std::string said = Process(again).wait().err;
    EXPECT_LE(std::stoi(said.substr(said.rfind('\n', said.find(" frames and")) + 1)), frames - 150)
        << said;
    EXPECT_TRUE(read_tree(scratch / folder) == read_tree(scratch / "plain"));
  }
}

TEST_P(LongVideoBatch, PartsThatAreCutShortOrOfAnotherFileAreNotUsed) {
  const int seconds = GetParam() == BackendChoice::cuda ? 600 : 80;
  const std::string clip = make_long("a.mp4", "-g 60 -preset ultrafast", seconds);
  const std::vector<std::string> settings{"features.max_count=5", "filters=blur", "color=luma",
                                          "output.save=keypoints"};
  interrupt(clip, "cut", settings, SIGKILL);
  interrupt(clip, "changed", settings, SIGKILL);
  for (const fs::path& file : fs::directory_iterator(finished_parts("cut"))) {
    if (file.extension() == ".keypoints") fs::resize_file(file, 100);
  }
  for (const char* folder : {"cut", "changed"}) {
    batch(clip, folder, settings, {"--resume"});
    batch(clip, "whole", settings, {"--overwrite", whole[0], whole[1]});
    EXPECT_TRUE(tables_in(folder) == tables_in("whole")) << folder;
    make_long("a.mp4", "-vf hflip -g 60 -preset ultrafast", seconds);
  }
}

TEST_P(LongVideoBatch, PartsOfAFileWithTheSameNameSizeAndTimeAreNotUsed) {
  const int seconds = GetParam() == BackendChoice::cuda ? 300 : 80;
  const std::string raw = "-s 64x48 -c:v rawvideo -pix_fmt yuv420p";
  const std::string other = scratch / "a.avi";
  fs::rename(make_long("a.avi", "-vf hflip " + raw, seconds), other);
  const std::string clip = make_long("a.avi", raw, seconds);
  fs::last_write_time(other, fs::last_write_time(clip));
  const std::vector<std::string> settings{"color=luma", "output={save: filtered, video: lossless}"};
  interrupt(other, "out", settings, SIGKILL);
  batch(clip, "out", settings, {"--resume"});
  EXPECT_EQ(checksum_of(scratch / "out/filtered/a.mkv"), checksum_of(clip));
}

TEST_P(LongVideoBatch, ALossInOrJustAfterTheKeyFrameOfACutFails) {
  const std::string clip = make_long("a.ts", "-c:v libx264 -preset ultrafast -g 50 -qp 8", 20);
  const std::string bytes = read_text(clip);
  std::istringstream listed(probe(clip, "packet=pos"));
  const std::vector<std::size_t> places(std::istream_iterator<std::size_t>(listed), {});
  constexpr std::size_t unit = 188;
  for (int frame = 250; frame < 256; ++frame) {
    write_text(scratch / "lost/" + std::to_string(frame) + ".ts",
               std::string(bytes).erase(places.at(frame) + 5 * unit, unit));
  }
  Process(command(scratch / "lost", "out", {"color=luma", "output.save=keypoints"})).wait();
  const std::vector<nlohmann::json> lines = read_manifest(scratch / "out");
  ASSERT_EQ(lines.size(), 6);
  for (const nlohmann::json& line : lines) EXPECT_EQ(line.at("status"), "failed") << line;
}

TEST_P(LongVideoBatch, DamageInALatePartFailsTheWholeAndLeavesNothing) {
  const std::string clip = make_long("a.mp4", "-g 60 -preset ultrafast");
  std::string bytes = read_text(clip);
  write_text(clip, bytes.replace(bytes.size() * 3 / 4, 300, 300, '\0'));
  const Ending ending =
      Process(command(clip, "out", {"output.save=keypoints", "features.max_count=5"})).wait();
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("damaged: keep"));
  EXPECT_THAT(read_tree(scratch / "out"), testing::SizeIs(3));
}

TEST_P(LongVideoBatch, TimesThatStartAgainAndSizesThatChangeGiveTheWholesResults) {
  for (const std::string codec : {"-c:v libx264 -preset veryfast", "-c:v mpeg2video"}) {
    const std::string first = read_text(make_long("a.ts", codec + " -g 50", 24));
    const std::string second = read_text(make_long("a.ts", codec + " -s 96x64 -g 50", 22));
    write_text(scratch / "in/a.ts", first + second);
    batch(scratch / "in", "parts", matching, {"--overwrite"});
    batch(scratch / "in", "whole", matching, {"--overwrite", whole[0], whole[1]});
    EXPECT_TRUE(tables_in("parts") == tables_in("whole")) << codec;
    EXPECT_EQ(warnings_in(scratch / "parts"), warnings_in(scratch / "whole"));
    EXPECT_EQ(read_manifest(scratch / "parts").at(0).at("frames"), 46 * 25) << codec;
  }
}

}  // namespace
}  // namespace fourcorner::test
