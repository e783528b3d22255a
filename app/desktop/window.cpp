#include "desktop/window.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <xcb/xcb.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <opencv2/highgui.hpp>
#include <regex>
#include <sstream>
#include <utility>

#include "common/program.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::app::viewer {
namespace {

constexpr const char* name = "fourcorner";
constexpr std::string_view no_display =
    "there is no display for a window; use `fourcorner batch` instead";

/// Highgui cannot tell how large the screen is.
std::optional<cv::Size> x11_screen_size() {
  const std::unique_ptr<xcb_connection_t, decltype(&xcb_disconnect)> display(
      xcb_connect(nullptr, nullptr), xcb_disconnect);
  if (xcb_connection_has_error(display.get()) != 0) return std::nullopt;
  const xcb_screen_t* screen = xcb_setup_roots_iterator(xcb_get_setup(display.get())).data;
  return cv::Size(screen->width_in_pixels, screen->height_in_pixels);
}

/// Leaves room for the title bar and a panel. A very wide screen is probably several monitors.
cv::Rect first_place() {
  const std::optional<cv::Size> screen = x11_screen_size();
  if (!screen && std::getenv("WAYLAND_DISPLAY") == nullptr) throw Error(std::string(no_display));
  if (!screen) return {40, 30, 1200, 660};
  const int height = std::min(screen->height - std::max(screen->height / 10, 90), 1260);
  const int width = std::min(screen->width * 15 / 16, height * 19 / 10);
  return {std::min((screen->width - width) / 2, width / 8), (screen->height - height) / 3, width,
          height};
}

/// Qt prints a page and aborts if it cannot start. While this lives, that becomes our own message.
class ToolkitGuard {
 public:
  ToolkitGuard() : previous_(std::signal(SIGABRT, give_up)) {
    real_errors = dup(STDERR_FILENO);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  ~ToolkitGuard() {
    std::signal(SIGABRT, previous_);
    dup2(real_errors, STDERR_FILENO);
    close(real_errors);
  }
  ToolkitGuard(const ToolkitGuard&) = delete;
  ToolkitGuard& operator=(const ToolkitGuard&) = delete;

 private:
  static void give_up(int /*signal*/) {
    for (const std::string_view part : {std::string_view("error: "), no_display, {"\n"}}) {
      if (write(real_errors, part.data(), part.size()) < 0) break;
    }
    _exit(static_cast<int>(Exit::failed));
  }

  static inline int real_errors = -1;
  void (*previous_)(int);
};

/// After a wheel event's callback, Qt's highgui zooms the whole window, toolbar and all. Its one
/// way out is that it never ends below a scale of 1. So this sets a far smaller scale just before,
/// through the file in which it saves a window's parameters.
void forestall_toolkit_zoom() {
  const char* const config = std::getenv("XDG_CONFIG_HOME");
  const char* const home = std::getenv("HOME");
  if (config == nullptr && home == nullptr) return;
  namespace fs = std::filesystem;
  try {
    const fs::path folder = config != nullptr ? fs::path(config) : fs::path(home) / ".config";
    const fs::path program = fs::read_symlink("/proc/self/exe").filename();
    cv::saveWindowParameters(name);
    // With Qt 6, highgui does not know the program's name.
    for (const fs::path& path :
         {folder / "OpenCV2" / (program.string() + ".conf"), folder / "OpenCV2.conf"}) {
      std::ostringstream saved;
      if (!(saved << std::ifstream(path).rdbuf())) continue;
      static const std::regex scale(R"((matrix_view\.m(11|22))=.*)");
      std::ofstream(path) << std::regex_replace(saved.str(), scale, "$1=0.125");
    }
    cv::loadWindowParameters(name);
  } catch (const std::exception&) {
    // The other toolkits have neither the zoom nor the parameters.
    return;
  }
}

std::optional<Mouse::Kind> kind_of(int event, int flags) {
  switch (event) {
    case cv::EVENT_MOUSEMOVE: return Mouse::Kind::move;
    case cv::EVENT_LBUTTONDOWN:
    case cv::EVENT_LBUTTONDBLCLK: return Mouse::Kind::press;
    case cv::EVENT_LBUTTONUP: return Mouse::Kind::release;
    case cv::EVENT_RBUTTONDOWN:
    case cv::EVENT_RBUTTONDBLCLK: return Mouse::Kind::right_click;
    case cv::EVENT_MOUSEWHEEL:
      return cv::getMouseWheelDelta(flags) > 0 ? Mouse::Kind::wheel_up : Mouse::Kind::wheel_down;
    default: return std::nullopt;
  }
}

}  // namespace

Window::Window(const std::string& title) {
  const cv::Rect place = first_place();
  first_size_ = place.size();
  try {
    const ToolkitGuard guard;
    cv::namedWindow(name, cv::WINDOW_NORMAL | cv::WINDOW_FREERATIO | cv::WINDOW_GUI_NORMAL);
  } catch (const cv::Exception&) {
    throw Error(std::string(no_display));
  }
  cv::setWindowTitle(name, title);
  cv::resizeWindow(name, first_size_);
  cv::moveWindow(name, place.x, place.y);
  cv::setMouseCallback(name, on_mouse, this);
}

Window::~Window() { cv::destroyAllWindows(); }

void Window::on_mouse(int event, int x, int y, int flags, void* window) {
  Window& self = *static_cast<Window*>(window);
  const std::optional<Mouse::Kind> kind = kind_of(event, flags);
  const bool is_wheel = event == cv::EVENT_MOUSEWHEEL || event == cv::EVENT_MOUSEHWHEEL;
  if (!is_wheel) self.pointer_ = {x, y};
  if (kind) self.clicks_.push_back({*kind, self.pointer_});
  if (is_wheel) forestall_toolkit_zoom();
}

bool Window::dispatch(Controls& controls) {
  const int key = cv::waitKeyEx(1);
  const std::vector<Mouse> clicks = std::exchange(clicks_, {});
  for (const Mouse& click : clicks) controls.on_mouse(click);
  // GTK puts the state of Shift and Num Lock in the upper half.
  if (key > 0) controls.on_key(key & 0xffff);
  return key > 0 || !clicks.empty();
}

bool Window::is_open() const {
  try {
    return !has_shown_ || cv::getWindowProperty(name, cv::WND_PROP_VISIBLE) != 0;
  } catch (const cv::Exception&) {
    // Later versions of highgui shut down with their last window.
    return false;
  }
}

cv::Size Window::size() const {
  const cv::Size size = has_shown_ ? cv::getWindowImageRect(name).size() : first_size_;
  return size.empty() ? first_size_ : size;
}

void Window::show(const cv::Mat& picture) {
  cv::imshow(name, picture);
  has_shown_ = true;
}

}  // namespace fourcorner::app::viewer
