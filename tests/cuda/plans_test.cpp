// The schedulers' plans, which need no GPU.

#include "cuda/schedule/plans.hpp"

#include <gtest/gtest.h>

#include <set>

namespace fourcorner::gpu {
namespace {

/// It describes a grey frame in a stream that has run for a while.
LaneKey steady_stream(int width, int height) {
  const std::int64_t pixels = std::int64_t{width} * height;
  return {0, pixels, static_cast<std::size_t>(pixels), 100, false, false, false, true};
}

TEST(LanePlans, FramesSpreadOnlyWhileTheyAreManyAndIndependent) {
  LaneKey key = steady_stream(1920, 1080);
  std::set<std::size_t> lanes;
  for (key.slot = 0; key.slot < frames_in_flight; ++key.slot) lanes.insert(plan_lane(key).lane);
  EXPECT_EQ(lanes.size(), frames_in_flight);
  key.measures_motion = true;
  for (key.slot = 0; key.slot < frames_in_flight; ++key.slot) EXPECT_EQ(plan_lane(key).lane, 0U);
  key = steady_stream(1920, 1080);
  key.overlapping_frames = 1;
  EXPECT_EQ(plan_lane(key).lanes, 1U);
}

TEST(LanePlans, CornersAreFoundBesideTheLaneThatMovesTheTracks) {
  LaneKey key = steady_stream(640, 480);
  key.measures_motion = key.only_tracks_depend = true;
  for (key.slot = 0; key.slot < frames_in_flight; ++key.slot) {
    EXPECT_EQ(plan_lane(key).lane, 1 + key.slot % 4);
    EXPECT_FALSE(plan_lane(key).lists_in_work);
  }
  key.overlapping_frames = 1;
  EXPECT_EQ(plan_lane(key).lanes, 1U);
  EXPECT_EQ(plan_lane(key).lane, 1U);
}

TEST(LanePlans, LargeFramesTakeFewerLanesAndCopyOnTheirOwnStreams) {
  EXPECT_TRUE(plan_lane(steady_stream(1920, 1080)).lane_copies);
  EXPECT_EQ(plan_lane(steady_stream(3840, 2160)).lanes, 2U);
  EXPECT_FALSE(plan_lane(steady_stream(3840, 2160)).lane_copies);
  EXPECT_EQ(plan_lane(steady_stream(16384, 16384)).lanes, 1U);
}

TEST(LanePlans, AWindowTakesTheRoomOfSeveralFrames) {
  for (const auto& [width, height, lanes] : {std::tuple{1920, 1080, 2U}, {3840, 2160, 1U}}) {
    LaneKey key = steady_stream(width, height);
    key.window = 6;
    EXPECT_EQ(plan_lane(key).lanes, lanes);
  }
}

TEST(LanePlans, ACardWithLittleFreeMemoryTakesFewerLanes) {
  LaneKey key = steady_stream(1920, 1080);
  for (const auto& [megabytes, lanes] : {std::pair{8000U, 8U}, {1200U, 2U}, {0U, 1U}}) {
    key.free_bytes = std::size_t{megabytes} << 20;
    EXPECT_EQ(plan_lane(key).lanes, lanes);
  }
}

TEST(DecoderPlans, FollowTheEnginesAsFarAsTheMemoryGoes) {
  constexpr std::size_t gigabyte = 1 << 30;
  EXPECT_EQ(plan_decoders(7, 80 * gigabyte), 14);
  EXPECT_EQ(plan_decoders(1, 12 * gigabyte), 2);
  EXPECT_EQ(plan_decoders(0, 12 * gigabyte), 2);
  EXPECT_EQ(plan_decoders(7, 3 * gigabyte), 6);
  EXPECT_EQ(plan_decoders(7, 0), 1);
}

TEST(LanePlans, ASmallFrameIsOneLaunchUnlessAStepMustComeBetween) {
  LaneKey key = steady_stream(640, 480);
  EXPECT_TRUE(plan_lane(key).fetches && plan_lane(key).lists_in_work);
  EXPECT_FALSE(plan_lane(steady_stream(1280, 720)).fetches);
  key.swaps_colours = true;
  EXPECT_FALSE(plan_lane(key).fetches);
  key.matches = true;
  EXPECT_FALSE(plan_lane(key).lists_in_work);
  key.matches = key.slot_has_run = false;
  EXPECT_FALSE(plan_lane(key).lists_in_work);
}

TEST(StreamPlans, OnlyFloatsAreInspectedAndOnlyWorkThatCanBeRepeatedIsGuessed) {
  EXPECT_FALSE(plan_in_stream({false, false, false, false}).inspects);
  EXPECT_TRUE(plan_in_stream({true, false, false, false}).guesses);
  for (const StreamKey key : {StreamKey{true, false, true, false}, {true, false, false, true}}) {
    EXPECT_TRUE(plan_in_stream(key).inspects);
    EXPECT_FALSE(plan_in_stream(key).guesses);
  }
}

TEST(StreamPlans, AGraphNeverHoldsTheCallersAddresses) {
  EXPECT_TRUE(plan_in_stream({false, false, false, false}).uses_callers_memory);
  EXPECT_FALSE(plan_in_stream({false, true, false, false}).uses_callers_memory);
}

}  // namespace
}  // namespace fourcorner::gpu
