#include <gmock/gmock.h>

#include <unistd.h>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "io/atomic_file.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

void write_inputs(const std::string& folder, int count) {
  for (int i = 0; i < count; ++i)
    write_image(cv::format("%s/%d.pgm", folder.c_str(), i), scene({200 + i % 7, 150}, i + 1));
}

TEST(Durability, SweepOfFiftyKillsEndsAsAnUnbrokenRunDoes) {
  const ScratchFolder scratch;
  write_inputs(scratch / "in", 700);
  const std::vector<std::string> command{
      fourcorner_path(), "batch",     scratch / "in", "-o",    scratch / "killed",
      "--resume",        "--backend", "cpu",          "--set", "filters=sharpen"};
  const auto manifest_time = [&] {
    std::error_code absent;
    return fs::last_write_time(scratch / "killed/manifest.jsonl", absent);
  };
  cv::RNG random(11);
  int killed = 0;
  for (int round = 0; round < 50; ++round) {
    const auto before = manifest_time();
    Process batch(command);
    // Counting from its first write puts the moment inside the run, however slowly it starts.
    ASSERT_TRUE(eventually([&] { return manifest_time() != before; }));
    std::this_thread::sleep_for(std::chrono::microseconds(random.uniform(0, 15000)));
    batch.send(SIGKILL);
    killed += batch.wait().status == -SIGKILL ? 1 : 0;
  }
  EXPECT_GT(killed, 0);
  RecordProperty("killed", killed);
  ASSERT_EQ(Process(command).wait().status, 0);
  ASSERT_EQ(
      run_batch_command(scratch / "in", scratch / "whole", {"--set", "filters=sharpen"}).status, 0);
  std::vector<std::pair<std::string, std::string>> differing;
  std::ranges::set_symmetric_difference(read_tree(scratch / "killed"), read_tree(scratch / "whole"),
                                        std::back_inserter(differing));
  for (const auto& [name, bytes] : differing)
    ADD_FAILURE() << name << " of " << bytes.size() << " bytes is in only one folder";
  EXPECT_EQ(read_manifest(scratch / "killed").size(), 700U);
}

TEST(Durability, AKillWhileTheSettingsHaveTwoNamesLeavesNothingBehind) {
  const ScratchFolder scratch;
  write_inputs(scratch / "in", 1);
  ASSERT_EQ(run_batch_command(scratch / "in", scratch / "out").status, 0);
  const auto whole = read_tree(scratch / "out");
  for (const char* flag : {"--resume", "--overwrite"}) {
    const fs::path settings = scratch / "out/config.yaml";
    fs::create_hard_link(settings, io::AtomicFile::temporary_for(settings, "manifest.jsonl"));
    ASSERT_EQ(run_batch_command(scratch / "in", scratch / "out", {flag}).status, 0);
    EXPECT_TRUE(read_tree(scratch / "out") == whole) << flag;
  }
}

