#include "common/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <opencv2/core/utils/logger.hpp>
#include <thread>

#include "common/console.hpp"
#include "common/interrupt.hpp"
#include "for_app/inputs.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::app {
namespace {

/// They say again, at length, what our own messages say. Users can still ask for OpenCV's log.
void quieten_libraries() {
  io::silence_video_library();
  if (std::getenv("OPENCV_LOG_LEVEL") != nullptr) return;
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
}

/// OpenMP's idle threads spin, which takes a tenth of a two-core machine from decoding and drawing.
/// It is too late here to set OMP_WAIT_POLICY. But GCC's manual says under GOMP_SPINCOUNT that they
/// all but stop once there are more of them than cores, which one more that sleeps brings about.
void keep_openmp_from_spinning() {
#pragma omp parallel num_threads(2)
  std::this_thread::yield();
}

/// Otherwise a result would be opened under such a number, and messages be written into it.
/// Writing to them still fails, as it would have.
void fill_closed_standard_streams() {
  int opened = 0;
  do {
    opened = open("/dev/null", O_RDONLY);
  } while (opened >= 0 && opened <= STDERR_FILENO);
  if (opened >= 0) close(opened);
}

Exit run_reporting_errors(Exit (*run)(int, char**), int argc, char** argv) {
  try {
    fill_closed_standard_streams();
    keep_openmp_from_spinning();
    quieten_libraries();
    return run(argc, argv);
  } catch (const SettingsError&) {
    complain(in_flag_terms(diagnostic_of()));
    return Exit::usage;
  } catch (const UsageError&) {
    complain(in_flag_terms(diagnostic_of()));
    return Exit::usage;
  } catch (...) {
    complain(in_flag_terms(diagnostic_of()));
    return Exit::failed;
  }
}

}  // namespace

int run_program(Exit (*run)(int argc, char** argv), int argc, char** argv) {
  return static_cast<int>(run_reporting_errors(run, argc, argv));
}

bool succeeds(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (...) {
    complain(in_flag_terms(diagnostic_of()));
    return false;
  }
}

void exit_at_once(Exit exit) {
  std::quick_exit(static_cast<int>(interrupted() ? Exit::interrupted : exit));
}

}  // namespace fourcorner::app
