#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <span>
#include <stop_token>

#include "io/video/read/pipe.hpp"

namespace fourcorner::io::ffmpeg {

/// An open video file, pipe or URL, and its packets. It gives up on a server that stays silent.
class Demuxer {
 public:
  /// Opens a file as a file, even if its name looks like a URL or a pattern. Throws InputError.
  explicit Demuxer(const std::string& input, std::stop_token stop = {});
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  AVFormatContext* get() const { return context_.get(); }
  AVFormatContext* operator->() const { return get(); }
  std::span<AVStream*> streams() const { return {context_->streams, context_->nb_streams}; }
  /// Returns the video stream that is processed. Throws InputError if there is none.
  AVStream& video() const;
  bool is_format(std::string_view name) const { return context_->iformat->name == name; }
  bool is_url() const { return is_url_; }
  bool is_pipe() const { return pipe_.has_value(); }
  /// Only a file can be read again, or out of order.
  bool is_file() const { return !is_url_ && !pipe_; }
  /// Returns whether the input is a URL without a known end.
  bool is_live() const;

  /// Lets FFmpeg skip the packets of all other streams.
  void keep_only(int index) {
    for (AVStream* stream : streams()) {
      if (stream->index != index) stream->discard = AVDISCARD_ALL;
    }
  }

  /// Works like `av_read_frame`, but never takes a failure to read for the end.
  int read(AVPacket& packet);
  /// Says why the input ended too early, or returns "". Call it after the last packet.
  std::string shortfall(bool has_restarted);
  /// Ends the wait for a server. Any thread may call it.
  void cancel() { cancelled_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  void open_file();
  void open_url();
  void open_pipe();
  int open(const std::string& url, const AVInputFormat* format, Dictionary& options);
  bool has_unread_end(std::int64_t file_bytes) const;
  std::string head_from_server();
  static int must_give_up(void* self);

  std::string input_;
  bool is_url_;
  std::stop_token stop_;
  std::atomic<bool> cancelled_ = false;
  Clock::time_point deadline_{};
  std::int64_t bytes_at_start_ = 0;
  std::int64_t reached_us_ = 0;
  std::int64_t key_frames_ = 0;
  std::int64_t last_at_ = 0;
  std::int64_t last_bytes_ = 0;
  std::optional<Pipe> pipe_;
  std::unique_ptr<AVFormatContext, FreeByAddress<avformat_close_input>> context_;
};

}  // namespace fourcorner::io::ffmpeg
