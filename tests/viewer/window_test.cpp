// The programs with a window, under a real display server. tests/desktop/ has the rest of the app.

#include <gmock/gmock.h>

#include <csignal>

#include "io/demo.hpp"
#include "support/images.hpp"
#include "support/program.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

bool has_desktop_app() { return fs::exists(fourcorner_path() + "-view-plain"); }

class Window : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* tool : {"Xvfb", "xdotool", "openbox", "wmctrl"}) {
      if (!is_installed(tool)) GTEST_SKIP() << tool << " is not installed";
    }
    const std::string number = scratch / "display";
    server_ = std::make_unique<Process>(std::vector<std::string>{
        "sh", "-c", "exec Xvfb -displayfd 1 -noreset -screen 0 1366x768x24 >\"$0\"", number});
    ASSERT_TRUE(
        eventually([&] { return fs::exists(number) && read_text(number).ends_with('\n'); }));
    display_ = ":" + read_lines(number).at(0);
  }

  void TearDown() override {
    if (!server_) return;
    server_->send(SIGTERM);
    server_->wait();
  }

  std::vector<std::string> on_display(std::vector<std::string> command) const {
    command.insert(command.begin(), {"env", "-C", scratch / "", "-u", "WAYLAND_DISPLAY",
                                     "DISPLAY=" + display_, "XDG_CONFIG_HOME=" + scratch / ""});
    return command;
  }
  std::string run(const std::vector<std::string>& command) const {
    return Process(on_display(command)).wait().out;
  }
  std::vector<std::string> view_demo(const std::string& filters, bool is_plain) const {
    std::vector<std::string> command{
        fourcorner_path(), "view", "demo", "--backend", "cpu", "--set", "filters=" + filters};
    if (is_plain) command.emplace_back("--plain");
    return on_display(command);
  }
  static std::vector<bool> kinds() {
    return has_desktop_app() ? std::vector{true, false} : std::vector{true};
  }
  std::string find_window() const {
    const std::string ids = run({"timeout", "60", "xdotool", "search", "--sync", "--onlyvisible",
                                 "--name", "^fourcorner: demo$"});
    return ids.substr(0, ids.find('\n'));
  }
  /// Keys that come before the window has the focus are lost, so it presses until the file is
  /// there.
  bool press_for(const std::string& window, const std::string& key, const std::string& file) const {
    return eventually([&] {
      run({"xdotool", "windowfocus", "--sync", window, "key", key, "sleep", "0.3"});
      return fs::exists(scratch / file);
    });
  }

  const ScratchFolder scratch;

 private:
  std::unique_ptr<Process> server_;
  std::string display_;
};

TEST_F(Window, ItsTitleHasNoPassword) {
  for (const bool is_plain : kinds()) {
    const StreamServer server;
    const std::string place = server.url().substr(std::string("tcp://").size());
    std::vector<std::string> command = view_demo("[]", is_plain);
    *std::ranges::find(command, "demo") = "tcp://me:s3cret@" + place;
    const Process viewer(command);
    EXPECT_EQ(run({"timeout", "60", "xdotool", "search", "--sync", "--onlyvisible", "--name",
                   "^fourcorner: ", "getwindowname"}),
              "fourcorner: tcp://***@" + place + "\n");
  }
}

TEST_F(Window, FitsASmallScreenAndSavesTheFilteredFrame) {
  const auto [notched, other] = io::demo_tones;
  for (const bool is_plain : kinds()) {
    Process viewer(view_demo("{type: notch, fx: 0.11, fy: 0.07}", is_plain));
    const std::string window = find_window();
    ASSERT_TRUE(press_for(window, "p", "fourcorner-1.png"));
    const std::string geometry = run({"xdotool", "getwindowgeometry", window});
    cv::Size size;
    ASSERT_EQ(std::sscanf(geometry.c_str() + geometry.find("Geometry"), "Geometry: %dx%d",
                          &size.width, &size.height),
              2);
    EXPECT_LE(size.width, 1366);
    EXPECT_LE(size.height, 768 - 60) << "room for a title bar and a panel";
    run({"xdotool", "key", "q"});
    EXPECT_EQ(viewer.wait().status, 0);
    const cv::Mat frame = read_image(scratch / "fourcorner-1.png");
    EXPECT_LT(amplitude_of(frame, notched.fx, notched.fy), 0.05 * notched.amplitude);
    EXPECT_GT(amplitude_of(frame, other.fx, other.fy), 0.95 * other.amplitude);
    fs::remove(scratch / "fourcorner-1.png");
  }
}

