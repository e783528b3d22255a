// The shared library inside a program that has its own use for FFTW, FFmpeg and the process.

#include <fftw3.h>
#include <gmock/gmock.h>

#include <unistd.h>

#include <csignal>
#include <future>
#include <iostream>
#include <opencv2/core.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "fourcorner/fourcorner.hpp"
#include "support/files.hpp"
#include "support/stream_server.hpp"

#ifdef FOURCORNER_HAS_FFMPEG
extern "C" {
#include <libavutil/log.h>
}
#endif

namespace fourcorner::test {
namespace {

/// Plans on one thread, with no lock: all that FFTW asks of a program that believes it is alone.
void use_fftw_until(const std::stop_token& stop, std::promise<void>& is_planning) {
  for (int round = 0; !stop.stop_requested() || round < 3; ++round) {
    fftwf_init_threads();
    fftwf_plan_with_nthreads(3);
    const int length = 360 + round;
    cv::Mat2f data(length, length);
    auto* const values = reinterpret_cast<fftwf_complex*>(data.data);
    fftwf_set_timelimit(0.05);
    if (round == 0) is_planning.set_value();
    fftwf_plan plan = fftwf_plan_dft_2d(length, length, values, values, FFTW_FORWARD, FFTW_PATIENT);
    EXPECT_EQ(fftwf_planner_nthreads(), 3);
    data = cv::Vec2f(1, 0);
    fftwf_execute(plan);
    EXPECT_NEAR(data(0, 0)[0], length * length, 1);
    fftwf_destroy_plan(plan);
    fftwf_cleanup_threads();
  }
}

TEST(Host, MayPlanWithFftwsThreadsAndCleanThemUpMeanwhile) {
  std::promise<void> is_planning;
  const std::jthread host(use_fftw_until, std::ref(is_planning));
  is_planning.get_future().wait();
  Processor processor({.backend = BackendChoice::cpu, .filters = {Lowpass{}}});
  for (int side = 200; side < 400; side += 3) {
    const cv::Mat1b flat(side, side + 1, 100);
    EXPECT_EQ(cv::norm(processor.process(flat).filtered, flat, cv::NORM_INF), 0);
    cv::Mat ones = cv::Mat2f(side, side, cv::Vec2f(1, 0));
    FftPlan({.shape = {side, side}, .backend = BackendChoice::cpu}).execute_in_place(ones);
    EXPECT_NEAR(ones.at<cv::Vec2f>(0, 0)[0], side * side, 1);
  }
}

TEST(Host, FindsNoneOfOurPlansInItsWisdom) {
  const auto wisdom = [] {
    const std::unique_ptr<char, decltype(&std::free)> text(fftwf_export_wisdom_to_string(),
                                                           std::free);
    return std::string(text.get());
  };
  const std::string before = wisdom();
  Processor({.backend = BackendChoice::cpu, .filters = {Lowpass{}}}).process(cv::Mat1b(77, 91, 1));
  EXPECT_EQ(wisdom(), before);
}

#ifdef FOURCORNER_HAS_FFMPEG
auto process_wide_state() {
  std::vector<std::string> environment;
  for (char** each = environ; *each != nullptr; ++each) environment.emplace_back(*each);
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return std::tuple(environment, handlers, av_log_get_level(), cv::getNumThreads(),
                    cv::theRNG().state, cv::utils::logging::getLogLevel(), std::cerr.rdbuf(),
                    fs::current_path());
}

TEST(Host, KeepsItsProcessWideStateAndHearsNothing) {
  const ScratchFolder scratch;
  const StreamServer server;
  const Options options = load_options(
      "slam", {"backend=cpu", "decoder=gpu", "filters=blur", "output.save=[filtered, matches]"});
  const auto before = process_wide_state();
  testing::internal::CaptureStderr();
  const BatchSummary made = run_batch(
      {.inputs = {"demo", server.url()}, .folder = scratch / "a", .max_frames = 3}, options);
  const BatchSummary read = run_batch({{scratch / "a/filtered/demo.mp4"}, scratch / "b"}, options);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(made.progress.done + read.progress.done, 3);
  EXPECT_EQ(process_wide_state(), before);
}
#endif

}  // namespace
}  // namespace fourcorner::test
