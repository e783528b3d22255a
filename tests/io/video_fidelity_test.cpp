// What a video says beside its pixels, as ffprobe sees it before and after.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/frame_pool.hpp"
#include "support/clips.hpp"
#include "support/images.hpp"
#include "viewer/play/playlist.hpp"

namespace fourcorner::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

class VideoFidelity : public WithClips {
 protected:
  /// The filtered video's path.
  std::string run(const std::string& input, const std::string& video = "h264",
                  std::vector<std::string> more = {}) const {
    more.insert(more.end(),
                {"--overwrite", "--save", "filtered", "--set", "output.video=" + video});
    const Ending ending = run_batch_command(input, out, more);
    EXPECT_EQ(ending.status, 0) << ending.err;
    return out + "/" + read_manifest(out).at(0).at("outputs").at(0).get<std::string>();
  }

  std::string joined(const std::string& name, const std::string& a, const std::string& b) const {
    write_text(scratch / name, read_text(a) + read_text(b));
    return scratch / name;
  }

  /// Four seconds, with a flash and a beep at the third.
  std::string flash_and_beep(const std::string& name, const std::string& arguments) const {
    tool(
        "ffmpeg -v error -y -f lavfi -i "
        "color=black:64x48:d=4:r=25,drawbox=c=white:t=fill:enable=eq(floor(t*5)\\,15) "
        "-f lavfi -i aevalsrc=sin(3000*t)*eq(floor(t*5)\\,15)/2:d=4:s=48000 -pix_fmt yuv420p -g "
        "25 " +
        arguments + " " + scratch / name);
    return scratch / name;
  }

  /// How long after its last flash a video's last beep starts, where sound is played sample by
  /// sample from its start.
  static double beep_after_flash(const std::string& path) {
    const std::string pixels = tool("ffmpeg -v error -i " + path +
                                    " -vsync passthrough -s 1x1 -pix_fmt gray -f rawvideo -");
    const auto is_bright = [](unsigned char level) { return level > 128; };
    const auto last = std::find_if(pixels.rbegin(), pixels.rend(), is_bright);
    const std::size_t flash = pixels.rend() - std::find_if_not(last, pixels.rend(), is_bright);
    std::string bytes = tool("ffmpeg -v error -i " + path + " -ac 1 -ar 8000 -f f32le -");
    std::vector<cv::Point> loud;
    cv::findNonZero(
        cv::abs(cv::Mat(1, static_cast<int>(bytes.size() / 4), CV_32F, bytes.data())) > 0.2, loud);
    const auto beep = std::find_if(loud.begin(), loud.end(),
                                   [&](cv::Point at) { return at.x > loud.back().x - 4000; });
    return beep->x / 8000.0 + std::stod(probe(path, "stream=start_time", "a:0")) -
           frame_times(path).at(flash) - std::stod(probe(path, "stream=start_time"));
  }

  const std::string out = scratch / "out";
};

TEST_F(VideoFidelity, AspectAndFieldOrderComeOut) {
  const std::string entries = "stream=sample_aspect_ratio,field_order";
  const std::string dvd =
      make("a.mpg", "-c:v mpeg2video -r 25 -flags +ildct+ilme -top 1 -vf setsar=64/45", "720x576");
  EXPECT_EQ(probe(run(dvd), entries), "64:45 tt ");
  EXPECT_EQ(probe(run(dvd, "lossless"), entries), "64:45 tt ");
  const std::string capture =
      make("b.mkv", "-c:v huffyuv -field_order bb -vf setsar=10/11,setfield=bff", "96x66");
  EXPECT_EQ(probe(run(capture), entries), "10:11 bb ");
  EXPECT_THAT(warnings_in(out), IsEmpty());
}

TEST_F(VideoFidelity, NoColourCrossesFromFieldToField) {
  const std::string input = make(
      "a.ts", "-vf format=yuv420p,geq=128:64+128*mod(Y\\,2):128,setfield=tff -flags +ildct -qp 1");
  for (const std::string& path : {input, run(input, "h264", {"--set", "filters=blur"})}) {
    const cv::Mat3b image = read_frames(path).at(3).image;
    for (int y = 0; y < image.rows; ++y)
      EXPECT_NEAR(image(y, 40)[0], y % 2 == 0 ? 1 : 255, 4) << path << y;
  }
}

