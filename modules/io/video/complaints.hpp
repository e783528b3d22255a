#pragma once

#include <string>

namespace fourcorner::io::ffmpeg {

/// FFmpeg's error codes say little, and its reasons go only to its log. While this lives, it
/// gathers those of its thread, provided that the program has called `take_over_log`.
class Complaints {
 public:
  Complaints();
  ~Complaints();
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// From now on, FFmpeg prints nothing in this process.
void take_over_log();

}  // namespace fourcorner::io::ffmpeg
