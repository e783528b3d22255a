#pragma once

#include <future>

#include "desktop/new_file.hpp"
#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"
#include "pipeline/bounded_queue.hpp"

namespace fourcorner::app::viewer {

/// Writes the filtered frame, at its full depth, under a new name.
std::filesystem::path save_snapshot(const Result& result, const std::filesystem::path& folder);

/// Encodes filtered frames on a thread of its own, into a video with a new name.
class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, VideoFormat format, double frame_rate);
  ~Recorder();

  /// False if the video cannot take it, because the size has changed or writing has failed.
  bool add(const Result& result);
  /// The video's path, which is empty if there was no frame. Throws OutputError.
  std::filesystem::path finish();

 private:
  std::filesystem::path encode(bool lossless);

  NewFile file_;
  double frame_rate_;
  cv::Size size_;
  std::optional<double> last_source_time_;
  double time_ = 0;
  BoundedQueue<Frame> queue_{32};
  std::future<std::filesystem::path> path_;
};

}  // namespace fourcorner::app::viewer
