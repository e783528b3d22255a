#include <gmock/gmock.h>

#include <algorithm>

#include "fourcorner/settings.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

void expect_one_message(const Ending& ending, int status, const std::string& words) {
  EXPECT_EQ(ending.status, status) << ending.err;
  EXPECT_THAT(ending.err, HasSubstr(words));
  EXPECT_EQ(std::count(ending.err.begin(), ending.err.end(), '\n'), 1) << ending.err;
}

TEST(CommandLine, ConfigPrintsTheSettingsInForce) {
  const ScratchFolder scratch;
  write_text(scratch / "a.yaml", "border: wrap\nfeatures: {threshold: 5}");
  const Ending ending =
      run_fourcorner({"config", "-c", scratch / "a.yaml", "--set", "features.threshold=9", "--set",
                      "filters=[blur, sharpen]", "--backend", "cpu"});
  EXPECT_EQ(ending.status, 0);
  EXPECT_EQ(parse_options(ending.out), (Options{.backend = BackendChoice::cpu,
                                                .border = Border::wrap,
                                                .filters = {Blur{}, Sharpen{}},
                                                .features = {.threshold = 9}}));
}

TEST(CommandLine, DevicesDescribesTheBuild) {
  const Ending ending = run_fourcorner({"devices"});
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.out, testing::AllOf(HasSubstr("GPU"), HasSubstr("CPU"), HasSubstr("Video")));
}

TEST(CommandLine, BadUsageExitsWithTwoAndWritesNothing) {
  const ScratchFolder scratch;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--set", "features.treshold=9"}, "did you mean 'threshold'?"},
      {{"--set", "features.threshold=300"}, "nearest valid value is 255"},
      {{"-c", scratch / "absent.yaml"}, "absent.yaml: no such settings file"},
      {{"--backend", "opencl"}, "--backend"},
      {{"--shard", "3/3"}, "expected I/N"},
      {{"--max-frames", "0"}, "--max-frames"},
      {{"--resume", "--overwrite"}, "excludes"},
      {{"--frobnicate"}, "--frobnicate"}};
  for (auto [arguments, words] : cases) {
    arguments.insert(arguments.begin(), {"batch", "demo", "-o", scratch / "out"});
    expect_one_message(run_fourcorner(arguments), 2, words);
    EXPECT_FALSE(fs::exists(scratch / "out"));
  }
  EXPECT_EQ(run_fourcorner({}).status, 2);
  EXPECT_EQ(run_fourcorner({"batch", "--help"}).status, 0);
}

TEST(CommandLine, AMissingInputExitsWithOne) {
  const ScratchFolder scratch;
  const std::string missing = scratch / "absent.png";
  expect_one_message(run_fourcorner({"batch", missing, "-o", scratch / "out"}), 1,
                     missing + ": No such file");
  EXPECT_FALSE(fs::exists(scratch / "out"));
  expect_one_message(run_fourcorner({"view", missing}), 1, missing + ": No such file");
  expect_one_message(run_fourcorner({"view", "camera:93"}), 1, "camera:93: cannot open the camera");
}

TEST(CommandLine, WithoutAGpuAutoSaysWhyAndCudaFails) {
  const ScratchFolder scratch;
  write_image(scratch / "a.png", scene({40, 30}));
  const auto run = [&](const std::string& backend) {
    return Process({"env", "CUDA_VISIBLE_DEVICES=", fourcorner_path(), "batch", scratch / "a.png",
                    "-o", scratch / backend, "--backend", backend})
        .wait();
  };
  expect_one_message(run("cuda"), 1, "backend cuda cannot use a GPU: ");
  EXPECT_FALSE(fs::exists(scratch / "cuda"));
  const Ending ending = run("auto");
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.err, testing::StartsWith("Using the CPU: "));
}

TEST(CommandLine, ViewWithoutADisplayPointsToBatch) {
  expect_one_message(
      Process({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", fourcorner_path(), "view", "demo"})
          .wait(),
      1, "fourcorner batch");
}

}  // namespace
}  // namespace fourcorner::test
