#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "fourcorner/error.hpp"

namespace fourcorner::io {

/// Turns damage to a video into an error or, with `keeps`, into a warning that says where it is.
class DamageLog {
 public:
  explicit DamageLog(bool keeps) : keeps_(keeps) {}

  /// Sets the place in the video that later reports name.
  void reach(std::int64_t frames, double seconds) {
    frames_ = frames;
    seconds_ = seconds;
  }

  void report(const std::string& cause) {
    if (!keeps_) {
      throw InputError(fmt::format("the video is damaged or cut short after {} frames: {}; {}",
                                   frames_, cause, advice));
    }
    // One flaw shows in several ways, and in the next few frames.
    const bool is_new = places_ == 0 || frames_ > last_frames_ + 3;
    last_frames_ = frames_;
    if (!is_new) return;
    if (++places_ > max_listed) return;
    listed_.push_back({codes::damaged,
                       fmt::format("the video is damaged or cut short near frame {} ({:.2f} s): {}",
                                   frames_, seconds_, cause)});
  }

  std::vector<Diagnostic> warnings() const {
    std::vector<Diagnostic> all = listed_;
    if (places_ > max_listed) {
      all.push_back(
          {codes::damaged,
           fmt::format("the video is damaged in {} places, of which the last is near frame {}",
                       places_, last_frames_)});
    }
    return all;
  }

  static constexpr const char* advice =
      "the setting `damaged: keep` takes every frame that decodes";

 private:
  static constexpr int max_listed = 10;

  bool keeps_;
  std::int64_t frames_ = 0;
  double seconds_ = 0;
  std::int64_t last_frames_ = 0;
  std::int64_t places_ = 0;
  std::vector<Diagnostic> listed_;
};

}  // namespace fourcorner::io
