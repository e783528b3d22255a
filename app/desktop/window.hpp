#pragma once

#include <string>
#include <vector>

#include "desktop/controls.hpp"

namespace fourcorner::app::viewer {

/// All that touches highgui. Use it from the main thread only.
class Window {
 public:
  /// Throws Error if there is no display.
  explicit Window(const std::string& title);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Passes the user's keys and clicks on. True if there were any.
  bool dispatch(Controls& controls);
  bool is_open() const;
  cv::Size size() const;
  void show(const cv::Mat& picture);

 private:
  static void on_mouse(int event, int x, int y, int flags, void* window);

  cv::Size first_size_;
  bool has_shown_ = false;
  std::vector<Mouse> clicks_;
  cv::Point pointer_;
};

}  // namespace fourcorner::app::viewer
