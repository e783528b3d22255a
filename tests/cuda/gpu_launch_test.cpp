// What only the CUDA back end has: graphs, and frames in device memory.

#include <deque>
#include <thread>

#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/graph.hpp"
#include "cuda/runtime/stream.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

class GpuLaunch : public testing::Test {
 protected:
  void SetUp() override { require_gpu(); }
  static Options on_gpu(const std::string& yaml) { return parse_options(yaml, {"backend=cuda"}); }
};

void expect_same(const Result& a, const Result& b) {
  EXPECT_TRUE(same_pixels(a.filtered, b.filtered));
  EXPECT_TRUE(same_keypoints(a.keypoints, b.keypoints));
  EXPECT_EQ(tuples_of(a.matches.pairs), tuples_of(b.matches.pairs));
  EXPECT_EQ(a.tones.size(), b.tones.size());
  EXPECT_EQ(a.dropped_keypoints, b.dropped_keypoints);
  EXPECT_TRUE(a.spectrum.empty() || same_pixels(a.spectrum, b.spectrum));
}

// Aligning first needs its scratch memory for the second frame, just after the graph is recorded.
TEST_F(GpuLaunch, AligningLeavesAFiltersGraphWhole) {
  const Options settings = on_gpu("{filters: [flatten, richardson_lucy], align: {model: affine}}");
  Processor plain(settings);
  Processor replaying(settings);
  replaying.allow_graphs();
  const cv::Mat whole = scene({340, 260});
  for (int i = 0; i < 5; ++i) {
    const cv::Mat image = whole(cv::Rect(2 * i, i, 320, 240));
    expect_same(replaying.process(image), plain.process(image));
  }
}

TEST_F(GpuLaunch, GraphsGiveThePlainResultsAsSettingsSizesAndMasksChange) {
  Processor plain(on_gpu(""));
  Processor replaying(on_gpu(""));
  replaying.allow_graphs();
  int seed = 0;
  for (const char* yaml : {"{filters: highpass, output: {save: [filtered, spectrum]}}",
                           "{filters: [deperiodic, {type: destripe, angle: 90, model: offset}, "
                           "wiener], features: {max_count: 50, grid: {cell: 16}}}",
                           "{features: {detector: orb, match: {against: previous}}, color: gray}",
                           "{filters: [flatten, richardson_lucy], features: {detector: none}}"}) {
    SCOPED_TRACE(yaml);
    for (Processor* each : {&plain, &replaying}) each->set_options(on_gpu(yaml));
    // Each run is long enough for every slot to record its graphs and replay them.
    for (const cv::Size size : {cv::Size(161, 120), {250, 190}, {161, 120}}) {
      for (int i = 0; i < 14; ++i) {
        Frame frame{.image = with_pattern(scene(size, ++seed), three_tones(size, i))};
        if (size.width == 250) cv::merge(std::vector(3, frame.image), frame.image);
        if (seed % 42 > 28) frame.mask = scene(size, seed + 1) > 100;
        for (Processor* each : {&plain, &replaying}) each->submit(frame);
        if (plain.in_flight() == plain.capacity())
          expect_same(plain.collect(), replaying.collect());
      }
    }
    while (plain.in_flight() > 0) expect_same(plain.collect(), replaying.collect());
  }
}

TEST_F(GpuLaunch, LanesAndBranchingGraphsFollowWhatEachFrameHolds) {
  const cv::Size size(320, 240);
  const auto frame = [&](int i) {
    cv::Mat image = with_less_contrast(scene(size, i + 1));
    if (i % 3 == 1) return with_pattern(image, three_tones(size, i));
    if (i % 3 == 2) image += cv::repeat(noise({size.width, 1}, CV_8U, i) / 12, size.height, 1);
    return image;
  };
  for (const char* yaml : {"filters: deperiodic", "filters: [descreen, deperiodic]",
                           "filters: [{type: destripe, model: auto, angle: auto}]"}) {
    SCOPED_TRACE(yaml);
    Processor plain(on_gpu(yaml));
    Processor replaying(on_gpu(yaml));
    replaying.allow_graphs();
    std::deque<Result> expected;
    std::size_t tones = 0;
    const auto compare_oldest = [&] {
      expect_same(replaying.collect(), expected.front());
      tones += expected.front().tones.size();
      expected.pop_front();
    };
    for (int i = 0; i < 60; ++i) {
      expected.push_back(plain.process(frame(i)));
      replaying.submit({.image = frame(i)});
      if (replaying.in_flight() == replaying.capacity()) compare_oldest();
    }
    while (!expected.empty()) compare_oldest();
    EXPECT_EQ(tones > 0, std::string_view(yaml).find("deperiodic") != std::string_view::npos);
  }
}

