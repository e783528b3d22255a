#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "viewer/play/preparer.hpp"

namespace fourcorner::app::viewer {

/// Decides which frame goes into the pipeline next, and when: play, pause, step and seek. The
/// capture thread reads from `tap`, and one other thread calls the rest.
class Player {
 public:
  /// What went into the pipeline under a frame's `index`.
  struct Ticket {
    std::int64_t number = 0;
    Place place{};
    bool is_repeat = false;
    double read_seconds = 0;
    bool has_stand_in = false;
    bool is_lead_in = false;  ///< It only prepares for the frame at `place`.
    Frame own{};  ///< It has the frame's own image and info, whatever went in its place.
  };

  /// For stacks and folders, which have no rate of their own.
  static constexpr double pages_a_second = 10;

  Player(const std::string& input, const Options& options);

  /// The source for a new pipeline. Any earlier one must be gone, and the player must outlive it.
  std::unique_ptr<Source> tap();

  /// Of the last frame that was read.
  Place place() const;
  void toggle();
  bool playing() const;
  /// Whether every frame that was asked for has been taken.
  bool is_settled() const;
  /// Pauses. From either end of a file, it goes on into the next.
  void step(int frames);
  /// By files in a folder, and otherwise by ten seconds or ten pages.
  void jump(int steps);
  /// 0 is the start of the input and 1 its end.
  void seek(double share);
  void seek(Position position);
  // These three send the last frame again, unless new ones are coming anyway.
  /// The pipeline's, which decide on the lead-in.
  void set_options(const Options& options);
  void set_stand_ins(std::shared_ptr<const StandIns> stand_ins);
  /// Without a path, frames are steadied as those of a live input are.
  void set_path(std::shared_ptr<const CameraPath> path);

  /// Each frame that leaves the pipeline makes room for another.
  Ticket take_ticket(std::int64_t number);
  /// For when the pipeline has failed on a frame. Pauses there.
  Ticket halt();
  /// Why a live source is being reconnected; otherwise "".
  std::string outage() const;

 private:
  class Tap;
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  enum class Fetched { nothing, same_frame, new_frame };

  bool next(Frame& frame, ImageAllocator& allocator);
  void prepare_next(Lock& lock, ImageAllocator& allocator);
  std::optional<Frame> read_lead_in(Lock& lock, Position position, ImageAllocator& allocator);
  Fetched fetch_live(Lock& lock, ImageAllocator& allocator);
  Fetched fetch_stored(Lock& lock, ImageAllocator& allocator);
  bool load(Lock& lock, Position position, ImageAllocator& allocator);
  bool advance(Lock& lock, ImageAllocator& allocator);
  void wait_until_due(Lock& lock, double previous_time);
  void go_to(Position position);
  Position heading() const { return wanted_.value_or(last_.place.position); }

  Playlist playlist_;  ///< The capture thread's own, but for its number of files.
  Frame frame_;        ///< The capture thread's own.
  Preparer preparer_;  ///< The capture thread's own.
  Clock::time_point due_{};
  const bool is_live_;
  const bool is_endless_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Ticket last_;
  Place shown_;
  bool is_ahead_ = false;  ///< `frame_` is not the one that `last_` says, and is read anew.
  std::deque<Ticket> under_way_;
  Preparation preparation_;      ///< Nothing is sent before it has options.
  std::deque<Position> unsent_;  ///< The lead-in, and last `frame_` itself.
  bool must_restart_ = false;
  std::optional<Position> wanted_;
  bool playing_;
  bool wants_repeat_ = false;
  bool cancelled_ = false;
  std::string outage_;
};

}  // namespace fourcorner::app::viewer