TEST_F(VideoFidelity, ColourTagsAndColoursComeOut) {
  const std::string entries = "stream=color_range,color_space,color_transfer,color_primaries";
  for (const char* tags :
       {"yuv420p10le -color_range tv -colorspace bt2020nc -color_primaries bt2020 -color_trc "
        "arib-std-b67",
        "yuv420p -color_range tv -colorspace bt470bg -color_primaries bt470bg -color_trc gamma28",
        "yuvj420p -colorspace bt709 -color_primaries bt709 -color_trc bt709"}) {
    const std::string input =
        make("a.mp4", std::string("-vf drawbox=c=0xb06040:t=fill -pix_fmt ") + tags);
    EXPECT_EQ(probe(run(input), entries), probe(input, entries));
    const auto stored = [](const std::string& path) {
      const std::string yuv =
          tool("ffmpeg -v error -i " + path + " -frames 1 -s 1x1 -pix_fmt yuv444p -f rawvideo -");
      return std::vector<double>(yuv.begin(), yuv.end());
    };
    EXPECT_THAT(stored(run(input)), Pointwise(DoubleNear(2), stored(input))) << tags;
  }
  const std::string hdr10 = make(
      "b.mp4", "-pix_fmt yuv420p10le -c:v libx265 -x265-params log-level=none:max-cll=1000,400");
  EXPECT_THAT(probe(run(hdr10), "stream_side_data"), HasSubstr("1000 400"));
}

TEST_F(VideoFidelity, UntaggedVideoHasTheColoursThatPlayersShow) {
  for (const auto& [size, matrix] :
       {std::pair("1280x720", "bt709"), std::pair("720x576", "bt601")}) {
    const std::string input = make("a.mp4",
                                   std::string("-frames 1 -vf "
                                               "drawbox=c=0x20c040:t=fill:replace=1,format=rgb24,"
                                               "lutrgb=32:192:64,scale=out_color_matrix=") +
                                       matrix + ",format=yuv420p,setparams=colorspace=unknown",
                                   size);
    ASSERT_EQ(probe(input, "stream=color_space"), "unknown ");
    EXPECT_LE(
        cv::norm(cv::mean(read_frames(input).at(0).image) - cv::Scalar(64, 192, 32), cv::NORM_INF),
        3)
        << size;
  }
}

TEST_F(VideoFidelity, CountsThatH264CannotHoldGoToFfv1) {
  const std::string thermal = make("a.mkv", "-c:v ffv1 -pix_fmt gray16le");
  EXPECT_EQ(probe(run(thermal), "stream=codec_name,pix_fmt"), "ffv1 gray16le ");
  EXPECT_THAT(warnings_in(out), ElementsAre(HasSubstr("the result is FFV1")));
  run(thermal, "lossless");
  EXPECT_THAT(warnings_in(out), IsEmpty());
  run(make("b.mp4", "-pix_fmt yuv420p10le"));
  EXPECT_THAT(warnings_in(out), IsEmpty());
}

TEST_F(VideoFidelity, ALongLastFrameKeepsItsDuration) {
  const std::string gif = make("a.gif", "-final_delay 500");
  EXPECT_EQ(probe(run(gif), "stream=duration:format=duration"), "6.900000 6.900000 ");
  fs::copy(run(gif, "lossless"), scratch / "b.mkv");
  EXPECT_EQ(probe(scratch / "b.mkv", "format=duration"), "6.900000 ");
  EXPECT_EQ(probe(run(scratch / "b.mkv"), "format=duration"), "6.900000 ");
}

TEST_F(VideoFidelity, RatesOverAThousandKeepEveryTime) {
  for (const std::string rate : {"2000", "7000", "250000"}) {
    const std::string input =
        make("a.nut", fmt::format("-vf settb=1/{0},setpts=N -r {0} -c:v ffv1", rate));
    const std::vector<double> expected = frame_times(input);
    ASSERT_NEAR(expected.at(19), 19 / std::stod(rate), 1e-6);
    for (const char* video : {"h264", "lossless"})
      EXPECT_THAT(frame_times(run(input, video)), Pointwise(DoubleNear(1.5e-6), expected))
          << rate << video;
  }
}