TEST_F(GpuLaunch, SmallFramesAreRightWhereverTheyLieAndHoweverManyCornersTheyHave) {
  const char* const yaml = "features: {threshold: 1, nonmax: false}";
  Processor on_cpu(parse_options(yaml, {"backend=cpu"}));
  Processor replaying(on_gpu(yaml));
  replaying.allow_graphs();
  const cv::Size size(656, 640);
  std::deque<Result> expected;
  std::size_t most = 0;
  const auto compare_oldest = [&] {
    expect_same(replaying.collect(), expected.front());
    most = std::max(most, expected.front().keypoints.size());
    expected.pop_front();
  };
  for (int i = 0; i < 120; ++i) {
    cv::Mat image = cv::Mat::zeros(size, CV_8U);
    noise({size.width, i < 64 ? 40 : 640}, CV_8U, i).copyTo(image.rowRange(0, i < 64 ? 40 : 640));
    expected.push_back(on_cpu.process(image));
    // Pinned at any step, and later also unaligned or pageable.
    const int left = i > 100 ? i % 2 : 16 * (i % 3);
    const cv::Mat pinned = replaying.allocate({size.width + 16 * (2 + i % 5), size.height}, CV_8U)
                               .colRange(left, left + size.width);
    image.copyTo(pinned);
    replaying.submit({.image = i > 110 ? image : pinned});
    if (replaying.in_flight() == replaying.capacity()) compare_oldest();
  }
  while (!expected.empty()) compare_oldest();
  EXPECT_GT(most, 1 << 16);
}

TEST_F(GpuLaunch, WorkWhoseRecordingIsSpoiltStillRuns) {
  const gpu::Stream stream;
  const gpu::PinnedBuffer<std::uint8_t> byte(1);
  gpu::RecordingPermit permit;
  permit.grant();
  gpu::RepeatedWork work;
  int refusals = 0;
  for (int round = 0; round < 4; ++round) {
    *byte.data() = 0;
    work.run(stream, permit, [&] {
      // Between two launches: a wait that overlaps one can crash the driver.
      std::thread([&] { refusals += cudaDeviceSynchronize() == cudaSuccess ? 0 : 1; }).join();
      FOURCORNER_CHECK(cudaMemsetAsync(byte.data(), 7, 1, stream.get()));
    });
    FOURCORNER_CHECK(cudaStreamSynchronize(stream.get()));
    EXPECT_EQ(*byte.data(), 7) << round;
  }
  EXPECT_EQ(refusals, 1);
}

TEST_F(GpuLaunch, FrameInDeviceMemoryWaitsForItsStream) {
  Processor processor(on_gpu("filters: sharpen"));
  const gpu::Stream stream;
  for (const int type : {CV_8UC1, CV_16UC3, CV_32FC4}) {
    cv::Mat image = processor.allocate({203, 77}, type);
    noise(image.size(), type).copyTo(image);
    const Result expected = processor.process(image);
    const std::size_t step = image.step + 12 * image.elemSize1();
    const auto pixels = std::make_shared<gpu::DeviceBuffer<std::byte>>(step * image.rows);
    const auto dawdle = [](void* /*data*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
    };
    FOURCORNER_CHECK(cudaLaunchHostFunc(stream.get(), dawdle, nullptr));
    FOURCORNER_CHECK(cudaMemcpy2DAsync(pixels->data(), step, image.data, image.step, image.step,
                                       image.rows, cudaMemcpyDefault, stream.get()));
    processor.submit(
        {.device_image = {pixels->data(), image.size(), type, step, stream.get(), false, pixels}});
    expect_same(processor.collect(), expected);
    EXPECT_THROW(processor.submit({.device_image = {pixels->data(), image.size(), type, 8}}),
                 InputError);
  }
}

TEST_F(GpuLaunch, ResultsCanStayOnTheDeviceAndOutliveTheirProcessor) {
  std::vector<Result> kept;
  std::vector<Result> expected;
  {
    Processor plain(on_gpu("filters: sharpen"));
    Processor keeping(on_gpu("filters: sharpen"));
    keeping.allow_graphs();
    keeping.keep_on_device();
    // More frames than slots, so that a result in a slot's own buffer would be overwritten.
    for (int seed = 1; seed <= 14; ++seed) {
      const cv::Mat image = noise({203, 77}, seed <= 12 ? CV_8UC3 : CV_32FC1, seed);
      expected.push_back(plain.process(image));
      kept.push_back(keeping.process(image));
    }
    keeping.keep_on_device(false);
    EXPECT_FALSE(keeping.process(noise({8, 8})).filtered.empty());
  }
  Processor next(on_gpu(""));
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const DeviceImage& image = kept[i].device_filtered;
    EXPECT_TRUE(kept[i].filtered.empty());
    cudaPointerAttributes where{};
    FOURCORNER_CHECK(cudaPointerGetAttributes(&where, image.data));
    EXPECT_EQ(where.type, cudaMemoryTypeDevice);
    cv::Mat copy(image.size, image.type);
    FOURCORNER_CHECK(cudaMemcpy2D(copy.data, copy.step, image.data, image.step, copy.step,
                                  copy.rows, cudaMemcpyDeviceToHost));
    EXPECT_TRUE(same_pixels(copy, expected[i].filtered));
    EXPECT_TRUE(same_keypoints(kept[i].keypoints, expected[i].keypoints));
    next.submit({.device_image = image});
    EXPECT_TRUE(same_pixels(next.collect().filtered, expected[i].filtered));
  }
}

TEST_F(GpuLaunch, DeviceThatIsNotThereIsAnError) {
  EXPECT_THROW(Processor(on_gpu("device: 999")), DeviceError);
}

}  // namespace
}  // namespace fourcorner::test
