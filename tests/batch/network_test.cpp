// Recordings of live streams, and files on servers.

#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "core/frame_pool.hpp"
#include "io/live_capture.hpp"
#include "support/clips.hpp"
#include "support/file_server.hpp"
#include "support/images.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Network : public WithClips {
 protected:
  std::vector<std::string> command(const std::string& url,
                                   std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {fourcorner_path(), "batch", url, "-o", out, "--backend", "cpu"});
    return more;
  }

  /// The number of the last frame whose keypoints are in the file; -1 before the first.
  int last_frame_in() const {
    const std::string path = out + "/keypoints/stream.csv";
    if (!fs::exists(path)) return -1;
    const std::vector<std::string> rows = read_lines(path);
    return rows.size() < 3 ? -1 : std::stoi(rows[rows.size() - 2]);
  }

  static int frames_in(const std::string& path) {
    // By itself it counts in a rate guessed from the first frames, of which some may be dropped.
    EXPECT_EQ(Process({"ffmpeg", "-v", "error", "-i", path, "-enc_time_base:v", "1:90000", "-f",
                       "null", "-"})
                  .wait()
                  .err,
              "");
    return std::stoi(probe(path, "stream=nb_read_frames"));
  }

  FileServer serve_last_segment_at_reloading(int reloading) {
    return FileServer([this, reloading](const std::string& path) {
      const std::string file = read_text(scratch / "in" + path);
      const bool is_early = path.ends_with(".m3u8") && playlists_served++ < reloading;
      return FileServer::whole(is_early ? file.substr(0, file.rfind("#EXTINF")) : file);
    });
  }

  std::atomic<int> playlists_served = 0;
  const std::string out = scratch / "out";
  const std::string video = out + "/filtered/stream.mp4";
};

TEST_F(Network, MaxFramesGivesThatManyAtTheStreamsOwnTimes) {
  const StreamServer server;
  ASSERT_EQ(Process(command(server.url(), {"--max-frames", "50"})).wait().status, 0);
  const std::vector<Frame> frames = read_frames(video);
  const std::vector<double> times = frame_times(video);
  ASSERT_EQ(times.size(), 50U);
  for (const Frame& frame : frames)
    EXPECT_NEAR(times[frame.index], StreamServer::number_of(grey(frame.image)) / 30.0, 1e-4);
}

TEST_F(Network, AReaderThatFallsBehindSkipsFramesAndCountsThem) {
  const StreamServer server;
  ASSERT_EQ(Process(command(server.url(), {"--max-frames", "30", "--set",
                                           "filters={type: richardson_lucy, iterations: 300}",
                                           "--set", "output.video=lossless"}))
                .wait()
                .status,
            0);
  const std::vector<double> times = frame_times(out + "/filtered/stream.mkv");
  ASSERT_EQ(times.size(), 30U);
  EXPECT_EQ(read_manifest(out).at(0).at("dropped_frames"), std::lround(times.back() * 30) - 29);
}

TEST_F(Network, ARecordingSurvivesAKillAndThenResume) {
  for (const auto& [format, extension] : {std::pair("h264", ".mp4"), {"lossless", ".mkv"}}) {
    fs::remove_all(out);
    const std::string first = out + "/filtered/stream" + extension;
    const std::string setting = std::string("output.video=") + format;
    StreamServer server;
    Process batch(command(server.url(), {"--set", setting}));
    ASSERT_TRUE(eventually([&] { return last_frame_in() >= 70; }));
    batch.send(SIGKILL);
    batch.wait();
    server.stop();
    EXPECT_GE(frames_in(first), last_frame_in() - 30);
    EXPECT_TRUE(read_text(out + "/keypoints/stream.csv").ends_with('\n'));

    const std::string kept = read_text(first);
    server.start();
    ASSERT_EQ(Process(command(server.url(), {"--set", setting, "--resume", "--max-frames", "5"}))
                  .wait()
                  .status,
              0);
    EXPECT_TRUE(read_text(first) == kept);
    EXPECT_EQ(frames_in(out + "/filtered/stream.2" + extension), 5);
    EXPECT_THAT(warnings_in(out), Contains(HasSubstr("is kept in filtered/stream.")));
  }
}

TEST_F(Network, ARecordingSurvivesAFullDisk) {
  const StreamServer server;
  std::vector<std::string> limited =
      command(server.url(), {"--save", "filtered", "--set", "output.video=lossless"});
  limited.insert(limited.begin(), {"prlimit", "--fsize=600000"});
  EXPECT_THAT(Process(limited).wait().err, HasSubstr("cannot write"));
  const auto line = read_manifest(out).at(0);
  EXPECT_EQ(line.at("outputs").at(0), "filtered/stream.mkv");
  const std::uintmax_t bytes = fs::file_size(out + "/filtered/stream.mkv");
  const int frames = frames_in(out + "/filtered/stream.mkv");
  EXPECT_NEAR(line.at("frames"), frames, 1);
  EXPECT_GT(frames + 30, frames * 600000 / bytes) << "less than a second is lost";
}