TEST_F(VideoFidelity, SubtitlesChaptersAndTagsAreCopied) {
  write_text(scratch / "a.srt", "1\n00:00:00,500 --> 00:00:01,200\nGr\xC3\xBC\xC3\x9F dich\n\n");
  write_text(
      scratch / "a.txt",
      ";FFMETADATA1\ntitle=Trip\nlens=Wide\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=7\ntitle=One\n"
      "[CHAPTER]\nTIMEBASE=1/10\nSTART=7\nEND=20\ntitle=Two\n");
  const std::string sources =
      "-i " + scratch / "a.srt -i " + scratch / "a.txt -map_metadata 2 -metadata:s:s language=deu ";
  for (const std::string& input :
       {make("a.mp4", sources + "-c:s mov_text -movflags use_metadata_tags"),
        make("b.mkv", sources + "-c:s srt")}) {
    for (const char* video : {"h264", "lossless"}) {
      const std::string result = run(input, video);
      EXPECT_EQ(tool("ffmpeg -v error -i " + result + " -f srt -"), read_text(scratch / "a.srt"))
          << input << video;
      EXPECT_EQ(probe(result, "stream_tags=language", "s"), "deu ");
      EXPECT_EQ(probe(result, "chapter=start_time:chapter_tags=title"),
                "0.000000 One 0.700000 Two ");
      EXPECT_THAT(probe(result, "format_tags"),
                  testing::AllOf(HasSubstr("Trip"), HasSubstr("Wide")));
      EXPECT_THAT(warnings_in(out), IsEmpty());
    }
  }
  const std::string with_font =
      make("c.mkv", "-attach " + scratch / "a.srt -metadata:s:t mimetype=font/ttf");
  run(with_font);
  EXPECT_THAT(warnings_in(out), ElementsAre(HasSubstr("left behind: stream 1 (attachment")));
  EXPECT_EQ(probe(run(with_font, "lossless"), "stream_tags=filename", "t"), "a.srt ");
}

TEST_F(VideoFidelity, UnusualSoundComesOut) {
  EXPECT_GT(
      cv::norm(sound_of(run(make("a.avi", "-f lavfi -i sine=d=2:r=8000 -c:a mp3"))), cv::NORM_INF),
      0.1);
  const std::string result =
      run(make("b.mov", "-f lavfi -i aevalsrc=0|0|0|0|0|0|0|0|0|sin(2000*t):d=2 -c:a pcm_s16le"));
  EXPECT_EQ(probe(result, "stream=channels", "a"), "2 2 2 2 2 ");
  EXPECT_THAT(Process({"ffmpeg", "-i", result, "-map", "0:a:4", "-af",
                       "pan=mono|c0=c1,volumedetect", "-f", "null", "-"})
                  .wait()
                  .err,
              HasSubstr("mean_volume: -3."));
  EXPECT_THAT(warnings_in(out), ElementsAre(HasSubstr("10 channels are written as 5 tracks")));
  const auto part = [&](const std::string& channels) {
    return make(channels + ".ts", "-f lavfi -i sine=d=2:r=48000 -c:a ac3 -ac " + channels);
  };
  EXPECT_NEAR(sound_of(run(joined("c.ts", part("6"), part("2")))).cols, 32000, 800);
}

TEST_F(VideoFidelity, SoundStaysInStepOverGapsCutsAndJoins) {
  std::vector<std::string> inputs;
  for (const std::string codec : {"flac", "aac"}) {
    inputs.push_back(
        flash_and_beep(codec + ".mkv", "-af aselect=not(between(t\\,1\\,2)) -c:a " + codec));
  }
  inputs.push_back(flash_and_beep("late.mp4", "-af atrim=1.5"));
  for (const std::string codec : {"mp2", "aac"}) {
    const std::string whole = flash_and_beep(codec + ".ts", "-c:a " + codec);
    const std::string bytes = read_text(whole);
    write_text(inputs.emplace_back(scratch / "cut_" + codec + ".ts"),
               bytes.substr(bytes.size() / 188 / 3 * 188));
    inputs.push_back(joined("joined_" + codec + ".ts",
                            flash_and_beep("short.ts", "-af atrim=0:3.4 -c:a " + codec), whole));
  }
  inputs.push_back(
      joined("near.ts", scratch / "mp2.ts", flash_and_beep("b.ts", "-output_ts_offset 3.9")));
  // The picture stands still for 20 s, while the sound runs on.
  for (const std::string reordered : {"0", "2"}) {
    inputs.push_back(flash_and_beep(
        "still" + reordered + ".ts",
        "-c:v libx264 -vsync passthrough -af adelay=20000 -vf setpts=PTS+gte(N\\,30)*20/TB -bf " +
            reordered));
  }
  for (const std::string& input : inputs)
    EXPECT_NEAR(beep_after_flash(run(input)), 0, 0.04) << input;
  EXPECT_NEAR(beep_after_flash(run(scratch / "cut_mp2.ts", "lossless")), 0, 0.04);
  EXPECT_THAT(warnings_in(out), testing::Contains(HasSubstr("their key frame is missing")));
}

