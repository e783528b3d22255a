#include "desktop/session.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/console.hpp"
#include "desktop/peaks.hpp"
#include "settings/schema.hpp"

namespace fourcorner::app::viewer {
namespace {

using namespace std::chrono_literals;
using Clock = Meter::Clock;

/// `output.save` stays the user's own, for `batch`. The window always needs these.
Options for_display(Options options) {
  options.output.save = {Product::filtered, Product::keypoints, Product::spectrum};
  return options;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

Session::Session(const ViewRequest& request)
    : state_{.recipe = Recipe(request.options)},
      last_good_(request.options),
      initial_(request.options),
      save_folder_(request.save_folder),
      settings_files_(request.settings_file, request.overrides, request.save_folder),
      player_(request.input, request.options) {
  start_pipeline();
}

void Session::start_pipeline() {
  pipeline_.reset();
  Processor processor({.backend = initial_.backend, .device = initial_.device});
  try {
    processor.set_options(for_display(applied()));
  } catch (const SettingsError& error) {
    // At the start that ends the command. Later, a file that the settings name has gone.
    if (state_.backend.empty()) throw;
    report(settings_problem_, error.what());
    processor.set_options(for_display({}));
    last_good_.replace({.backend = initial_.backend, .device = initial_.device});
    state_.recipe = last_good_;
  }
  state_.fallback_reason = processor.fallback_reason();
  state_.backend = fmt::format("{} ({})", backend_names().at(static_cast<int>(processor.backend())),
                               processor.device_name());
  counted_ = {};
  pipeline_ = std::make_unique<Pipeline>(std::move(processor), player_.tap());
}

bool Session::update(std::chrono::milliseconds patience) {
  apply_settings();
  bool changed = take_result(patience);
  if (Clock::now() >= next_poll_) {
    next_poll_ = Clock::now() + 200ms;
    reload_settings();
  }
  // A picture must show the settings that the toolbar shows.
  const bool is_settled = player_.is_settled() || player_.playing();
  if (is_settled) settled_since_ = Clock::now();
  if (is_settled && std::exchange(wants_snapshot_, false)) run(Action::snapshot, 0);
  const bool working = Clock::now() - settled_since_ > 300ms;
  changed |= std::exchange(state_.working, working) != working;
  // Things that are too slow to do for every frame, or too restless to read.
  if (const Clock::time_point now = Clock::now(); now >= next_chores_) {
    next_chores_ = now + 200ms;
    follow_outage();
    if (std::exchange(peaks_are_stale_, false) && state_.result) {
      state_.peaks = find_peaks(state_.result->spectrum);
      changed = true;
    }
    const Pace pace = meter_.pace(now);
    changed |= std::exchange(state_.pace, pace) != pace;
  }
  if (state_.notice != timed_notice_) {
    notice_expiry_ = Clock::now() + 4s;
  } else if (Clock::now() > notice_expiry_) {
    state_.notice.clear();
  }
  changed |= std::exchange(timed_notice_, state_.notice) != state_.notice;

  const std::string& problem = !source_problem_.empty()  ? source_problem_
                               : !frame_problem_.empty() ? frame_problem_
                                                         : settings_problem_;
  changed |= std::exchange(state_.problem, problem) != problem;
  const bool playing = player_.playing();
  return std::exchange(state_.playing, playing) != playing || changed;
}

void Session::on_drawn(Clock::time_point start) {
  if (!undrawn_ || !state_.result) return;
  undrawn_->draw = seconds_since(start);
  undrawn_->latency = seconds_since(state_.result->input.captured);
  meter_.add(*undrawn_, Clock::now());
  undrawn_.reset();
}

void Session::apply_settings() {
  const Options& wanted = state_.recipe.options();
  if (wanted == applied()) return;
  try {
    pipeline_->set_options(for_display(wanted));
    last_good_ = state_.recipe;
    settings_problem_.clear();
    player_.repeat();
  } catch (const SettingsError& error) {
    // A file that the settings name is missing or bad.
    report(settings_problem_, error.what());
    state_.recipe = last_good_;
  }
}

void Session::reload_settings() {
  try {
    const auto reload = settings_files_.poll();
    if (!reload) return;
    settings_problem_.clear();
    state_.recipe.replace(reload->options);
    apply_settings();
    if (!settings_problem_.empty()) return;
    const bool needs_restart = applied().backend != initial_.backend ||
                               applied().device != initial_.device ||
                               applied().camera != initial_.camera;
    tell("Reloaded " + reload->path.string() +
         (needs_restart ? "; backend, device and camera apply from the next start" : ""));
  } catch (const SettingsError& error) {
    report(settings_problem_, error.what());
  }
}

bool Session::take_result(std::chrono::milliseconds patience) {
  if (!pipeline_->ready(patience)) return false;
  std::optional<Result> result;
  try {
    result = pipeline_->next();
  } catch (...) {
    // An error ends a pipeline, but other settings or another frame may well work.
    state_.place = player_.halt();
    state_.result.reset();
    report(frame_problem_, state_.place.name + ": " + message_of(std::current_exception()));
    start_pipeline();
  }
  if (result) show(std::move(*result));
  ++state_.results;
  return true;
}

void Session::show(Result result) {
  const Player::Ticket ticket = player_.redeem(result.input.index);
  const Statistics before = std::exchange(counted_, pipeline_->statistics());
  state_.dropped += counted_.dropped - before.dropped;
  state_.place = ticket.place;
  if (!ticket.place.error.empty()) {
    state_.result.reset();
    return report(frame_problem_, ticket.place.name + ": " + ticket.place.error);
  }
  frame_problem_.clear();
  const std::int64_t processed = counted_.processed - before.processed;
  undrawn_ = {ticket.read_seconds, processed > 0
                                       ? (counted_.process_seconds - before.process_seconds) /
                                             static_cast<double>(processed)
                                       : state_.pace.median.process};
  if (!state_.result || !state_.playing) next_chores_ = {};
  state_.result = std::move(result);
  peaks_are_stale_ = true;
  if (!ticket.is_repeat) record_frame();
}

void Session::record_frame() {
  if (!recorder_ || !state_.result) return;
  if (recorder_->add(*state_.result)) return;
  run(Action::record, 0);
  if (state_.notice.starts_with("Saved")) state_.notice += ", since the frame size changed";
}

void Session::follow_outage() {
  const std::string outage = player_.outage();
  if (!outage.empty()) {
    report(source_problem_, fmt::format("{}: {}; reconnecting", state_.place.name, outage));
  } else if (!std::exchange(source_problem_, {}).empty()) {
    tell("Reconnected to " + state_.place.name);
  }
}

void Session::run(Action action, double amount) {
  try {
    switch (action) {
      case Action::play: return player_.toggle();
      case Action::step: return player_.step(static_cast<int>(amount));
      case Action::jump: return player_.jump(static_cast<int>(amount));
      case Action::seek: return player_.seek(amount);
      case Action::record: return toggle_recording();
      case Action::save:
        return tell("Saved " + settings_files_.save(state_.recipe.options()).string());
      case Action::snapshot:
        apply_settings();
        wants_snapshot_ = !player_.is_settled() && !player_.playing();
        if (state_.result && !wants_snapshot_)
          tell("Saved " + save_snapshot(*state_.result, save_folder_).string());
        return;
      default: wants_to_quit_ = true;
    }
  } catch (const OutputError& error) {
    complain(state_.notice = error.what());
  }
}

void Session::toggle_recording() {
  if (recorder_) return stop_recording();
  const double rate = state_.place.info.frame_rate;
  recorder_ = std::make_unique<Recorder>(save_folder_, applied().output.video,
                                         rate > 0 ? rate : Player::pages_a_second);
  state_.recording = true;
  state_.notice = "Recording; r stops";
  record_frame();
}

void Session::stop_recording() {
  state_.recording = false;
  const std::unique_ptr<Recorder> recorder = std::move(recorder_);
  if (!recorder) return;
  const std::filesystem::path path = recorder->finish();
  tell(path.empty() ? "No frame came while recording" : "Saved " + path.string());
}

void Session::tell(const std::string& notice) {
  say(state_.notice = notice);
  timed_notice_.clear();
}

void Session::report(std::string& problem, const std::string& text) {
  if (std::exchange(problem, text) != text) complain(text);
}

}  // namespace fourcorner::app::viewer
