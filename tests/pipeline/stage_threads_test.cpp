#include "pipeline/stage_threads.hpp"

#include <barrier>
#include <map>

#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(PipelineSequences);

const std::string matching =
    "features: {detector: orb, max_count: 300, match: {against: previous}}";

cv::Mat view_of(int world, int index) {
  return scene({300, 200}, world + 1)(cv::Rect(3 * index, 0, 240, 200));
}

/// `make` gives each frame. A rate of 0 and one frame make it a single image.
class Clip final : public Source {
 public:
  Clip(SourceInfo info, std::function<cv::Mat(int)> make) : info_(info), make_(std::move(make)) {}

  SourceInfo info() const override { return info_; }
  bool read(Frame& frame, ImageAllocator& /*allocator*/) override {
    if (next_ == info_.frame_count) return false;
    frame = {make_(next_), next_};
    ++next_;
    return true;
  }

 private:
  SourceInfo info_;
  std::function<cv::Mat(int)> make_;
  int next_ = 0;
};

std::map<std::size_t, std::vector<Result>> results_of(Processor processor, StageInputs inputs) {
  std::map<std::size_t, std::vector<Result>> results;
  StageThreads threads(processor, std::move(inputs));
  while (std::optional<StageEvent> event = threads.next()) {
    if (event->result) results[event->input->index].push_back(std::move(*event->result));
  }
  return results;
}

void expect_same_matches(const Result& actual, const Result& expected) {
  EXPECT_EQ(tuples_of(actual.matches.pairs), tuples_of(expected.matches.pairs));
  EXPECT_TRUE(same_keypoints(actual.matches.other_keypoints, expected.matches.other_keypoints));
}

TEST_P(PipelineSequences, VideosInterleaveAndEachGivesWhatItWouldAlone) {
  constexpr int videos = 3;
  constexpr int frames = 12;
  // No video can get ahead of the others, so this would hang if they took turns.
  std::barrier in_step(videos);
  const auto open = [&](std::size_t video) {
    return std::make_unique<Clip>(SourceInfo{false, 30, frames}, [&, video](int index) {
      in_step.arrive_and_wait();
      return view_of(static_cast<int>(video), index);
    });
  };
  Processor shared(options(matching));
  shared.allow_graphs();
  auto results = results_of(std::move(shared), {videos, open, videos});
  for (int video = 0; video < videos; ++video) {
    Processor alone(options(matching));
    for (int index = 0; index < frames; ++index)
      expect_same_matches(results[video].at(index), alone.process(view_of(video, index)));
    EXPECT_GT(results[video].back().matches.pairs.size(), 50U);
  }
}

TEST_P(PipelineSequences, SingleImagesFollowEachOtherUntilAFailureOrAnotherRecording) {
  constexpr int broken = 4;
  constexpr int video = 9;
  constexpr int first_of_another_folder = 13;
  const auto open = [&](std::size_t input) {
    const auto index = static_cast<int>(input);
    return std::make_unique<Clip>(SourceInfo{false, index == video ? 30.0 : 0, 1}, [=](int) {
      // Later images are often decoded first.
      std::this_thread::sleep_for(std::chrono::milliseconds(9 - index % 4 * 3));
      if (index == broken) throw InputError("damaged");
      return view_of(0, index);
    });
  };
  const auto continues = [](std::size_t index) {
    return index != video && index != video + 1 && index != first_of_another_folder;
  };
  auto results = results_of(Processor(options(matching)), {16, open, 4, continues});
  Processor alone(options(matching));
  for (int index = 0; index < 16; ++index) {
    if (index == broken) continue;
    SCOPED_TRACE(index);
    alone.submit(
        {.image = view_of(0, index), .starts_sequence = index == broken + 1 || !continues(index)});
    expect_same_matches(results[index].at(0), alone.collect());
  }
}

}  // namespace
}  // namespace fourcorner::test
