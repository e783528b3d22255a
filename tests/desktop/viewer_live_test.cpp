#include <gmock/gmock.h>

#include "support/images.hpp"
#include "support/stream_server.hpp"
#include "support/viewer.hpp"

namespace fourcorner::test {
namespace {

using namespace std::chrono_literals;

/// A filter that takes this machine at least 100 ms.
std::string slow_settings() {
  Options options{.backend = BackendChoice::cpu};
  int iterations = 4;
  for (std::chrono::nanoseconds time{}; time < 100ms && iterations < 6000;) {
    iterations += iterations / 2;
    options.filters = {RichardsonLucy{.iterations = iterations}};
    Processor processor(options);
    const auto start = std::chrono::steady_clock::now();
    processor.process(noise({160, 120}, CV_8UC3));
    time = std::chrono::steady_clock::now() - start;
  }
  return "filters: {type: richardson_lucy, iterations: " + std::to_string(iterations) + "}";
}

int number_on(HeadlessViewer& viewer) {
  return StreamServer::number_of(viewer.result().input.image);
}

TEST(ViewerLive, SlowProcessingDropsFramesInsteadOfFallingBehind) {
  const ScratchFolder scratch;
  const std::string settings = slow_settings();
  const StreamServer server;
  HeadlessViewer viewer(server.url(), scratch / "", settings);
  // A frame that is shown must have been sent after the fourth before it was shown, however slow
  // the machine is. A queue would fall further behind with each one.
  std::vector<int> sent_by_then;
  int oldest = 0;
  for (int shown = 0; shown < 30; ++shown) {
    ASSERT_TRUE(viewer.frame_after(0));
    sent_by_then.push_back(server.frames_sent());
    if (shown < 10) continue;
    EXPECT_GE(number_on(viewer), sent_by_then[shown - 4] - 1);
    oldest = std::max(oldest, sent_by_then[shown] - number_on(viewer));
  }
  RecordProperty("oldest, in frames", oldest);
  const std::int64_t missed = number_on(viewer) + 1 - viewer.state().results;
  EXPECT_GT(missed, 0);
  EXPECT_GE(viewer.state().dropped, missed);
  EXPECT_LE(viewer.state().dropped, server.frames_sent() - viewer.state().results);
}

TEST(ViewerLive, SaysThatAStreamIsLostAndRecoversWhenItReturns) {
  const ScratchFolder scratch;
  StreamServer server;
  HeadlessViewer viewer(server.url(), scratch / "");
  server.stop();
  ASSERT_TRUE(viewer.until([&] { return !viewer.state().problem.empty(); }));
  EXPECT_THAT(viewer.state().problem, testing::HasSubstr("reconnecting"));
  viewer.press('f');
  ASSERT_TRUE(viewer.until([&] {
    return !same_pixels(viewer.result().filtered, viewer.result().input.image);
  })) << "the last frame can still be worked on";

  const int lost_at = server.frames_sent();
  server.start();
  ASSERT_TRUE(
      viewer.until([&] { return number_on(viewer) >= lost_at && viewer.state().problem.empty(); }));
  EXPECT_THAT(viewer.state().notice, testing::HasSubstr("Reconnected"));
}

TEST(ViewerLive, PauseHoldsAFrameAndPlayReturnsToThePresent) {
  const ScratchFolder scratch;
  const StreamServer server;
  HeadlessViewer viewer(server.url(), scratch / "");
  viewer.press(' ');
  const int paused_at = server.frames_sent();
  ASSERT_TRUE(viewer.until([&] { return server.frames_sent() > paused_at + 30; }));
  EXPECT_LE(number_on(viewer), paused_at);
  ASSERT_TRUE(viewer.frame_after(' '));
  EXPECT_GT(number_on(viewer), paused_at + 10);
}

}  // namespace
}  // namespace fourcorner::test
