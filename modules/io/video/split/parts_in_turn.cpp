// One of a GPU's video engines is slower than the work on its frames. Where those are needed in
// order, further engines decode the parts that come next.

#include <atomic>
#include <climits>
#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "core/messages.hpp"
#include "io/video/read/sources.hpp"

namespace fourcorner::io {
namespace {

/// A part's frames wait until its turn comes, so it is as short as pays for finding its start.
constexpr std::int64_t short_part_frames = 48;
constexpr std::size_t waiting_bytes_a_decoder = std::size_t{128} << 20;
/// Each takes a tenth of a second to start, and this many outrun any work on the frames.
constexpr int most_lanes = 7;
constexpr std::int64_t frames_worth_a_lane = 240;

std::size_t bytes_of(const Frame& frame) {
  return std::size_t{1} * frame.size().area() * CV_ELEM_SIZE(frame.type());
}

class PartsInTurn final : public Source {
 public:
  PartsInTurn(std::filesystem::path path, Decoding decoding, std::unique_ptr<VideoParts> parts)
      : path_(std::move(path)), decoding_(std::move(decoding)), parts_(std::move(parts)) {}
  ~PartsInTurn() override { PartsInTurn::cancel(); }

  SourceInfo info() const override { return parts_->info(); }
  std::vector<Diagnostic> diagnostics() const override {
    return whole_ ? whole_->diagnostics() : warnings_.list();
  }

  void cancel() override {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = has_given_up_ = true;
    has_frame_.notify_all();
    has_room_.notify_all();
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (!whole_) {
      if (lanes_.empty()) start_lanes(allocator);
      if (const std::optional<bool> has_frame = take(frame)) return *has_frame;
      go_on_in_one_piece();
    }
    while (!is_cancelled_ && whole_->read(frame, allocator)) {
      if (frame.index >= next_index_) return true;
    }
    return false;
  }

 private:
  struct Waiting {
    std::deque<Frame> frames;
    std::vector<Diagnostic> warnings;
    bool has_ended = false;
    bool has_failed = false;
  };

  void start_lanes(ImageAllocator& allocator) {
    const auto count = static_cast<int>(std::clamp<std::int64_t>(
        info().frame_count / frames_worth_a_lane, 2, std::min(decoding_.decoders, most_lanes)));
    while (std::ssize(lanes_) < count) {
      lanes_.emplace_back([this, count, &allocator] {
        while (const std::optional<int> part = claim()) decode(*part, count, allocator);
      });
    }
  }

  std::optional<int> claim() {
    const std::lock_guard lock(mutex_);
    if (has_given_up_ || next_part_ == parts_->count()) return std::nullopt;
    return next_part_++;
  }

  void decode(int part, int lanes, ImageAllocator& allocator) noexcept {
    std::vector<Diagnostic> warnings;
    bool has_failed = false;
    try {
      const std::unique_ptr<Source> source = parts_->open(part, lanes, 0);
      if (++opened_ == parts_->count()) parts_->close();
      for (Frame frame; source->read(frame, allocator) && put(part, std::exchange(frame, {}));) {
      }
      warnings = source->diagnostics();
    } catch (...) {
      has_failed = true;
    }
    const std::lock_guard lock(mutex_);
    Waiting& own = waiting_[part];
    own.warnings = std::move(warnings);
    own.has_ended = true;
    own.has_failed = has_failed;
    has_frame_.notify_all();
  }

  /// The part whose turn it is never waits for the others' room. Returns false to end the reading.
  bool put(int part, Frame frame) {
    std::unique_lock lock(mutex_);
    std::deque<Frame>& frames = waiting_[part].frames;
    has_room_.wait(lock, [&] {
      return has_given_up_ || (part == turn_ && frames.size() < 2) ||
             waiting_bytes_ < decoding_.decoders * waiting_bytes_a_decoder;
    });
    waiting_bytes_ += bytes_of(frame);
    frames.push_back(std::move(frame));
    if (part == turn_) has_frame_.notify_all();
    return !has_given_up_;
  }

  /// Returns nothing if a part has failed.
  std::optional<bool> take(Frame& frame) {
    std::unique_lock lock(mutex_);
    while (turn_ < parts_->count()) {
      Waiting& own = waiting_[turn_];
      has_frame_.wait(lock, [&] { return is_cancelled_ || !own.frames.empty() || own.has_ended; });
      if (is_cancelled_) break;
      has_room_.notify_all();
      if (own.frames.empty()) {
        if (own.has_failed) return std::nullopt;
        warnings_.add_all(own.warnings);
        waiting_.erase(turn_++);
        continue;
      }
      frame = std::move(own.frames.front());
      own.frames.pop_front();
      waiting_bytes_ -= bytes_of(frame);
      // A part starts with the last frame of the one before.
      if (frame.index < next_index_) continue;
      next_index_ = frame.index + 1;
      return true;
    }
    return false;
  }

  /// That either works, or gives the true error.
  void go_on_in_one_piece() {
    {
      const std::lock_guard lock(mutex_);
      has_given_up_ = true;
      has_room_.notify_all();
    }
    lanes_.clear();
    waiting_.clear();
    parts_->close();
    decoding_.decoders = 1;
    whole_ = open_video(path_, decoding_);
  }

  std::filesystem::path path_;
  Decoding decoding_;
  std::unique_ptr<VideoParts> parts_;
  std::unique_ptr<Source> whole_;
  Warnings warnings_;
  std::int64_t next_index_ = 0;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<int> opened_ = 0;

  std::mutex mutex_;  ///< It guards the members below, but for the lanes.
  std::condition_variable has_frame_;
  std::condition_variable has_room_;
  std::map<int, Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  int next_part_ = 0;
  int turn_ = 0;
  bool has_given_up_ = false;
  std::vector<std::jthread> lanes_;
};

}  // namespace

std::unique_ptr<Source> read_parts_in_turn(const std::filesystem::path& path,
                                           const Decoding& decoding) {
  try {
    std::unique_ptr<VideoParts> parts = split_every(short_part_frames, INT_MAX, path, decoding);
    if (!parts || parts->info().frame_count < 2 * frames_worth_a_lane) return nullptr;
    return std::make_unique<PartsInTurn>(path, decoding, std::move(parts));
  } catch (const InputError&) {
    // Reading it in one piece will say what is wrong.
    return nullptr;
  }
}

}  // namespace fourcorner::io
