#include "cuda/encode/encoders.hpp"

#include "algo/mat_view.hpp"
#include "cuda/encode/object_pool.hpp"
#include "cuda/runtime/pools.hpp"
#include "cuda/runtime/transfer.hpp"

namespace fourcorner::gpu {
namespace {

struct Converter {
  Stream stream;
  Event done{Event::Waiting::sleeps};
};

algo::Image view_of(const DeviceImage& image) {
  return algo::view_of(cv::Mat(image.size, image.type, const_cast<void*>(image.data), image.step));
}

class CudaEncoders : public DeviceEncoders {
 public:
  CudaEncoders(int device, std::shared_ptr<RecordingPermit> permit)
      : device_(device), permit_(std::move(permit)) {}

  cv::Mat download(const DeviceImage& image) override {
    const DeviceScope scope(device_);
    return to_host(image, *lanes_.borrow());
  }

  Yuv420 to_yuv420(const DeviceImage& image, const BgrMatrix& matrix, bool has_fields) override {
    const DeviceScope scope(device_);
    const TraceScope trace("encode");
    const auto lane = lanes_.borrow();
    const auto [width, height] = std::pair(image.size.width, image.size.height);
    const cv::Mat planes = device_pool_.allocate({width, height / 2 * 3}, CV_8U);
    bgr_to_yuv420(view_of(image), matrix, has_fields, planes.data, lane->stream);
    const cv::Mat all = to_host(lend(planes), *lane);
    const cv::Mat chroma = all.rowRange(height, all.rows);
    return {all.rowRange(0, height),
            {chroma.colRange(0, width / 2), chroma.colRange(width / 2, width)}};
  }

  std::optional<std::string> encode_jpeg(const DeviceImage& image, JpegSettings settings) override {
    const DeviceScope scope(device_);
    const TraceScope trace("encode");
    std::call_once(jpeg_started_, [&] {
      permit_->revoke_for_good();
      jpeg_ = make_jpeg_encoder();
    });
    return jpeg_ ? jpeg_->encode(image, settings) : std::nullopt;
  }

 private:
  cv::Mat to_host(const DeviceImage& image, const Converter& lane) {
    cv::Mat copy = pinned_pool_.allocate(image.size, image.type);
    copy_image(view_of(image), algo::view_of(copy), lane.stream);
    lane.stream.synchronize(lane.done);
    return copy;
  }

  int device_;
  std::shared_ptr<RecordingPermit> permit_;
  FramePool pinned_pool_ = pool_on<HostMemory>(device_);
  FramePool device_pool_ = pool_on<DeviceMemory>(device_);
  ObjectPool<Converter> lanes_{4};
  std::once_flag jpeg_started_;
  std::unique_ptr<JpegEncoder> jpeg_;
};

}  // namespace

std::shared_ptr<DeviceEncoders> make_encoders(int device, std::shared_ptr<RecordingPermit> permit) {
  return std::make_shared<OnDevice<CudaEncoders>>(device, std::move(permit));
}

}  // namespace fourcorner::gpu
