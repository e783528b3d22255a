// What only the CUDA back end has: graphs, and frames in device memory.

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
  EXPECT_EQ(fields_of(a.matches.pairs), fields_of(b.matches.pairs));
  EXPECT_EQ(a.tones.size(), b.tones.size());
  EXPECT_EQ(a.dropped_keypoints, b.dropped_keypoints);
  EXPECT_TRUE(a.spectrum.empty() || same_pixels(a.spectrum, b.spectrum));
}

TEST_F(GpuLaunch, GraphsGiveThePlainResultsAsSettingsSizesAndMasksChange) {
  Processor plain(on_gpu(""));
  Processor replaying(on_gpu(""));
  replaying.allow_graphs();
  int seed = 0;
  for (const char* yaml :
       {"{filters: highpass, output: {save: [filtered, spectrum]}}",
        "{filters: [deperiodic, destripe, wiener], features: {max_count: 50, grid: {cell: 16}}}",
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