TEST_F(Network, ARecordingGoesOnAfterAnOutageButNotForEver) {
  StreamServer server;
  Process batch(command(server.url(), {"--set", "reconnect=4"}));
  ASSERT_TRUE(eventually([&] { return last_frame_in() >= 10; }));
  server.stop();
  const int before = server.frames_sent();
  std::this_thread::sleep_for(1s);
  server.start();
  ASSERT_TRUE(eventually([&] { return last_frame_in() >= before + 10; }));
  server.stop();
  EXPECT_THAT(batch.wait().err, HasSubstr("did not come back within 4 s"));
  EXPECT_THAT(warnings_in(out), Contains(HasSubstr("the source was lost once")));
  const auto line = read_manifest(out).at(0);
  EXPECT_EQ(frames_in(video) + line.at("dropped_frames").get<int>(), server.frames_sent());
  EXPECT_GT(frame_times(video).back(), (server.frames_sent() - 1) / 30.0 + 0.9);
}

TEST_F(Network, ALiveStreamMayChangeItsSizeAndStartItsTimeAgain) {
  const std::string flags = "-c:v libx264 -pix_fmt yuv420p";
  const std::string bytes =
      read_text(make("a.ts", flags, "160x120")) + read_text(make("b.ts", flags, "128x96"));
  const FileServer server(
      [&](const std::string& /*path*/) { return "HTTP/1.0 200 OK\r\n\r\n" + bytes; });
  Process(command(server.url("/live.ts"), {"--set", "reconnect=0"})).wait();
  const std::vector<Frame> frames = read_frames(video);
  ASSERT_EQ(frames.size(), 40U);
  EXPECT_NEAR(frames.back().time, 3.9, 1e-3);
  EXPECT_GT(psnr(frames.back().image, frames[19].image), 15);
  EXPECT_THAT(warnings_in(out), Contains(HasSubstr("scaled to the first size")));
}

TEST_F(Network, AFileOfNoStatedLengthIsRecordedOnce) {
  const std::string bytes = read_text(make("a.ts", "-vf loop=9:20 -c:v libx264"));
  const FileServer server(
      [&](const std::string& /*path*/) { return "HTTP/1.0 200 OK\r\n\r\n" + bytes; });
  EXPECT_EQ(Process(command(server.url("/a.ts"))).wait().status, 0);
  EXPECT_EQ(frames_in(video) + read_manifest(out).at(0).at("dropped_frames").get<int>(), 200);
}

TEST_F(Network, MjpegHasTheTimesAtWhichItArrives) {
  const std::string url = "tcp://127.0.0.1:" + std::to_string(free_port());
  const Process camera(
      {"ffmpeg", "-re", "-f", "lavfi", "-i", "testsrc=r=5", "-f", "mpjpeg", url + "?listen=1"});
  ASSERT_TRUE(eventually([&] {
    return Process(command(url, {"--max-frames", "20", "--overwrite"})).wait().status == 0;
  }));
  EXPECT_GT(frame_times(video).at(19), 2) << "at FFmpeg's 25 a second it would be 0.76";
}

TEST_F(Network, APlaylistThatLacksASegmentFails) {
  make("list.m3u8", "-vf loop=1:20 -c:v libx264 -g 10 -sc_threshold 0 -hls_time 1");
  const FileServer server([&](const std::string& path) {
    const std::string name = path.substr(2);
    if (name == "/list" + path.substr(1, 1) + ".ts")
      return std::string("HTTP/1.0 404 Not Found\r\n\r\n");
    return FileServer::whole(read_text(scratch / "in" + name));
  });
  for (const std::string missing : {"0", "2", "3", "x"}) {
    EXPECT_EQ(
        Process(command(server.url("/" + missing + "/list.m3u8"), {"--overwrite"})).wait().status,
        missing == "x" ? 0 : 1)
        << missing;
  }
}

TEST_F(Network, ALivePlaylistIsWaitedFor) {
  make("list.m3u8", "-vf loop=5:20 -c:v libx264 -g 40 -sc_threshold 0 -hls_time 4");
  // The second reloading comes after six seconds of silence.
  const FileServer server = serve_last_segment_at_reloading(2);
  const Ending ending = Process(command(server.url("/list.m3u8"))).wait();
  EXPECT_EQ(ending.status, 0) << ending.err;
  EXPECT_EQ(frames_in(video), 120);
  EXPECT_THAT(warnings_in(out), testing::IsEmpty());
}

TEST_F(Network, TheWaitForASegmentIsNotTakenForBeingBehind) {
  make("list.m3u8", "-vf loop=2:20 -c:v libx264 -g 20 -sc_threshold 0 -hls_time 2");
  const FileServer server = serve_last_segment_at_reloading(3);
  const auto source = io::open_live_capture(server.url("/list.m3u8"), {});
  ASSERT_TRUE(source->info().live);
  FramePool pool;
  int frames = 0;
  for (Frame frame; source->read(frame, pool); ++frames)
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  EXPECT_EQ(frames, 60);
}