TEST_F(VideoFidelity, TimeRunsOnWhereItsStampsStartAgain) {
  std::vector<double> expected(40);
  for (int i = 0; i < 40; ++i) expected[i] = i / 10.0;
  const std::string second = make("b.ts", "-c:v libx264 -vf negate -g 7");
  for (const std::string start : {"0", "500"}) {
    const std::string input =
        joined("c.ts", make("a.ts", "-c:v libx264 -output_ts_offset " + start), second);
    EXPECT_THAT(frame_times(run(input)), Pointwise(DoubleNear(1e-4), expected)) << start;
    const std::vector<Frame> frames = read_frames(input);
    FramePool pool;
    app::viewer::Playlist playlist(input, {});
    for (const int index : {35, 12, 24, 3})
      EXPECT_TRUE(same_pixels(playlist.read({0, index}, pool).value_or(Frame()).image,
                              frames.at(index).image));
  }
}

TEST_F(VideoFidelity, AChangeOfSizeIsScaledAsFfmpegDoes) {
  const std::string flags = "-c:v libx264 -pix_fmt yuv420p -vf gblur=2";
  const std::string input =
      joined("c.ts", make("a.ts", flags, "160x120"), make("b.ts", flags, "128x96"));
  const std::string result = run(input, "lossless");
  EXPECT_EQ(probe(result, "stream=width,height,nb_read_frames"), "160 120 40 ");
  EXPECT_THAT(warnings_in(out),
              ElementsAre(HasSubstr("128x96 are scaled to the first size, 160x120")));
  tool("ffmpeg -v error -i " + input + " -vsync passthrough -update 1 " + scratch / "last.bmp");
  EXPECT_GT(psnr(read_frames(result).back().image, read_image(scratch / "last.bmp")), 32);
}

TEST_F(VideoFidelity, DamageFailsUnlessItIsToBeKept) {
  const std::string whole =
      read_text(make("a.mp4", "-vf noise=alls=30:allf=t -qp 10 -g 5 -movflags faststart"));
  write_text(scratch / "hole.mp4", std::string(whole).replace(whole.size() / 2, 512, 512, '\0'));
  write_text(scratch / "cut.mp4", whole.substr(0, whole.size() / 2));
  for (const std::string& input : {scratch / "hole.mp4", scratch / "cut.mp4"}) {
    fs::remove_all(out);
    const Ending refused = run_batch_command(input, out);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("`damaged: keep`"));
    const Ending kept = run_batch_command(input, out, {"--resume", "--set", "damaged=keep"});
    EXPECT_EQ(kept.status, 0) << kept.err;
    EXPECT_THAT(kept.err,
                testing::ContainsRegex("warning: .*near frame ([5-9]|1[01]) .*1 warning"));
    EXPECT_THAT(run_fourcorner({"report", out}).out, HasSubstr("1 warning.\nwarning: " + input));
    EXPECT_EQ(
        probe(out + "/filtered/" + fs::path(input).filename().string(), "stream=nb_read_frames"),
        probe(input, "stream=nb_read_frames"));
  }
}

TEST_F(VideoFidelity, LossesThatDemuxersPassOverFail) {
  const std::string noisy = "-vf noise=alls=30:allf=t -g 5 -q:v 2";
  for (const char* name : {"a.flv", "b.wmv", "c.gif", "d.y4m", "e.ts"}) {
    const std::string path = make(name, noisy + (name[0] == 'd'   ? " -pix_fmt gray"
                                                 : name[0] == 'e' ? " -c:v libx264"
                                                                  : ""));
    EXPECT_EQ(read_frames(path).size(), 20U) << name;
    fs::resize_file(path, fs::file_size(path) * 3 / 5 / 188 * 188 + 99);
    EXPECT_THAT([&] { read_frames(path); },
                testing::ThrowsMessage<InputError>(HasSubstr("cut short")))
        << name;
  }
  const std::string path = make("f.mkv", noisy + " -c:v mjpeg");
  std::istringstream positions(probe(path, "packet=pos"));
  const std::vector<std::size_t> starts{std::istream_iterator<std::size_t>(positions), {}};
  write_text(path, read_text(path).replace(starts.at(10) - 8, 512, 512, '\0'));
  EXPECT_THAT([&] { read_frames(path); },
              testing::ThrowsMessage<InputError>(HasSubstr("bytes cannot be read")));
}

