#include <gmock/gmock.h>

#include "support/images.hpp"
#include "support/stream_server.hpp"
#include "support/viewer.hpp"

namespace fourcorner::test {
namespace {

using namespace std::chrono_literals;

int number_on(HeadlessViewer& viewer) {
  return StreamServer::number_of(viewer.result().input.image);
}

/// Shows 30 frames of a stream, and returns how many it has left out.
std::int64_t watch_while_deconvolving(int iterations) {
  const ScratchFolder scratch;
  const StreamServer server;
  HeadlessViewer viewer(
      server.url(), scratch / "",
      "filters: {type: richardson_lucy, iterations: " + std::to_string(iterations) + "}");
  // A frame that is shown must have been sent after the fourth before it was shown, however slow
  // the machine is. A queue would fall further behind with each one.
  std::vector<int> sent_by_then;
  for (int shown = 0; shown < 30; ++shown) {
    if (!viewer.next_frame()) throw std::runtime_error("no frame came");
    sent_by_then.push_back(server.frames_sent());
    if (shown < 10) continue;
    EXPECT_GE(number_on(viewer), sent_by_then[shown - 4] - 1);
  }
  const std::int64_t missed = number_on(viewer) + 1 - viewer.status().results;
  EXPECT_GE(viewer.status().dropped, missed);
  EXPECT_LE(viewer.status().dropped, server.frames_sent() - viewer.status().results);
  return missed;
}

TEST(ViewerLive, SlowProcessingDropsFramesInsteadOfFallingBehind) {
  // Ever slower, until it keeps up with no more than half of the stream, on any machine and load.
  for (int iterations = 16; watch_while_deconvolving(iterations) < 30; iterations *= 2)
    ASSERT_LT(iterations, 5000);
}

TEST(ViewerLive, SaysThatAStreamIsLostAndRecoversWhenItReturns) {
  const ScratchFolder scratch;
  StreamServer server;
  HeadlessViewer viewer(server.url(), scratch / "");
  server.stop();
  ASSERT_TRUE(viewer.until([&] { return !viewer.status().problem.sentence.empty(); }));
  EXPECT_THAT(viewer.status().problem.sentence, testing::HasSubstr("reconnecting"));
  viewer.set("filters: lowpass");
  ASSERT_TRUE(viewer.until([&] {
    return !same_pixels(viewer.result().filtered, viewer.result().input.image);
  })) << "the last frame can still be worked on";

  const int lost_at = server.frames_sent();
  server.start();
  ASSERT_TRUE(viewer.until(
      [&] { return number_on(viewer) >= lost_at && viewer.status().problem.sentence.empty(); }));
  EXPECT_THAT(viewer.status().notice.text, testing::HasSubstr("Reconnected"));
}

TEST(ViewerLive, PauseHoldsAFrameAndPlayReturnsToThePresent) {
  const ScratchFolder scratch;
  const StreamServer server;
  HeadlessViewer viewer(server.url(), scratch / "");
  viewer.player().toggle();
  const int paused_at = server.frames_sent();
  ASSERT_TRUE(viewer.until([&] { return server.frames_sent() > paused_at + 30; }));
  EXPECT_LE(number_on(viewer), paused_at);
  viewer.player().toggle();
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_GT(number_on(viewer), paused_at + 10);
}

}  // namespace
}  // namespace fourcorner::test