TEST(Durability, ResumeRedoesOnlyWhatIsMissingOrChanged) {
  const ScratchFolder scratch;
  write_inputs(scratch / "in", 6);
  const auto run = [&](const std::vector<std::string>& flags) {
    return run_batch_command(scratch / "in", scratch / "out", flags);
  };
  ASSERT_EQ(run({}).status, 0);
  EXPECT_THAT(run({}).err, HasSubstr("use --resume or --overwrite"));
  const Ending other = run({"--resume", "--set", "features.threshold=9"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("'threshold: 20' for 'threshold: 9'"));

  fs::remove(scratch / "out/keypoints/0.csv");
  fs::resize_file(scratch / "out/filtered/1.png", 0);
  write_image(scratch / "in/2.pgm", noise({30, 30}));
  fs::resize_file(scratch / "out/manifest.jsonl",
                  fs::file_size(scratch / "out/manifest.jsonl") - 20);
  EXPECT_THAT(run({"--resume"}).err, HasSubstr("4 done, 0 failed, 0 skipped, 2 done before"));
  EXPECT_TRUE(same_pixels(read_image(scratch / "out/filtered/2.png"), noise({30, 30})));
  EXPECT_EQ(read_manifest(scratch / "out").size(), 6U);
  EXPECT_THAT(run({"--overwrite", "--set", "features.threshold=9"}).err, HasSubstr("6 done"));
}

TEST(Durability, ResumeRedoesWhatAnEditedPsfMaskOrReferenceMade) {
  const ScratchFolder scratch;
  write_image(scratch / "in/a.png", scene({200, 150}));
  const std::map<std::string, cv::Size> files{
      {"psf.png", {5, 5}}, {"mask.png", {200, 150}}, {"first.png", {200, 150}}};
  for (const auto& [name, size] : files) write_image(scratch / name, noise(size));
  write_text(scratch / "job.yaml",
             "filters: {type: convolve, kernel: {file: psf.png}}\n"
             "features: {detector: orb, mask: mask.png, match: {against: reference, reference: "
             "first.png}}\n");
  const auto resume = [&] {
    return run_batch_command(scratch / "in", scratch / "out",
                             {"--resume", "-c", scratch / "job.yaml"})
        .err;
  };
  ASSERT_THAT(resume(), HasSubstr("1 done, 0 failed"));
  for (const auto& [name, size] : files) {
    write_text(scratch / name, read_text(scratch / name));
    EXPECT_THAT(resume(), HasSubstr("1 done before")) << name << " is only newer";
    write_image(scratch / name, noise(size) / 2);
    EXPECT_THAT(resume(), HasSubstr("1 done, 0 failed")) << name;
  }
}

TEST(Durability, AFolderWhosePresetHasChangedIsFinishedByItsOwnSettings) {
  for (const auto& [preset, earlier] : {std::pair{"destripe", "{type: destripe, angle: 90}"},
                                        {"descreen", "{type: deperiodic, partial: true}"}}) {
    const ScratchFolder scratch;
    const cv::Mat image = with_pattern(scene({200, 150}), wave({200, 150}, 0, 0.21, 9));
    write_image(scratch / "in/a.png", image);
    const std::string settings = std::string("version: 1\nfilters:\n  - ") + earlier + "\n";
    write_text(scratch / "first.yaml", settings);
    ASSERT_EQ(
        run_batch_command(scratch / "in", scratch / "out", {"-c", scratch / "first.yaml"}).status,
        0);
    write_text(scratch / "out/config.yaml", settings);
    for (const std::string name : {"b.png", "c.png"}) {
      write_image(scratch / ("in/" + name), image);
      const Ending refusal =
          run_batch_command(scratch / "in", scratch / "out", {"-c", preset, "--resume"});
      EXPECT_EQ(refusal.status, 2);
      EXPECT_THAT(refusal.err, HasSubstr("-c " + scratch / "out/config.yaml"));
      const Ending ending = run_batch_command(scratch / "in", scratch / "out",
                                              {"-c", scratch / "out/config.yaml", "--resume"});
      ASSERT_EQ(ending.status, 0) << ending.err;
      EXPECT_TRUE(same_pixels(read_image(scratch / ("out/filtered/" + name)),
                              read_image(scratch / "out/filtered/a.png")));
    }
    EXPECT_EQ(
        run_batch_command(scratch / "in", scratch / "out", {"-c", "flatten", "--resume"}).status,
        2);
  }
}

TEST(Durability, ResumeNeverReplacesTheResultOfAnotherInputOfThatName) {
  const ScratchFolder scratch;
  // Of one size and one time, and given by one name.
  const auto resume_from = [&](const std::string& day, const std::string& name) {
    return Process({"env", "-C", scratch / day, fourcorner_path(), "batch", name, "-o",
                    scratch / "out", "--backend", "cpu", "--resume", "--save", "filtered"})
        .wait()
        .err;
  };
  int seed = 0;
  for (const char* file : {"mon/a.pgm", "tue/a.pgm", "tue/a.bmp"}) {
    write_image(scratch / file, noise({20, 20}, CV_8U, ++seed));
    fs::last_write_time(scratch / file, fs::last_write_time(scratch / "mon/a.pgm"));
  }
  for (const char* expected : {"1 done, 0 failed", "1 done before"}) {
    for (const auto& [day, name] : {std::pair("mon", "a.pgm"), {"tue", "a.pgm"}, {"tue", "a.bmp"}})
      EXPECT_THAT(resume_from(day, name), HasSubstr(expected)) << day << name;
  }
  EXPECT_THAT(run_batch_command(scratch / "tue", scratch / "out",
                                {scratch / "mon", "--resume", "--save", "filtered"})
                  .err,
              HasSubstr("3 done before"));
  seed = 0;
  for (const std::string name : {"a", "tue/a", "a.bmp"})
    EXPECT_TRUE(same_pixels(read_image(scratch / "out/filtered/" + name + ".png"),
                            noise({20, 20}, CV_8U, ++seed)))
        << name;
  EXPECT_THAT(run_fourcorner({"report", scratch / "out"}).out,
              HasSubstr("3 done, 0 failed, 0 missing"));

  fs::rename(scratch / "mon", scratch / "moved");
  EXPECT_THAT(resume_from("moved", "a.pgm"), HasSubstr("1 done before"));

  // A failed attempt takes the place of its line in the manifest, but not of its result.
  const std::string kept = read_text(scratch / "out/filtered/a.bmp.png");
  write_text(scratch / "tue/a.bmp", "spoilt");
  EXPECT_THAT(resume_from("tue", "a.bmp"), HasSubstr("1 failed"));
  for (const char* day : {"wed", "thu"}) {
    write_image(scratch / day + "/a.bmp", noise({9, 9}));
    EXPECT_THAT(resume_from(day, "a.bmp"), HasSubstr("1 done, 0 failed"));
  }
  EXPECT_TRUE(read_text(scratch / "out/filtered/a.bmp.png") == kept);
}

TEST(Durability, OnlyTheShardsOfOneSplitShareAFolder) {
  const ScratchFolder scratch;
  write_inputs(scratch / "in", 2);
  const std::map<std::string, std::vector<std::string>> splits{{"whole", {}},
                                                               {"0/2", {"--shard", "0/2"}},
                                                               {"1/2", {"--shard", "1/2"}},
                                                               {"1/3", {"--shard", "1/3"}}};
  for (const std::string first : {"whole", "0/2"}) {
    const std::string out = scratch / first.substr(0, 1);
    std::vector<std::string> endless{fourcorner_path(), "batch", "demo",         "-o",    out,
                                     "--backend",       "cpu",   "--max-frames", "999999"};
    endless.insert(endless.end(), splits.at(first).begin(), splits.at(first).end());
    Process running(endless);
    ASSERT_TRUE(eventually([&] { return fs::exists(out + "/inputs.jsonl"); }));
    running.send(SIGSTOP);
    for (auto [second, flags] : splits) {
      flags.emplace_back("--overwrite");
      const Ending ending = run_batch_command(scratch / "in", out, flags);
      const bool may = first == "0/2" && second == "1/2";
      EXPECT_EQ(ending.status, may ? 0 : 2) << first << second;
      EXPECT_THAT(ending.err,
                  HasSubstr(may ? "leaves 1 input to the others" : "another run is writing to"));
    }
    running.send(SIGKILL);
    running.wait();
    EXPECT_EQ(run_batch_command(scratch / "in", out, {"--resume"}).status, 0);
    EXPECT_FALSE(fs::exists(out + "/.lock"));
  }
}

TEST(Durability, AResultIsOnTheDiskBeforeTheManifestSaysSo) {
  const ScratchFolder scratch;
  if (!is_installed("strace") || Process({"strace", "true"}).wait().status != 0)
    GTEST_SKIP() << "strace cannot run here";
  write_inputs(scratch / "in/sub", 1);
  // LeakSanitizer does not work under a tracer.
  output_of({"strace", "-fyo", scratch / "calls", "-E", "ASAN_OPTIONS=detect_leaks=0", "-e",
             "trace=fsync,/^rename,/^write", fourcorner_path(), "batch", scratch / "in", "-o",
             scratch / "out", "--backend", "cpu", "--save", "filtered"});
  EXPECT_THAT(read_text(scratch / "calls"),
              testing::ContainsRegex(
                  "fsync[^\n]*filtered/sub/[^\n]*part.*rename[^\n]*sub/0.png.*fsync[^\n]*filtered>"
                  ".*fsync[^\n]*filtered/sub>.*write[^\n]*manifest.jsonl>"));
}

TEST(Durability, MessagesThatNobodyReadsDoNoHarm) {
  const ScratchFolder scratch;
  write_inputs(scratch / "in", 6);
  write_text(scratch / "in/0.png", "\x89PNG");
  ASSERT_EQ(run_batch_command(scratch / "in", scratch / "heard").status, 1);
  // The second leaves a pipe that has no reader from the start.
  for (const std::string streams : {"exec <&- >&- 2>&-", "exec 2> >(true); wait $!"}) {
    fs::remove_all(scratch / "unheard");
    const Ending ending =
        Process({"bash", "-c", streams + "; exec \"$@\"", "bash", fourcorner_path(), "batch",
                 scratch / "in", "-o", scratch / "unheard", "--backend", "cpu"})
            .wait();
    EXPECT_EQ(ending.status, 1) << streams;
    EXPECT_TRUE(read_tree(scratch / "unheard") == read_tree(scratch / "heard")) << streams;
  }
}

TEST(Durability, ResumeNeverReplacesARecording) {
  const ScratchFolder scratch;
  write_text(scratch / "out/config.yaml", "");
  write_text(scratch / "out/filtered/camera93.mp4", "the only copy");
  write_text(scratch / "out/manifest.jsonl",
             R"({"input":"camera:93","status":"failed","outputs":["filtered/camera93.mp4"],)"
             R"("name":"camera93","version":1})"
             "\n");
  EXPECT_THAT(run_batch_command("camera:93", scratch / "out", {"--resume"}).err,
              HasSubstr("0 failed, 0 skipped, 1 done before"));
  EXPECT_EQ(read_text(scratch / "out/filtered/camera93.mp4"), "the only copy");
}

TEST(Durability, AWriteThatRunsOutOfRoomLeavesNothingThatLooksComplete) {
  const ScratchFolder scratch;
  write_image(scratch / "in/a.png", noise({400, 400}));
  write_image(scratch / "in/b.tif", noise({400, 400}));
  write_image(scratch / "in/small.png", scene({30, 30}));
  // A limit on file size fails a write just as a full disk does, and needs no privileges.
  const Ending ending = Process({"prlimit", "--fsize=20000", fourcorner_path(), "batch",
                                 scratch / "in", "demo", "--max-frames", "9", "-o", scratch / "out",
                                 "--backend", "cpu", "--set", "output.save=filtered"})
                            .wait();
  EXPECT_EQ(ending.status, 1);
  for (const char* name : {"a.png", "b.tif", "demo.mp4"})
    EXPECT_THAT(ending.err, HasSubstr("cannot write " + scratch / "out/filtered/" + name));
  EXPECT_THAT(read_tree(scratch / "out/filtered"), testing::ElementsAre(testing::Key("small.png")));
}

TEST(Durability, AReadOnlyFolderIsNamed) {
  const ScratchFolder scratch;
  fs::create_directory(scratch / "out");
  fs::permissions(scratch / "out", fs::perms::owner_read | fs::perms::owner_exec);
  std::vector<std::string> command{fourcorner_path(), "batch",     "demo", "-o",
                                   scratch / "out",   "--backend", "cpu"};
  if (geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override"});
  const Ending ending = Process(command).wait();
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr(scratch / "out/manifest.jsonl: Permission denied"));
  EXPECT_TRUE(fs::is_empty(scratch / "out"));
}

}  // namespace
}  // namespace fourcorner::test
