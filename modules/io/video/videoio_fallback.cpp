// Video files in a build without FFmpeg's libraries: 8 bits, a constant rate, even sizes, no sound.

#include "io/video/read/capture_source.hpp"
#include "io/video/read/sources.hpp"

namespace fourcorner::io {
namespace {

class VideoioSink final : public PictureSink {
 public:
  VideoioSink(AtomicFile& file, VideoSettings settings)
      : file_(file),
        settings_(std::move(settings)),
        // Videoio picks the container by the name's extension.
        path_(std::filesystem::absolute(file.temporary_path()) += file.path().extension()) {}

  ~VideoioSink() override {
    writer_.release();
    std::remove(path_.c_str());
  }

  void write(const cv::Mat& image, FrameTime /*time*/, const ImageInfo& /*info*/) override {
    if (frames_++ == 0) open(image);
    if (image.size() != size_) file_.fail("the frame size changes within the video");
    writer_.write(image);
  }

  void finish() override {
    writer_.release();
    // Videoio reports no errors, so a full disk shows only when the file is read back.
    if (cv::VideoCapture(path_, cv::CAP_FFMPEG).get(cv::CAP_PROP_FRAME_COUNT) < frames_) {
      file_.fail("not all frames were written; the disk may be full");
    }
    if (std::rename(path_.c_str(), file_.temporary_path().c_str()) != 0) {
      file_.fail(system_error_text());
    }
  }

 private:
  void open(const cv::Mat& first) {
    size_ = first.size();
    if (!settings_.original.empty())
      warnings_.left_behind(
          "any sound, subtitles and tags, which need a build with FFmpeg's libraries");
    if (size_.width % 2 != 0 || size_.height % 2 != 0 || first.depth() != CV_8U ||
        settings_.encoding.lossless) {
      file_.fail(
          "an odd size, more than 8 bits or lossless video needs a build with FFmpeg's libraries");
    }
    if (!writer_.open(path_, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('a', 'v', 'c', '1'),
                      settings_.frame_rate, size_, first.channels() > 1)) {
      file_.fail("this OpenCV has no H.264 encoder");
    }
  }

  AtomicFile& file_;
  VideoSettings settings_;
  std::filesystem::path path_;
  cv::VideoWriter writer_;
  cv::Size size_;
  double frames_ = 0;
};

EncoderTraits refuse_encoder(const VideoEncoding& encoding) {
  throw SettingsError(encoding.codec.empty() ? "output.codec_options" : "output.codec",
                      "needs a build with FFmpeg's libraries");
}

}  // namespace

std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding) {
  const std::string cut = container_shortfall(path);
  if (!cut.empty() && decoding.options.damaged == Damaged::fail) throw InputError(cut);
  auto source = std::make_unique<CaptureSource>(
      false, "not an image or video that can be read",
      cv::VideoCapture(std::filesystem::absolute(path).string(), cv::CAP_FFMPEG));
  if (!cut.empty()) source->warn({codes::damaged, cut});
  return source;
}

std::unique_ptr<Source> open_stream(const std::string& url, const Decoding& /*decoding*/) {
  // The timeouts bound how long stopping can take, since a read cannot be interrupted.
  const std::vector<int> timeouts{cv::CAP_PROP_OPEN_TIMEOUT_MSEC, 10000,
                                  cv::CAP_PROP_READ_TIMEOUT_MSEC, 2000};
  return std::make_unique<CaptureSource>(
      true, "cannot open the stream; check the address, and that its server is running",
      cv::VideoCapture(url, cv::CAP_FFMPEG, timeouts));
}

std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings) {
  return std::make_unique<VideoioSink>(file, settings);
}

std::unique_ptr<VideoParts> split_video(const std::filesystem::path& /*path*/,
                                        const Decoding& /*decoding*/) {
  return nullptr;
}

extern "C" const VideoPlugin fourcorner_video_plugin{
    [](const std::filesystem::path&) { return false; },
    open_video,
    open_stream,
    split_video,
    make_video_sink,
    [](const StreamSettings&) -> std::unique_ptr<PictureSink> {
      throw UsageError("a stream of video needs a build with FFmpeg's libraries");
    },
    refuse_encoder,
    [] { return std::string("OpenCV's videoio (built without FFmpeg's libraries)"); },
    [] {}};

}  // namespace fourcorner::io
