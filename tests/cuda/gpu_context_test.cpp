// Which GPU is started, and what is left of it on the caller's threads.

#include <gmock/gmock.h>

#include <dlfcn.h>
#include <future>

#include "cuda/backend.hpp"
#include "cuda/runtime/scopes.hpp"
#include "engine/processor_access.hpp"
#include "fourcorner/batch.hpp"
#include "fourcorner/fft.hpp"
#include "io/inputs.hpp"
#include "io/plugins.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

class GpuContext : public testing::Test {
 protected:
  void SetUp() override { require_gpu(); }

  /// A CUDA call that is made without choosing a GPU starts GPU 0, and leaves its context on the
  /// thread. So this shows such a call even on a machine with one GPU.
  static bool leaves_no_context(const std::function<void()>& work) {
    return std::async(std::launch::async,
                      [&] {
                        work();
                        return gpu::current_context() == nullptr;
                      })
        .get();
  }

  const ScratchFolder scratch;
};

TEST_F(GpuContext, TheProbeSeesACallThatChoosesNoGpu) {
  EXPECT_FALSE(leaves_no_context([] { cudaFree(nullptr); }));
}

TEST_F(GpuContext, NoStepInAProcessorsLifeFallsBackOnGpuZero) {
  std::optional<Processor> processor;
  std::vector<Result> results;
  cv::Mat image;
  EXPECT_TRUE(leaves_no_context([&] {
    processor.emplace(
        load_options("slam", {"backend=cuda", "filters=blur", "output.save=filtered"}));
    processor->allow_graphs();
  }));
  EXPECT_TRUE(leaves_no_context([&] { image = processor->allocate({320, 240}, CV_8U); }));
  scene(image.size()).copyTo(image);
  for (int i = 0; i < 10; ++i) {
    processor->keep_on_device(i % 2 == 0);
    EXPECT_TRUE(leaves_no_context([&] { processor->submit({.image = image}); }));
    EXPECT_TRUE(leaves_no_context([&] { results.push_back(processor->collect()); }));
  }
  EXPECT_TRUE(leaves_no_context([&] { processor.reset(); }));
  EXPECT_TRUE(leaves_no_context([&] { results.clear(); }));
  EXPECT_TRUE(leaves_no_context([&] { image.release(); }));
}

TEST_F(GpuContext, NorDoesATransform) {
  std::optional<FftPlan> plan;
  cv::Mat data = noise({16, 16}, CV_32FC2);
  EXPECT_TRUE(leaves_no_context([&] {
    plan.emplace(FftOptions{.shape = {16, 16}, .backend = BackendChoice::cuda});
  }));
  EXPECT_TRUE(leaves_no_context([&] { plan->execute_in_place(data); }));
  EXPECT_TRUE(leaves_no_context([&] { plan.reset(); }));
}

TEST_F(GpuContext, NorDoTheDecoders) {
  write_image(scratch / "a.jpg", noise({320, 240}, CV_8UC3));
  io::AtomicFile video(scratch / "a.mp4");
  const auto sink = io::video_plugin().make_sink(video, {});
  sink->write(noise({320, 240}, CV_8UC3), {}, {});
  sink->finish();
  video.commit();
  for (const char* name : {"a.jpg", "a.mp4"}) {
    std::optional<Processor> processor(parse_options("{backend: cuda, decoder: gpu}"));
    std::unique_ptr<Source> source;
    Frame frame;
    EXPECT_TRUE(leaves_no_context([&] {
      source = io::open_source(scratch / name, ProcessorAccess::decoding(*processor),
                               io::ErrorText::cause);
      source->read(frame, *processor);
    }));
    processor.reset();
    EXPECT_TRUE(leaves_no_context([&] { source.reset(); })) << name;
    EXPECT_TRUE(leaves_no_context([&] { frame = {}; })) << name;
  }
}

TEST_F(GpuContext, TheCallersOwnStaysCurrent) {
  FOURCORNER_CHECK(cudaSetDevice(0));
  void* const own = gpu::current_context();
  const int last = static_cast<int>(gpu::list_gpus().size()) - 1;
  Processor({.backend = BackendChoice::cuda, .device = last}).process(noise({64, 64}));
  EXPECT_EQ(gpu::current_context(), own);
}

/// Runs a kernel that traps, which spoils the process's context for good.
void break_the_gpu() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto call = [&](const char* name, auto... arguments) {
    reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(driver, name))(arguments...);
  };
  cudaSetDevice(0);
  void* module = nullptr;
  void* kernel = nullptr;
  call("cuModuleLoadData", &module,
       ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry stop() { trap; }");
  call("cuModuleGetFunction", &kernel, module, "stop");
  call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  cudaDeviceSynchronize();
}

TEST_F(GpuContext, ABatchStopsWhenTheGpuStopsWorking) {
  // It takes a process of its own.
  if (std::getenv("FOURCORNER_MAY_BREAK_GPU") == nullptr) {
    const Ending child =
        Process({"env", "FOURCORNER_MAY_BREAK_GPU=1", fs::read_symlink("/proc/self/exe"),
                 "--gtest_filter=GpuContext.ABatchStops*"})
            .wait();
    EXPECT_THAT(child.out, testing::HasSubstr("[  PASSED  ] 1 test"));
    return;
  }
  struct Breaker : BatchObserver {
    void on_start(const BatchDevice& /*device*/) override { break_the_gpu(); }
  } breaker;
  for (int i = 0; i < 50; ++i) write_image(scratch / cv::format("in/%d.png", i), scene({40, 30}));
  EXPECT_THAT(
      [&] {
        run_batch({{scratch / "in"}, scratch / "out"}, {.backend = BackendChoice::cuda}, breaker);
      },
      testing::ThrowsMessage<DeviceError>(testing::ContainsRegex("the GPU has stopped working")));
  EXPECT_THAT(run_batch_command(scratch / "in", scratch / "out", {"--resume"}).err,
              testing::HasSubstr("50 done, 0 failed"));
}

TEST_F(GpuContext, ABuildWithoutCodeForTheCardSaysSoAndTakesTheCpu) {
  write_image(scratch / "a.png", scene({40, 30}));
  // The first makes the driver pass over machine code, and the second over PTX.
  const Ending ending =
      Process({"env", "CUDA_FORCE_PTX_JIT=1", "CUDA_DISABLE_PTX_JIT=1", fourcorner_path(), "batch",
               scratch / "a.png", "-o", scratch / "out"})
          .wait();
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.err, testing::StartsWith("Using the CPU: this build has no code that the "));
}

}  // namespace
}  // namespace fourcorner::test
