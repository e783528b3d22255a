#include <opencv2/highgui.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "drawing.hpp"
#include "fourcorner/pipeline.hpp"
#include "interrupt.hpp"

namespace fourcorner::app {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Window {
 public:
  explicit Window(std::string title) : title_(std::move(title)) {}
  ~Window() { cv::destroyAllWindows(); }

  void show(const cv::Mat& picture) {
    if (!std::exchange(opened_, true)) {
      cv::namedWindow(title_, cv::WINDOW_NORMAL | cv::WINDOW_KEEPRATIO | cv::WINDOW_GUI_NORMAL);
      const double scale = std::min(1280.0 / picture.cols, 720.0 / picture.rows);
      cv::resizeWindow(title_, cvCeil(picture.cols * scale), cvCeil(picture.rows * scale));
    }
    cv::imshow(title_, picture);
  }

  /// Handles the window's events. False once the user has asked to quit.
  bool stays_open() const {
    if (!opened_) return true;
    constexpr int escape = 27;
    const int key = cv::waitKey(2);
    return key != 'q' && key != escape && cv::getWindowProperty(title_, cv::WND_PROP_VISIBLE) != 0;
  }

 private:
  std::string title_;
  bool opened_ = false;
};

}  // namespace

Exit run_view(const std::string& input, const Options& options) {
  std::unique_ptr<Source> source = open_source(input);
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
    throw Error("there is no display for a window; use `fourcorner batch` instead");
  }
  const SourceInfo info = source->info();
  Options shown = options;
  shown.output.save = {Product::overlay};
  Processor processor(shown);
  explain_backend(processor);
  Pipeline pipeline(std::move(processor), std::move(source));

  Window window("fourcorner: " + input);
  const std::chrono::duration<double> period(
      info.live ? 0 : 1 / (info.frame_rate > 0 ? info.frame_rate : 5));
  Clock::time_point due = Clock::now();
  while (!interrupted() && window.stays_open()) {
    if (Clock::now() < due || !pipeline.ready(10ms)) continue;
    due = std::max(due + std::chrono::duration_cast<Clock::duration>(period), Clock::now());
    if (const auto result = pipeline.next()) window.show(draw_overlay(*result));
  }
  return interrupted() ? Exit::interrupted : Exit::done;
}

}  // namespace fourcorner::app
