#include "cuda/decode/decoders.hpp"

#include <opencv2/core.hpp>

#include "algo/mat_view.hpp"
#include "cuda/backend.hpp"
#include "cuda/decode/jpeg.hpp"
#include "cuda/runtime/pools.hpp"
#include "cuda/runtime/transfer.hpp"
#include "cuda/schedule/plans.hpp"

namespace fourcorner::gpu {
namespace {

class CudaVideoContext : public VideoContext {
 public:
  CudaVideoContext(int device, FramePool pool, FramePool pinned)
      : device_(device), pool_(std::move(pool)), pinned_(std::move(pinned)) {}

  void* cuda_context() const override { return context_; }
  void* stream() const override { return stream_.get(); }

  DeviceImage to_bgr(const Nv12Picture& picture) override {
    const DeviceScope scope(device_);
    const TraceScope trace("decode");
    const cv::Mat block = pool_.allocate(picture.size, CV_8UC3);
    nv12_to_bgr(picture, block.data, block.step, stream_);
    stream_.synchronize(done_);
    return lend(block);
  }

  DeviceImage to_luma(const Nv12Picture& picture, std::array<cv::Mat, 2>* chroma) override {
    const DeviceScope scope(device_);
    const TraceScope trace("decode");
    const cv::Mat block = pool_.allocate(picture.size, CV_8U);
    const cv::Mat luma(picture.size, CV_8U, const_cast<std::uint8_t*>(picture.luma),
                       picture.luma_step);
    copy_image(algo::view_of(luma), algo::view_of(block), stream_);
    cv::Mat interleaved;
    if (chroma != nullptr) {
      interleaved = pinned_.allocate(picture.size / 2, CV_8UC2);
      const cv::Mat from(interleaved.size(), CV_8UC2, const_cast<std::uint8_t*>(picture.chroma),
                         picture.chroma_step);
      copy_image(algo::view_of(from), algo::view_of(interleaved), stream_);
    }
    stream_.synchronize(done_);
    if (chroma != nullptr) {
      for (cv::Mat& plane : *chroma) plane = pinned_.allocate(interleaved.size(), CV_8U);
      cv::split(interleaved, chroma->data());
    }
    return lend(block);
  }

  DeviceImage upload_as_bgr(const std::array<cv::Mat, 3>& planes, const YuvMatrix& matrix,
                            bool has_fields) override {
    const DeviceScope scope(device_);
    const cv::Size size = planes[0].size();
    const cv::Mat nv12 = pinned_.allocate({size.width, size.height / 2 * 3}, CV_8U);
    planes[0].copyTo(nv12.rowRange(0, size.height));
    cv::merge(&planes[1], 2, nv12.rowRange(size.height, nv12.rows).reshape(2));
    const cv::Mat copy = pool_.allocate(nv12.size(), CV_8U);
    copy_image(algo::view_of(nv12), algo::view_of(copy), stream_);
    const auto step = static_cast<int>(copy.step);
    return to_bgr({size, copy.data, step, copy.ptr(size.height), step, matrix, has_fields});
  }

 private:
  int device_;
  FramePool pool_;
  FramePool pinned_;
  Stream stream_;
  Event done_{Event::Waiting::sleeps};
  void* context_ = current_context();
};

class CudaDecoders : public DeviceDecoders {
 public:
  CudaDecoders(int device, std::shared_ptr<RecordingPermit> permit)
      : device_(device), permit_(std::move(permit)), pool_(pool_on<DeviceMemory>(device)) {}

  void end_recording() override { permit_->revoke_for_good(); }

  std::unique_ptr<VideoContext> open_video_context(bool pauses_recording) override {
    if (!pauses_recording) end_recording();
    return std::make_unique<OnDevice<CudaVideoContext>>(device_, pool_,
                                                        pool_on<HostMemory>(device_));
  }

  int useful_video_decoders() override {
    std::call_once(counted_, [this] {
      const auto pause = pause_recording(true);
      const DeviceScope scope(device_);
      const std::size_t free = free_bytes(device_);
      video_decoders_ = plan_decoders(count_video_engines(), free);
    });
    return video_decoders_;
  }

  std::shared_ptr<void> pause_recording(bool is_long) override {
    return std::make_shared<RecordingPermit::Pause>(*permit_, is_long);
  }

  std::optional<DeviceImage> decode_jpeg(std::string_view file, cv::Size size,
                                         int channels) override {
    const DeviceScope scope(device_);
    const TraceScope trace("decode");
    std::call_once(jpeg_started_, [&] {
      end_recording();
      jpeg_ = make_jpeg_decoder(JpegEngine::best);
    });
    if (!jpeg_) return std::nullopt;
    const cv::Mat block = pool_.allocate(size, CV_8UC(channels));
    if (!jpeg_->decode({file, block.data, block.step, channels})) return std::nullopt;
    return lend(block);
  }

 private:
  int device_;
  std::shared_ptr<RecordingPermit> permit_;
  std::once_flag counted_;
  int video_decoders_ = 0;
  FramePool pool_;
  std::once_flag jpeg_started_;
  std::unique_ptr<JpegDecoder> jpeg_;
};

}  // namespace

std::shared_ptr<DeviceDecoders> make_decoders(int device, std::shared_ptr<RecordingPermit> permit) {
  return std::make_shared<OnDevice<CudaDecoders>>(device, std::move(permit));
}

}  // namespace fourcorner::gpu