TEST_F(Network, AFileOnAServerKeepsItsSoundAndFailsIfItEndsEarly) {
  const FileServer server([&](const std::string& path) {
    const std::string file = read_text(scratch / "in" + path.substr(path.rfind('/')));
    if (path.starts_with("/broken")) return FileServer::whole(file).substr(0, file.size() * 2 / 3);
    return FileServer::whole(path.starts_with("/cut") ? file.substr(0, file.size() * 2 / 3) : file);
  });
  for (const std::string name : {"a.mkv", "b.mp4", "c.avi", "d.ts"}) {
    make(name, "-f lavfi -i sine=d=2 -vf noise=alls=30:allf=t -g 1" +
                   std::string(name == "b.mp4" ? " -movflags faststart" : ""));
    const auto run = [&](const std::string& how) {
      return Process(command(server.url(how + name), {"--overwrite"})).wait();
    };
    ASSERT_EQ(run("/").status, 0) << name;
    EXPECT_EQ(frames_in(video), 20);
    EXPECT_NEAR(sound_of(video).cols, 16000, 500) << name;
    EXPECT_THAT(run("/broken/").err, HasSubstr("cut short")) << name;
    // A transport stream does not state its length.
    if (name != "d.ts") {
      EXPECT_THAT(run("/cut/").err, HasSubstr("cut short")) << name;
    }
  }
}

/// mediamtx on loopback, with a test picture that only one user may watch.
class RtspServer {
 public:
  RtspServer(const ScratchFolder& scratch, int port) {
    const std::string address = "127.0.0.1:" + std::to_string(port);
    write_text(scratch / "server.yml", "rtspAddress: " + address + R"(
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {user: any, permissions: [{action: publish}]}
  - {user: viewer, pass: "s3cret!pw", permissions: [{action: read}]}
paths: {camera: {}}
)");
    server_.emplace(std::vector<std::string>{"mediamtx", scratch / "server.yml"});
    const std::string url = "rtsp://" + address + "/camera";
    const auto answer = [](const std::string& to) {
      return Process({"ffprobe", "-rtsp_transport", "tcp", to}).wait();
    };
    EXPECT_TRUE(eventually([&] { return answer(url).err.find("401") != std::string::npos; }));
    camera_.emplace(std::vector<std::string>{"ffmpeg", "-re", "-f", "lavfi", "-i",
                                             "testsrc=r=25:s=160x120", "-c:v", "libx264",
                                             "-pix_fmt", "yuv420p", "-tune", "zerolatency", "-g",
                                             "10", "-rtsp_transport", "tcp", "-f", "rtsp", url});
    EXPECT_TRUE(eventually(
        [&] { return answer("rtsp://viewer:s3cret!pw@" + address + "/camera").status == 0; }));
  }

 private:
  std::optional<Process> server_;
  std::optional<Process> camera_;
};

TEST_F(Network, RtspWithAPasswordIsRecordedThroughARestartAndAKill) {
  if (!is_installed("mediamtx")) GTEST_SKIP() << "mediamtx is not installed";
  const int port = free_port();
  const std::string place = "@127.0.0.1:" + std::to_string(port) + "/camera";
  std::optional<RtspServer> server(std::in_place, scratch, port);
  const Ending refused = Process(command("rtsp://viewer:s3cret!no" + place)).wait();
  EXPECT_THAT(refused.err,
              testing::AllOf(HasSubstr("refused the login"), Not(HasSubstr("s3cret"))));

  Process batch(command("rtsp://viewer:s3cret!pw" + place, {"--resume"}));
  ASSERT_TRUE(eventually([&] { return last_frame_in() >= 50; }));
  server.reset();
  std::this_thread::sleep_for(1s);
  const int before = last_frame_in();
  server.emplace(scratch, port);
  ASSERT_TRUE(eventually([&] { return last_frame_in() >= before + 75; }));
  batch.send(SIGKILL);
  EXPECT_THAT(batch.wait().err, Not(HasSubstr("s3cret")));
  EXPECT_GE(frames_in(video), before + 25);
  EXPECT_GT(frame_times(video).back(), (before + 50) / 25.0 + 1);

  const Ending resumed =
      Process(command("rtsp://viewer:s3cret!pw" + place, {"--resume", "--max-frames", "50"}))
          .wait();
  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(frames_in(out + "/filtered/stream.2.mp4"), 50);
  EXPECT_THAT(resumed.err + run_fourcorner({"report", out}).out, Not(HasSubstr("s3cret")));
  for (const auto& [name, bytes] : read_tree(out))
    EXPECT_EQ(bytes.find("s3cret"), std::string::npos) << name;
}

}  // namespace
}  // namespace fourcorner::test
