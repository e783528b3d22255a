#include "cuda/decode/nvjpeg_api.hpp"
#include "cuda/encode/encoders.hpp"
#include "cuda/encode/object_pool.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {
namespace {

using nvjpeg::Owned;

class Worker {
 public:
  explicit Worker(nvjpegHandle_t library) : library_(library) {
    FOURCORNER_NVJPEG(EncoderStateCreate)(library, state_.out(), stream_.get());
    FOURCORNER_NVJPEG(EncoderParamsCreate)(library, parameters_.out(), stream_.get());
  }

  std::string encode(const DeviceImage& image, JpegSettings settings) {
    const bool is_grey = image.type == CV_8UC1;
    set_up(settings.quality, is_grey                  ? NVJPEG_CSS_GRAY
                             : settings.halves_chroma ? NVJPEG_CSS_420
                                                      : NVJPEG_CSS_444);
    const nvjpegImage_t source{{static_cast<unsigned char*>(const_cast<void*>(image.data))},
                               {image.step}};
    const auto [width, height] = std::pair(image.size.width, image.size.height);
    if (is_grey) {
      FOURCORNER_NVJPEG(EncodeYUV)
      (library_, state_.get(), parameters_.get(), &source, NVJPEG_CSS_GRAY, width, height,
       stream_.get());
    } else {
      FOURCORNER_NVJPEG(EncodeImage)
      (library_, state_.get(), parameters_.get(), &source, NVJPEG_INPUT_BGRI, width, height,
       stream_.get());
    }
    stream_.synchronize(done_);
    std::size_t length = 0;
    FOURCORNER_NVJPEG(EncodeRetrieveBitstream)
    (library_, state_.get(), nullptr, &length, stream_.get());
    std::string file(length, '\0');
    FOURCORNER_NVJPEG(EncodeRetrieveBitstream)
    (library_, state_.get(), reinterpret_cast<unsigned char*>(file.data()), &length, stream_.get());
    stream_.synchronize(done_);
    file.resize(length);
    return file;
  }

 private:
  void set_up(int quality, nvjpegChromaSubsampling_t sampling) {
    if (set_for_ == std::pair(quality, sampling)) return;
    FOURCORNER_NVJPEG(EncoderParamsSetQuality)(parameters_.get(), quality, stream_.get());
    FOURCORNER_NVJPEG(EncoderParamsSetSamplingFactors)(parameters_.get(), sampling, stream_.get());
    set_for_ = {quality, sampling};
  }

  nvjpegHandle_t library_;
  Stream stream_;
  Event done_{Event::Waiting::sleeps};
  Owned<nvjpegEncoderState_t> state_{FOURCORNER_NVJPEG(EncoderStateDestroy)};
  Owned<nvjpegEncoderParams_t> parameters_{FOURCORNER_NVJPEG(EncoderParamsDestroy)};
  std::pair<int, nvjpegChromaSubsampling_t> set_for_{0, NVJPEG_CSS_UNKNOWN};
};

class NvjpegEncoder final : public JpegEncoder {
 public:
  NvjpegEncoder() { FOURCORNER_NVJPEG(CreateSimple)(library_.out()); }

  std::optional<std::string> encode(const DeviceImage& image, JpegSettings settings) override {
    // Each worker keeps several times the largest image that it has seen.
    constexpr int many_pixels = 1 << 24;
    try {
      return (image.size.area() > many_pixels ? for_large_ : for_small_)
          .borrow(library_.get())
          ->encode(image, settings);
    } catch (const nvjpeg::Refusal&) {
      static_cast<void>(cudaGetLastError());
      return std::nullopt;
    }
  }

 private:
  Owned<nvjpegHandle_t> library_{FOURCORNER_NVJPEG(Destroy)};
  ObjectPool<Worker> for_small_{4};
  ObjectPool<Worker> for_large_{1};
};

}  // namespace

std::unique_ptr<JpegEncoder> make_jpeg_encoder() {
  try {
    return std::make_unique<NvjpegEncoder>();
  } catch (const nvjpeg::Refusal&) {
    return nullptr;
  }
}

}  // namespace fourcorner::gpu
