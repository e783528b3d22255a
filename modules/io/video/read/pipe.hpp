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

  struct Free {
    void operator()(AVIOContext* bytes) const {
      av_free(bytes->buffer);
      avio_context_free(&bytes);
    }
  };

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
  std::unique_ptr<AVIOContext, Free> bytes_{
      allocated(avio_alloc_context(static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes))),
                                   buffer_bytes, 0, this, read_some, nullptr, nullptr))};
};

}  // namespace fourcorner::io::ffmpeg
