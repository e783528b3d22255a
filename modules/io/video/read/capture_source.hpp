#pragma once

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "fourcorner/error.hpp"
#include "fourcorner/source.hpp"

namespace fourcorner::io {

/// Reads a camera, a file or a stream through OpenCV's videoio.
class CaptureSource final : public Source {
 public:
  CaptureSource(bool live, const char* failure, const cv::VideoCapture& capture)
      : capture_(capture) {
    if (!capture_.isOpened()) throw InputError(failure);
    const double rate = capture_.get(cv::CAP_PROP_FPS);
    const double count = capture_.get(cv::CAP_PROP_FRAME_COUNT);
    info_ = {live, rate > 0 && rate <= 1000 ? rate : 30,
             count > 0 && count < 1e12 ? static_cast<std::int64_t>(count) : 0};
    // A URL that has a length is a file on a server, and must not lose frames.
    if (info_.frame_count > 0) info_.live = false;
  }

  SourceInfo info() const override { return info_; }
  std::vector<Diagnostic> diagnostics() const override { return warnings_; }
  void warn(const Diagnostic& warning) { warnings_.push_back(warning); }
  void swap_red_and_blue() { is_rgb_ = true; }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    // Retrieving fills an image of the right size in place.
    cv::Mat image = size_.empty() ? cv::Mat() : allocator.allocate(size_, type_);
    if (!capture_.read(image)) {
      if (info_.live) throw InputError("the source has stopped sending frames");
      if (next_index_ == 0) throw InputError("no frame can be decoded");
      return false;
    }
    if (is_rgb_) cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
    size_ = image.size();
    type_ = image.type();
    frame = {image, next_index_, next_time()};
    ++next_index_;
    return true;
  }

 private:
  double next_time() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    const double stamp = info_.live ? std::chrono::duration<double>(now).count()
                                    : capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    if (next_index_ == 0) {
      first_stamp_ = stamp;
    } else {
      // Videoio gives 0 for the frames that a decoder held back until the end.
      const double time = stamp - first_stamp_;
      last_time_ = time > last_time_ ? time : last_time_ + 1 / info_.frame_rate;
    }
    return last_time_;
  }

  cv::VideoCapture capture_;
  SourceInfo info_;
  std::vector<Diagnostic> warnings_;
  cv::Size size_;
  int type_ = CV_8UC3;
  bool is_rgb_ = false;
  std::int64_t next_index_ = 0;
  double first_stamp_ = 0;
  double last_time_ = 0;
};

}  // namespace fourcorner::io