TEST_F(Window, ARecordingSurvivesAKill) {
  if (!has_desktop_app()) GTEST_SKIP() << "this build has no desktop app";
  Process viewer(view_demo("[]", false));
  ASSERT_TRUE(press_for(find_window(), "s", "fourcorner-1.yaml"));
  run({"xdotool", "key", "r"});
  const auto frames = [&] {
    return std::atoi(
        Process({"ffprobe", "-v", "quiet", "-count_packets", "-show_entries",
                 "stream=nb_read_packets", "-of", "csv=p=0", scratch / "fourcorner-1.mp4"})
            .wait()
            .out.c_str());
  };
  ASSERT_TRUE(eventually([&] { return frames() >= 40; }));
  viewer.send(SIGKILL);
  viewer.wait();
  EXPECT_GE(read_frames(scratch / "fourcorner-1.mp4").size(), 40U);
}

TEST_F(Window, QuitsInEveryWayWithoutWaitingForTheFilter) {
  const Process manager(on_display({"openbox"}));
  ASSERT_TRUE(eventually([&] { return !run({"wmctrl", "-m"}).empty(); }));
  for (const bool is_plain : kinds())
    for (const std::string how : {"q", "Escape", "close", "interrupt"}) {
      // The first frame would take far longer than the viewer is given.
      Process viewer(view_demo("{type: richardson_lucy, iterations: 10000}", is_plain));
      const std::string window = find_window();
      // The plain window saves no recipe, but a recording's file is there from the start.
      ASSERT_TRUE(is_plain ? press_for(window, "r", "fourcorner-1.mp4")
                           : press_for(window, "s", "fourcorner-1.yaml"));
      fs::remove(scratch / "fourcorner-1.yaml");
      const auto start = std::chrono::steady_clock::now();
      if (how == "close") {
        run({"wmctrl", "-i", "-c", window});
      } else if (how == "interrupt") {
        viewer.send(SIGINT);
      } else {
        run({"xdotool", "key", how});
      }
      EXPECT_EQ(viewer.wait().status, how == "interrupt" ? 130 : 0) << how;
      RecordProperty(how + " ms", static_cast<int>((std::chrono::steady_clock::now() - start) /
                                                   std::chrono::milliseconds(1)));
    }
}

TEST(WindowlessView, SaysToUseBatchWhenTheDisplayIsDead) {
  for (const char* setting : {"DISPLAY=none", "WAYLAND_DISPLAY=none"}) {
    for (const char* flag : {"--plain", "--backend=cpu"}) {
      const Ending ending =
          Process({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM",
                   setting, fourcorner_path(), "view", "demo", flag})
              .wait();
      EXPECT_EQ(ending.status, 1);
      EXPECT_THAT(ending.err, HasSubstr("use `fourcorner batch`"));
    }
  }
}

TEST(WindowOnWayland, StartsWithoutAnInputAndDrawsAFrame) {
  if (!has_desktop_app() || !is_installed("weston"))
    GTEST_SKIP() << "it needs the desktop app and Weston";
  const ScratchFolder scratch;
  const std::string runtime = "XDG_RUNTIME_DIR=" + scratch / "";
  fs::permissions(scratch / "", fs::perms::owner_all);
  Process weston({"env", runtime, "weston", "--backend=headless-backend.so", "--socket=w",
                  "--no-config", "--shell=kiosk-shell.so"});
  ASSERT_TRUE(eventually([&] { return fs::exists(scratch / "w"); }));
  Process viewer({"env", "-u", "DISPLAY", "-u", "QT_QPA_PLATFORM", runtime,
                  "XDG_CONFIG_HOME=" + scratch / "", "WAYLAND_DISPLAY=w", "WAYLAND_DEBUG=client",
                  "sh", "-c", R"(exec "$0" view 2>"$1")", fourcorner_path(), scratch / "log"});
  EXPECT_TRUE(eventually([&] {
    return fs::exists(scratch / "log") &&
           read_text(scratch / "log").find(".attach(wl_buffer") != std::string::npos;
  }));
  EXPECT_THAT(read_text(scratch / "log"), HasSubstr("set_app_id(\"fourcorner\")"));
  viewer.send(SIGTERM);
  EXPECT_EQ(viewer.wait().status, 130);
}

}  // namespace
}  // namespace fourcorner::test
