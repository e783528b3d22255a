#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fourcorner/diagnostic.hpp"
#include "fourcorner/finding.hpp"
#include "fourcorner/image_info.hpp"

namespace fourcorner {

/// Pixels in the memory of the Processor's GPU, laid out as those of a cv::Mat.
struct DeviceImage {
  const void* data = nullptr;
  cv::Size size{};
  int type = CV_8U;
  std::size_t step = 0;    ///< Bytes from one row to the next; 0 if there is no gap between them.
  void* stream = nullptr;  ///< The cudaStream_t that writes the pixels. The frame waits for it.
  bool is_ready = false;   ///< They are written already, so `stream` does not matter.
  std::shared_ptr<const void> owner{};  ///< May keep the pixels alive while the frame needs them.
};

/// What steadying knows of a frame beyond one matrix, such as its second field.
struct AlignDetails;

/// How a frame lies to the reference. The matrices take (x, y, 1), with the first pixel at (0, 0).
struct Alignment {
  bool found = false;
  cv::Matx23d transform = cv::Matx23d::eye();  ///< From the reference's pixels to this frame's.
  /// From the aligned image's pixels to this frame's. It differs only with `align.smooth`.
  cv::Matx23d warp = cv::Matx23d::eye();
  double zoom = 1;  ///< By which `warp` enlarges the picture, to hide its edges.
  float score = 0;  ///< The correlation of the two pictures' detail, from 0 to 1.
  int patches = 0;  ///< That were compared.
  int inliers = 0;  ///< Those of them that look alike.
  /// From the reference's planes to this frame's, if it is a plane of a volume that was aligned
  /// whole.
  std::optional<double> dz{};
  cv::Rect crop{};  ///< Only this part of the aligned image is kept, unless it is empty.
  std::shared_ptr<const AlignDetails> details{};
};

/// What a frame takes from the others of its recording. The library fills it in.
struct FrameContext;

/// What a program tells the tracker about one frame.
struct TrackRequests {
  /// Each of these starts a track in this frame, before any corner does.
  std::vector<cv::Point2f> start{};
  std::vector<std::int64_t> end{};  ///< These ids are not followed into this frame.
  /// From the pixels of the frame before to this one's, as from a gyro. It need not be exact.
  std::optional<cv::Matx33d> prediction{};
};

struct Frame {
  /// CV_8U, CV_16U, CV_32F or CV_64F; grey, grey with alpha, BGR or BGRA, unless `info.bands`
  /// says otherwise; any row stride.
  cv::Mat image{};
  std::int64_t index = 0;                            ///< Counts from 0 within its source.
  double time = 0;                                   ///< Seconds since the source's first frame.
  std::chrono::steady_clock::time_point captured{};  ///< Set by Pipeline, to measure latency.
  /// CV_8U, for this frame in place of `features.mask`: no features where it is 0.
  cv::Mat mask{};
  bool starts_sequence = false;  ///< It takes no matches, tracks or reference from earlier frames.
  DeviceImage device_image{};    ///< In place of `image`, for the CUDA back end.
  ImageInfo info{};
  double duration = 0;  ///< Seconds that a video shows it for; 0 if that is not known.
  /// With `align`: the frame is warped by this, and not measured.
  std::optional<Alignment> alignment{};
  std::shared_ptr<const FrameContext> context{};
  TrackRequests tracks{};
  /// With ORB: these are described, in place of detected ones. Each has its `octave`, and gets an
  /// `angle` if that is negative. Those within 31 of their level's pixels of the edge are left out.
  std::optional<std::vector<cv::KeyPoint>> keypoints{};

  bool on_device() const { return image.empty() && !device_image.size.empty(); }
  cv::Size size() const { return on_device() ? device_image.size : image.size(); }
  int type() const { return on_device() ? device_image.type : image.type(); }
};

/// This frame against the previous one, or against the reference image.
struct Matches {
  std::vector<cv::KeyPoint> other_keypoints{};
  std::vector<cv::DMatch> pairs{};  ///< `queryIdx` is in this frame and `trainIdx` in the other.
  std::vector<std::uint8_t> inliers{};  ///< 1 for each pair that fits the model.
  /// 3x3 doubles, from the other frame to this one; empty if none was found.
  cv::Mat homography{};
  /// From the other frame's points to lines in this. If it is filled, it is the model of `inliers`.
  cv::Mat fundamental{};
};

/// A corner that is followed from frame to frame.
struct Track {
  std::int64_t id = 0;  ///< No other track of the sequence has it.
  cv::Point2f point{};
  int age = 0;  ///< How many frames ago it began.
  /// Where it was in the frames before, latest first. Where it began fills the rest.
  std::array<cv::Point2f, 8> tail{};
  float score = 0;  ///< How like its patch in the frame before this one is, up to 1.
};

/// Sums over the samples that were filtered, as they were before.
struct Change {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double squared_change = 0;

  void add(const Change& other);
  /// The rms change over the standard deviation. It is NaN if nothing was measured.
  double relative() const;
};

struct Result {
  Frame input{};
  cv::Mat filtered{};  ///< Empty unless `output.save` has `filtered` or `overlay`.
  /// In place of `filtered`, after `Processor::keep_on_device`. Its `owner` holds the pixels: keep
  /// it until your own work on them is done.
  DeviceImage device_filtered{};
  /// How many samples the filters' type has cut off, after `Processor::count_clipped`.
  std::int64_t clipped = 0;
  Change change{};     ///< A batch measures this.
  ImageInfo info{};    ///< What the filtered image's pixels mean.
  cv::Mat spectrum{};  ///< The input's, as an 8-bit picture, if `output.save` has `spectrum`.

  std::vector<cv::KeyPoint> keypoints{};
  cv::Mat descriptors{};               ///< For ORB: a row of 32 bytes for each keypoint.
  std::int64_t dropped_keypoints = 0;  ///< How many `features.grid` and `max_count` left out.
  Matches matches{};
  std::vector<Track> tracks{};
  /// With `tracker.descriptors`: ORB's 32 bytes for each track. They are 0 within 31 pixels of the
  /// edge.
  cv::Mat track_descriptors{};
  std::optional<Alignment> alignment{};  ///< With `align`; `filtered` is then the aligned image.

  std::vector<Finding> findings{};     ///< What the filters removed. The next three repeat some.
  std::vector<Tone> tones{};           ///< They go by channel, with the strongest first.
  std::vector<PrintScreen> screens{};  ///< The largest comes first.
  std::vector<Stripes> stripes{};
  std::vector<Finding> doubtful{};  ///< What they found, but were not sure enough of to remove.
  std::vector<Diagnostic> diagnostics{};  ///< A step warns if it looked and found nothing.
  std::vector<std::string> warnings{};    ///< The sentences of those.
};

/// Hands out images in the memory that the back end reads fastest: pinned, for CUDA. It is safe to
/// call from any thread, and the images stay valid after it is gone.
class ImageAllocator {
 public:
  virtual ~ImageAllocator() = default;
  virtual cv::Mat allocate(cv::Size size, int type) = 0;
};

}  // namespace fourcorner
