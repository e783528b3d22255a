#include "io/live_capture.hpp"

#include <condition_variable>
#include <optional>

#include "io/video/same_size.hpp"

namespace fourcorner::io {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

class LiveCapture final : public Source {
 public:
  LiveCapture(std::string input, Decoding decoding, std::stop_source stop,
              std::unique_ptr<Source> source, double opening_seconds)
      : input_(std::move(input)),
        decoding_(std::move(decoding)),
        stop_(std::move(stop)),
        source_(std::move(source)),
        info_(source_->info()),
        waited_seconds_(opening_seconds) {}

  SourceInfo info() const override { return info_; }
  void cancel() override { stop_.request_stop(); }

  std::vector<Diagnostic> diagnostics() const override {
    Warnings all = warnings_;
    if (source_) all.add_all(source_->diagnostics());
    if (outages_ > 0) {
      all.add(codes::outage,
              fmt::format("the source was lost {}, for {:.1f} s in all; first after {:.1f} s",
                          outages_ == 1 ? "once" : fmt::format("{} times", outages_), lost_seconds_,
                          first_outage_));
    }
    return all.list();
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    // Only a reader that keeps us waiting is behind. Frames that come in bursts are not late.
    if (const double kept = seconds_since(handed_over_); next_index_ > 0 && kept > 0.001) {
      // The source's own silence, as before a playlist's next segment, is no backlog either.
      backlog_ += kept + std::min(seconds_since(asked_) - kept, 1 / info_.frame_rate);
    }
    asked_ = Clock::now();
    bool starts_sequence = false;
    do {
      const double before = time_;
      if (!read_any(frame, allocator)) return false;
      starts_sequence = starts_sequence || frame.starts_sequence;
      // A camera's times are the clock's, which would never show a backlog.
      backlog_ = std::max(backlog_ - (is_camera_ ? 1 / info_.frame_rate : time_ - before), 0.0);
    } while (backlog_ > max_backlog_seconds);
    frame.starts_sequence = starts_sequence;
    if (size_.empty()) size_ = frame.size();
    scale_to_first(frame, size_, allocator, warnings_);
    handed_over_ = Clock::now();
    return true;
  }

 private:
  static constexpr double max_backlog_seconds = 0.5;

  bool read_any(Frame& frame, ImageAllocator& allocator) {
    std::optional<Clock::time_point> lost;
    std::string first_cause;
    for (;;) {
      try {
        const Clock::time_point start = Clock::now();
        if (!source_) source_ = open_source(input_, decoding_, ErrorText::cause);
        if (!source_->read(frame, allocator) || (lost && is_replay(frame))) return false;
        waited_seconds_ += seconds_since(start);
        break;
      } catch (const InputError& error) {
        if (next_index_ == 0 || decoding_.options.reconnect == 0) throw;
        if (source_) warnings_.add_all(source_->diagnostics());
        source_.reset();
        if (!lost) std::tie(lost, first_cause) = std::pair(Clock::now(), error.what());
        if (seconds_since(*lost) > decoding_.options.reconnect || !pause()) {
          throw InputError(fmt::format("{}, and did not come back within {} s", first_cause,
                                       decoding_.options.reconnect));
        }
      }
    }
    if (lost) bridge_outage(frame);
    if (next_index_ == 0) first_image_ = frame.image.clone();
    arrived_ = Clock::now();
    frame.index = next_index_++;
    time_ = frame.time += offset_;
    return true;
  }

  /// A file whose server states no length looks live. But it comes too fast, and then again.
  bool is_replay(const Frame& frame) const {
    return outages_ == 0 && waited_seconds_ < time_ / 2 && frame.size() == first_image_.size() &&
           frame.type() == first_image_.type() &&
           cv::norm(frame.image, first_image_, cv::NORM_INF) == 0;
  }

  /// The new connection counts its time from 0.
  void bridge_outage(Frame& first) {
    const double gap = seconds_since(arrived_);
    if (outages_++ == 0) first_outage_ = time_;
    lost_seconds_ += gap;
    offset_ = time_ + gap - first.time;
    first.starts_sequence = true;
    asked_ = Clock::now();
  }

  /// Waits before the next try to connect. Returns false if it was cancelled.
  bool pause() {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop_.get_token(), 500ms, [] { return false; });
    return !stop_.stop_requested();
  }

  std::string input_;
  Decoding decoding_;
  std::stop_source stop_;
  std::unique_ptr<Source> source_;
  SourceInfo info_;
  double waited_seconds_;
  cv::Mat first_image_;
  bool is_camera_ = kind_of(input_) == InputKind::camera;
  cv::Size size_;
  Warnings warnings_;
  std::int64_t next_index_ = 0;
  double time_ = 0;
  double offset_ = 0;

  Clock::time_point asked_;
  Clock::time_point arrived_;
  Clock::time_point handed_over_;
  double backlog_ = 0;

  int outages_ = 0;
  double first_outage_ = 0;
  double lost_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_live_capture(const std::string& input, Decoding decoding) {
  const Clock::time_point start = Clock::now();
  std::stop_source stop;
  const std::stop_callback while_opening(std::exchange(decoding.stop, stop.get_token()),
                                         [stop]() mutable { stop.request_stop(); });
  std::unique_ptr<Source> source = open_source(input, decoding, ErrorText::cause);
  if (!source->info().live) return source;
  return std::make_unique<LiveCapture>(input, std::move(decoding), stop, std::move(source),
                                       seconds_since(start));
}

}  // namespace fourcorner::io
