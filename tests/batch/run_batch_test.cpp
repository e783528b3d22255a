#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "fourcorner/batch.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"
#include "support/stream_server.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

FOURCORNER_ON_BOTH_BACKENDS(BatchCall);

struct Witness final : BatchObserver {
  void on_start(const BatchDevice& /*device*/) override { note('s'); }
  void on_progress(const BatchProgress& now) override {
    note('p');
    progress.push_back(now);
    react(now);
  }
  void on_input(const std::string& input, const InputOutcome& outcome) override {
    note('i');
    outcomes[fs::path(input).filename()] = outcome;
  }
  void on_finish(const BatchSummary& /*summary*/) override { note('f'); }

  void note(char call) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    calls += call;
  }

  std::function<void(const BatchProgress&)> react = [](const BatchProgress& /*now*/) {};
  std::thread::id caller = std::this_thread::get_id();
  std::string calls;
  std::vector<BatchProgress> progress;
  std::map<std::string, InputOutcome> outcomes;
};

TEST_P(BatchCall, WritesWhatTheCommandWritesAndTellsOfEveryInput) {
  const ScratchFolder scratch;
  write_image(scratch / "in/a.png", scene({120, 90}));
  write_image(scratch / "in/b.jpg", scene({90, 120}));
  write_text(scratch / "in/broken.png", "\x89PNG");
  write_text(scratch / "in/notes.txt", "no image");
  Witness witness;
  testing::internal::CaptureStderr();
  const BatchSummary summary =
      run_batch({{scratch / "in"}, scratch / "call"}, options("filters: blur"), witness);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  run_fourcorner({"batch", scratch / "in", "-o", scratch / "command", "--backend", backend_name(),
                  "--set", "filters=blur"});
  EXPECT_TRUE(read_tree(scratch / "call") == read_tree(scratch / "command"));

  EXPECT_THAT(witness.calls, testing::MatchesRegex("s[ip]*pf"));
  const BatchProgress& total = summary.progress;
  EXPECT_EQ(std::tuple(total.inputs, total.done, total.failed, total.skipped, total.frames),
            std::tuple(3, 2, 1, 1, 2));
  EXPECT_FALSE(summary.stopped);
  EXPECT_EQ(summary.device.backend, GetParam());
  EXPECT_EQ(witness.progress.front().share, 0);
  EXPECT_EQ(witness.progress.back().share, 1);
  EXPECT_EQ(witness.outcomes.at("notes.txt").status, InputStatus::skipped);
  EXPECT_THAT(witness.outcomes.at("broken.png").error, HasSubstr("cut short"));
  const InputOutcome& first = witness.outcomes.at("a.png");
  EXPECT_EQ(first.keypoints, std::ssize(opencv_fast(read_image(scratch / "call/filtered/a.png"))));
  EXPECT_EQ(first.outputs.at(0).bytes, fs::file_size(scratch / "call/" + first.outputs[0].path));
}

TEST_P(BatchCall, StoppingKeepsWhatIsDoneAndResumingDoesTheRest) {
  const ScratchFolder scratch;
  write_image(scratch / "a.png", scene({120, 90}));
  BatchRequest request{
      .inputs = {scratch / "a.png", "demo"}, .folder = scratch / "out", .max_frames = 1 << 30};
  const Options settings = options("output: {save: keypoints}");
  std::stop_source stop;
  Witness witness;
  witness.react = [&](const BatchProgress& now) {
    if (now.done == 1 && now.frames > 2) std::jthread([&] { stop.request_stop(); });
  };
  EXPECT_TRUE(run_batch(request, settings, witness, stop.get_token()).stopped);
  EXPECT_THAT(read_tree(scratch / "out/keypoints"), testing::ElementsAre(testing::Key("a.csv")));
  EXPECT_TRUE(std::is_sorted(witness.progress.begin(), witness.progress.end(),
                             [](const auto& a, const auto& b) { return a.share < b.share; }));

  write_image(scratch / "b.png", scene({120, 90}));
  request.inputs.back() = scratch / "b.png";
  request.resume = true;
  const BatchProgress total = run_batch(request, settings).progress;
  EXPECT_EQ(std::pair(total.done_before, total.done),
            (std::pair<std::int64_t, std::int64_t>(1, 1)));
}

TEST_P(BatchCall, AnObserverThatThrowsEndsTheRunButCostsNoRecording) {
  const ScratchFolder scratch;
  const StreamServer server;
  Witness witness;
  witness.react = [](const BatchProgress& now) {
    if (now.frames >= 3) throw std::domain_error("enough");
  };
  EXPECT_THROW(run_batch({{server.url()}, scratch / "out"}, options(), witness), std::domain_error);
  EXPECT_GE(read_frames(scratch / "out/filtered/stream.mp4").size(), 3U);
  EXPECT_EQ(read_manifest(scratch / "out").at(0).at("status"), "ok");
}

TEST(BatchRequests, ThatCannotBeCarriedOutWriteNothing) {
  const ScratchFolder scratch;
  const fs::path out = scratch / "out";
  for (const BatchRequest& request : std::vector<BatchRequest>{
           {.folder = out},
           {.inputs = {"demo"}},
           {.inputs = {"demo"}, .folder = out, .resume = true, .overwrite = true},
           {.inputs = {"demo"}, .folder = out, .shard = {2, 2}},
           {.inputs = {"demo"}, .folder = out, .shard = {1, 0}},
           {.inputs = {"demo"}, .folder = out, .max_frames = -1}}) {
    EXPECT_THROW(run_batch(request, {}), UsageError);
  }
  EXPECT_THROW(run_batch({{"demo"}, out}, {.device = -1}), SettingsError);
  EXPECT_THROW(run_batch({{scratch / "absent.png"}, out}, {}), InputError);
  EXPECT_FALSE(fs::exists(out));
}

}  // namespace
}  // namespace fourcorner::test