TEST_F(VideoFidelity, WhatAnMp4CannotHoldIsNamed) {
  write_text(scratch / "a.srt",
             "1\n00:00:00,200 --> 00:00:01,200\nOne\n\n2\n00:00:00,700 --> 00:00:01,500\nTwo\n\n");
  EXPECT_THAT(tool("ffmpeg -v error -i " + run(make("a.mkv", "-i " + scratch / "a.srt -c:s srt")) +
                   " -f srt -"),
              HasSubstr("00:00:00,700 --> 00:00:01,500\nTwo"));
  EXPECT_THAT(warnings_in(out), ElementsAre(HasSubstr("overlap")));
  run(joined("c.ts", make("a.ts", "-c:v libx264"), make("b.ts", "-c:v libx264 -vf setsar=4/3")));
  EXPECT_THAT(warnings_in(out), ElementsAre(HasSubstr("pixel aspect to 4:3")));
}

TEST_F(VideoFidelity, AFileThatShrinksWhileItIsReadFails) {
  for (const char* name : {"a.mkv", "b.ts"}) {
    const std::string path = make(
        name, "-vf loop=29:20,noise=alls=30:allf=t -c:v mpeg2video -r 25 -q:v 1 -g 1", "160x120");
    const auto source = open_source(path);
    fs::resize_file(path, fs::file_size(path) / 188 * 3 / 4 * 188);
    FramePool pool;
    EXPECT_THAT(
        [&] {
          for (Frame frame; source->read(frame, pool);) {
          }
        },
        testing::ThrowsMessage<InputError>(HasSubstr("cut short")))
        << name;
  }
}

TEST_F(VideoFidelity, RotationInTheStreamIsHonoured) {
  const std::string plain = make("a.h264", "-pix_fmt yuv420p");
  tool("ffmpeg -v error -i " + plain +
       " -c copy -bsf:v h264_metadata=display_orientation=insert:rotate=90 " + scratch / "b.h264");
  tool("ffmpeg -v error -i " + scratch / "b.h264 -frames 1 " + scratch / "first.bmp");
  const std::vector<Frame> frames = read_frames(scratch / "b.h264");
  EXPECT_EQ(frames.at(0).size(), cv::Size(64, 96));
  EXPECT_GT(psnr(frames.at(0).image, read_image(scratch / "first.bmp")), 40);
  cv::Mat last;
  cv::rotate(read_frames(plain).back().image, last, cv::ROTATE_90_COUNTERCLOCKWISE);
  EXPECT_TRUE(same_pixels(frames.back().image, last));
  run(scratch / "b.h264");
  EXPECT_EQ(read_manifest(out).at(0).at("orientation"), 8);
}

TEST_F(VideoFidelity, APercentSignInANameIsJustACharacter) {
  for (const char* name : {"100%d.png", "a%03d*.png"}) {
    fs::rename(make("a.apng", ""), scratch / name);
    EXPECT_EQ(read_frames(scratch / name).size(), 20U) << name;
  }
  fs::rename(make("a.tga", "-frames 1 -update 1"), scratch / "5%d.tga");
  EXPECT_EQ(read_frames(scratch / "5%d.tga").size(), 1U);
}

TEST_F(VideoFidelity, AStillThatOnlyFfmpegReadsStaysAStill) {
  for (const auto& [name, format, type] : {std::tuple("a.tga", "bgra", CV_8UC4),
                                           {"b.dpx", "rgb48le", CV_16UC3},
                                           {"c.fits", "gray16be", CV_16UC1},
                                           {"d.sgi", "gray", CV_8UC1},
                                           {"e.fits", "gbrp", CV_8UC3}}) {
    const cv::Mat image = noise({33, 20}, type);
    write_image(scratch / "a.png", image);
    tool("ffmpeg -v error -y -i " + scratch / "a.png -update 1 -pix_fmt " + format + " " +
         scratch / name);
    const std::string result = run(scratch / name);
    EXPECT_TRUE(result.ends_with(".png")) << result;
    EXPECT_TRUE(same_pixels(read_image(result), image)) << name;
  }
  EXPECT_TRUE(run(make("f.gif", "-frames 1")).ends_with(".png"));
}

}  // namespace
}  // namespace fourcorner::test
