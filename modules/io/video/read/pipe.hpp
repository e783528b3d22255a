#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "core/messages.hpp"
#include "fourcorner/error.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io::ffmpeg {

/// A pipe holds 64 KB unless it is told otherwise, and its two ends then mostly wait for each
/// other.
inline void widen_pipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, 1 << 20); }

struct FreeBytes {
  void operator()(AVIOContext* bytes) const {
    av_free(bytes->buffer);
    avio_context_free(&bytes);
  }
};
using OwnBytes = std::unique_ptr<AVIOContext, FreeBytes>;

inline OwnBytes own_bytes(int buffer_bytes, int writes, void* self, auto read, auto write) {
  auto* const buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
  return OwnBytes(
      allocated(avio_alloc_context(buffer, buffer_bytes, writes, self, read, write, nullptr)));
}

/// Gathers what goes to `direct`, an unbuffered pipe. FFmpeg would call the system for every 32 KB.
inline OwnBytes in_large_writes(AVIOContext* direct) {
  return own_bytes(1 << 18, 1, direct, nullptr, [](void* self, auto* bytes, int count) {
    auto* const pipe = static_cast<AVIOContext*>(self);
    avio_write(pipe, bytes, count);
    return pipe->error < 0 ? pipe->error : count;
  });
}

/// The bytes of standard input or of a named pipe. FFmpeg's own reader could not be interrupted
/// while the writer is silent.
class Pipe {
 public:
  Pipe(const std::string& input, AVIOInterruptCB give_up)
      : give_up_(give_up),
        descriptor_(input == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(input.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_ < 0) throw InputError(system_error_text());
    widen_pipe(descriptor_);
  }
  ~Pipe() { close(descriptor_); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  AVIOContext* bytes() const { return bytes_.get(); }

 private:
  static constexpr int buffer_bytes = 1 << 15;

  static int read_some(void* self, std::uint8_t* buffer, int most) {
    const Pipe& pipe = *static_cast<Pipe*>(self);
    while (pipe.give_up_.callback(pipe.give_up_.opaque) == 0) {
      pollfd waiting{pipe.descriptor_, POLLIN, 0};
      if (poll(&waiting, 1, 50) <= 0) continue;
      const auto count = static_cast<int>(read(pipe.descriptor_, buffer, most));
      if (count >= 0) return count > 0 ? count : AVERROR_EOF;
      if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
    }
    return AVERROR_EXIT;
  }

  AVIOInterruptCB give_up_;
  int descriptor_;
  OwnBytes bytes_ = own_bytes(buffer_bytes, 0, this, read_some, nullptr);
};

}  // namespace fourcorner::io::ffmpeg
