#include "cuda/decode/decoders.hpp"

#include "cuda/decode/jpeg.hpp"
#include "cuda/decode/nv12.hpp"
#include "cuda/runtime/pools.hpp"

namespace fourcorner::gpu {
namespace {

class CudaVideoContext : public VideoContext {
 public:
  CudaVideoContext(int device, FramePool pool) : device_(device), pool_(std::move(pool)) {}

  void* cuda_context() const override { return context_; }
  void* stream() const override { return stream_.get(); }

  DeviceImage to_bgr(const Nv12Picture& picture) override {
    const DeviceScope scope(device_);
    const TraceScope trace("decode");
    const cv::Mat block = pool_.allocate(picture.size, CV_8UC3);
    nv12_to_bgr(picture, block.data, block.step, stream_);
    stream_.record(done_);
    done_.synchronize();
    return lend(block);
  }

 private:
  int device_;
  FramePool pool_;
  Stream stream_;
  Event done_{Event::Waiting::sleeps};
  void* context_ = current_context();
};

class CudaDecoders : public DeviceDecoders {
 public:
  CudaDecoders(int device, std::shared_ptr<RecordingPermit> permit)
      : device_(device), permit_(std::move(permit)), pool_(pool_on<DeviceMemory>(device)) {}

  std::unique_ptr<VideoContext> open_video_context() override {
    permit_->revoke_for_good();
    return std::make_unique<OnDevice<CudaVideoContext>>(device_, pool_);
  }

  std::optional<DeviceImage> decode_jpeg(std::string_view file, cv::Size size,
                                         int channels) override {
    const DeviceScope scope(device_);
    const TraceScope trace("decode");
    std::call_once(jpeg_started_, [&] {
      permit_->revoke_for_good();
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
  FramePool pool_;
  std::once_flag jpeg_started_;
  std::unique_ptr<JpegDecoder> jpeg_;
};

}  // namespace

std::shared_ptr<DeviceDecoders> make_decoders(int device, std::shared_ptr<RecordingPermit> permit) {
  return std::make_shared<OnDevice<CudaDecoders>>(device, std::move(permit));
}

}  // namespace fourcorner::gpu
