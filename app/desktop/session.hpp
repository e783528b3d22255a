#pragma once

#include "desktop/controls.hpp"
#include "desktop/player.hpp"
#include "desktop/recorder.hpp"
#include "desktop/settings_files.hpp"
#include "fourcorner/pipeline.hpp"

namespace fourcorner::app::viewer {

struct ViewRequest {
  std::string input;
  Options options{};
  std::string settings_file{};  ///< With `overrides`, where `options` came from.
  std::vector<std::string> overrides{};
  std::filesystem::path save_folder{};
};

/// The viewer without its window: it keeps the State in step with the pipeline and the files.
class Session final : private Commands {
 public:
  /// Throws if the input or the settings are of no use. Later errors show in the State.
  explicit Session(const ViewRequest& request);

  State& state() { return state_; }
  Controls& controls() { return controls_; }

  /// Applies what the user did, and waits up to `patience` for a frame. True if the State changed.
  bool update(std::chrono::milliseconds patience);
  /// Call it when the State has been drawn, with when that began.
  void on_drawn(Meter::Clock::time_point start);
  bool wants_to_quit() const { return wants_to_quit_; }
  /// Completes a recording. Throws OutputError.
  void stop_recording();

 private:
  void run(Action action, double amount) override;
  const Options& applied() const { return last_good_.options(); }
  void start_pipeline();
  void apply_settings();
  void reload_settings();
  bool take_result(std::chrono::milliseconds patience);
  void show(Result result);
  void toggle_recording();
  void record_frame();
  void follow_outage();
  void tell(const std::string& notice);
  /// Sets one of the problems, and says it on the console too if it is new.
  static void report(std::string& problem, const std::string& text);

  State state_;
  Controls controls_{state_, *this};
  Recipe last_good_;
  const Options initial_;
  std::filesystem::path save_folder_;
  SettingsFiles settings_files_;
  Player player_;
  std::unique_ptr<Pipeline> pipeline_;
  std::unique_ptr<Recorder> recorder_;
  bool wants_to_quit_ = false;

  Meter meter_;
  std::optional<FrameTimes> undrawn_;
  Statistics counted_;
  Meter::Clock::time_point next_chores_{};
  Meter::Clock::time_point notice_expiry_{};
  std::string timed_notice_;
  bool wants_snapshot_ = false;
  Meter::Clock::time_point next_poll_{};
  Meter::Clock::time_point settled_since_ = Meter::Clock::now();
  bool peaks_are_stale_ = false;
  std::string settings_problem_;
  std::string frame_problem_;
  std::string source_problem_;
};

}  // namespace fourcorner::app::viewer
