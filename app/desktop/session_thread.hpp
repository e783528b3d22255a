#pragma once

#include <QObject>
#include <condition_variable>
#include <future>

#include "desktop/scene.hpp"
#include "viewer/session.hpp"

namespace fourcorner::app::desktop {

/// Runs a Session on a thread of its own, so that the window waits neither for a file nor a filter.
/// Its signals come on the window's thread.
class SessionThread : public QObject {
  Q_OBJECT

 public:
  using Open = std::function<std::unique_ptr<viewer::Session>(const Options&)>;
  using Command = std::function<void(viewer::Session&)>;

  struct Update {
    viewer::Status status{};
    std::shared_ptr<const Scene> scene{};
    cv::Mat1f kernel_gain = cv::Mat1f(1, 1, 1.F);
    int commands_done = -1;
  };

  /// `open` runs on the thread, and gives a Session with the settings that it is given.
  SessionThread(Open open, Options options, bool detects);
  /// Waits for the filter that is running, unless the thread has `ended`.
  ~SessionThread() override;

  const Update& latest() const { return latest_; }
  /// Whether `latest` shows all that has been asked for.
  bool is_settled() const { return latest_.commands_done == posted_ && latest_.status.settled; }
  const Options& options() const { return options_; }

  void post(Command command);
  void set_options(const Options& options, bool detects);
  void toggle_recording();
  /// Ends the signals, and waits only until any recording is complete. Throws OutputError.
  void stop();
  const std::shared_future<void>& ended() const { return ended_; }

 Q_SIGNALS:
  void opened();
  /// The input is open, but with none of these settings' filters, since they name a bad file.
  void opened_without(const fourcorner::Options& options, const std::string& problem);
  void failed(const std::string& problem);
  void rejected(const fourcorner::Options& options, const std::string& problem);
  void updated();

 private:
  void request_end();
  void run(const Open& open, const Options& first);
  std::optional<std::vector<Command>> take_commands(bool may_sleep);
  void measure_kernels(const Options& options);
  void publish();
  void on_window_thread(std::function<void()> action);

  // Only the window's thread uses these.
  Options options_;
  bool detects_;
  Update latest_;
  int posted_ = 0;
  bool has_recorded_ = false;
  bool is_stopped_ = false;
  // Only the session's thread uses these.
  Update next_;
  std::vector<Filter> measured_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Command> commands_;
  std::optional<Update> undelivered_;
  bool must_end_ = false;
  std::atomic<int> last_options_ = 0;
  std::shared_future<void> ended_;
};

}  // namespace fourcorner::app::desktop
