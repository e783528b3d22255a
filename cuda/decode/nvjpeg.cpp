#include <algorithm>
#include <condition_variable>
#include <deque>
#include <span>
#include <thread>
#include <vector>

#include "cuda/backend.hpp"
#include "cuda/decode/jpeg.hpp"
#include "cuda/decode/nvjpeg_api.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {
namespace {

using nvjpeg::Owned;
using nvjpeg::Refusal;

nvjpegOutputFormat_t format_of(const JpegJob& job) {
  return job.channels == 1 ? NVJPEG_OUTPUT_Y : NVJPEG_OUTPUT_BGRI;
}
nvjpegImage_t target_of(const JpegJob& job) { return {{job.pixels}, {job.step}}; }
const unsigned char* bytes_of(const JpegJob& job) {
  return reinterpret_cast<const unsigned char*>(job.file.data());
}

/// Decodes a few jobs of one format at a time, for one thread at a time.
class Worker {
 public:
  virtual ~Worker() = default;

  bool decode(std::span<const JpegJob> jobs) noexcept {
    bool done = true;
    try {
      enqueue(jobs, stream_.get());
    } catch (...) {
      done = false;
    }
    done = cudaEventRecord(done_.get(), stream_.get()) == cudaSuccess &&
           cudaEventSynchronize(done_.get()) == cudaSuccess && done;
    static_cast<void>(cudaGetLastError());
    return done;
  }

 private:
  virtual void enqueue(std::span<const JpegJob> jobs, cudaStream_t stream) = 0;

  Stream stream_;
  Event done_{Event::Waiting::sleeps};
};

/// The GPU's JPEG engines work side by side only on the files of one batch.
class EngineWorker final : public Worker {
 public:
  explicit EngineWorker(nvjpegHandle_t library) : library_(library) {
    FOURCORNER_NVJPEG(JpegStateCreate)(library, state_.out());
  }

 private:
  void enqueue(std::span<const JpegJob> jobs, cudaStream_t stream) override {
    std::vector<const unsigned char*> files;
    std::vector<std::size_t> lengths;
    std::vector<nvjpegImage_t> targets;
    for (const JpegJob& job : jobs) {
      files.push_back(bytes_of(job));
      lengths.push_back(job.file.size());
      targets.push_back(target_of(job));
    }
    FOURCORNER_NVJPEG(DecodeBatchedInitialize)
    (library_, state_.get(), static_cast<int>(jobs.size()), 1, format_of(jobs.front()));
    FOURCORNER_NVJPEG(DecodeBatched)
    (library_, state_.get(), files.data(), lengths.data(), targets.data(), stream);
  }

  nvjpegHandle_t library_;
  Owned<nvjpegJpegState_t> state_{FOURCORNER_NVJPEG(JpegStateDestroy)};
};

/// Decodes one file at a time, partly on the calling thread and partly on the GPU's ordinary cores.
class CoreWorker final : public Worker {
 public:
  explicit CoreWorker(nvjpegHandle_t library) : library_(library) {
    FOURCORNER_NVJPEG(DecoderCreate)(library, NVJPEG_BACKEND_GPU_HYBRID, decoder_.out());
    FOURCORNER_NVJPEG(DecoderStateCreate)(library, decoder_.get(), state_.out());
    FOURCORNER_NVJPEG(JpegStreamCreate)(library, parsed_.out());
    FOURCORNER_NVJPEG(DecodeParamsCreate)(library, parameters_.out());
    FOURCORNER_NVJPEG(BufferPinnedCreate)(library, nullptr, pinned_.out());
    FOURCORNER_NVJPEG(BufferDeviceCreate)(library, nullptr, device_.out());
    FOURCORNER_NVJPEG(StateAttachPinnedBuffer)(state_.get(), pinned_.get());
    FOURCORNER_NVJPEG(StateAttachDeviceBuffer)(state_.get(), device_.get());
  }

 private:
  void enqueue(std::span<const JpegJob> jobs, cudaStream_t stream) override {
    const JpegJob& job = jobs.front();
    nvjpegImage_t target = target_of(job);
    FOURCORNER_NVJPEG(DecodeParamsSetOutputFormat)(parameters_.get(), format_of(job));
    FOURCORNER_NVJPEG(JpegStreamParse)
    (library_, bytes_of(job), job.file.size(), 0, 0, parsed_.get());
    FOURCORNER_NVJPEG(DecodeJpegHost)
    (library_, decoder_.get(), state_.get(), parameters_.get(), parsed_.get());
    FOURCORNER_NVJPEG(DecodeJpegTransferToDevice)
    (library_, decoder_.get(), state_.get(), parsed_.get(), stream);
    FOURCORNER_NVJPEG(DecodeJpegDevice)(library_, decoder_.get(), state_.get(), &target, stream);
  }

  nvjpegHandle_t library_;
  Owned<nvjpegJpegDecoder_t> decoder_{FOURCORNER_NVJPEG(DecoderDestroy)};
  Owned<nvjpegBufferPinned_t> pinned_{FOURCORNER_NVJPEG(BufferPinnedDestroy)};
  Owned<nvjpegBufferDevice_t> device_{FOURCORNER_NVJPEG(BufferDeviceDestroy)};
  Owned<nvjpegJpegState_t> state_{FOURCORNER_NVJPEG(JpegStateDestroy)};
  Owned<nvjpegJpegStream_t> parsed_{FOURCORNER_NVJPEG(JpegStreamDestroy)};
  Owned<nvjpegDecodeParams_t> parameters_{FOURCORNER_NVJPEG(DecodeParamsDestroy)};
};

/// Callers queue their jobs. One that finds a worker free decodes a batch, for the others too.
class NvjpegDecoder final : public JpegDecoder {
 public:
  explicit NvjpegDecoder(nvjpegBackend_t backend)
      : has_engines_(backend == NVJPEG_BACKEND_HARDWARE) {
    // Interpolated chroma is libjpeg's way. Without it, pixels differ by tens of levels.
    constexpr unsigned flags =
        (NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION) | NVJPEG_FLAGS_HW_DECODE_NO_PIPELINE;
    FOURCORNER_NVJPEG(CreateEx)(backend, nullptr, nullptr, flags, library_.out());
    // The engines decode one batch while the next is prepared.
    idle_.resize(has_engines_ ? 2 : std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  }

  bool decode(const JpegJob& job) override {
    Request request{job};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&request);
    for (;;) {
      request.changed.wait(lock, [&] {
        return request.is_finished ||
               (!idle_.empty() && !waiting_.empty() && waiting_.front() == &request);
      });
      if (request.is_finished) return request.is_decoded;
      decode_batch(lock);
    }
  }

 private:
  struct Request {
    JpegJob job;
    bool is_decoded = false;
    bool is_finished = false;
    std::condition_variable changed{};
  };

  void decode_batch(std::unique_lock<std::mutex>& lock) noexcept {
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    std::vector<Request*> requests;
    std::vector<JpegJob> jobs;
    while (!waiting_.empty() && jobs.size() < batch_size_ &&
           (jobs.empty() || waiting_.front()->job.channels == jobs.front().channels)) {
      jobs.push_back(requests.emplace_back(waiting_.front())->job);
      waiting_.pop_front();
    }
    wake_next();
    lock.unlock();
    // Making a worker takes as long as decoding hundreds of files, so they are made side by side.
    if (!worker) worker = make_worker();
    const bool all_decoded = worker && worker->decode(jobs);
    // One bad file must not change which decoder its neighbours get.
    for (Request* request : requests) {
      request->is_decoded =
          all_decoded || (worker && jobs.size() > 1 && worker->decode({&request->job, 1}));
    }
    lock.lock();
    idle_.push_back(std::move(worker));
    wake_next();
    for (Request* request : requests) {
      request->is_finished = true;
      request->changed.notify_one();
    }
  }

  std::unique_ptr<Worker> make_worker() const noexcept {
    try {
      if (has_engines_) return std::make_unique<EngineWorker>(library_.get());
      return std::make_unique<CoreWorker>(library_.get());
    } catch (...) {
      return nullptr;
    }
  }

  void wake_next() {
    if (!idle_.empty() && !waiting_.empty()) waiting_.front()->changed.notify_one();
  }

  bool has_engines_;
  Owned<nvjpegHandle_t> library_{FOURCORNER_NVJPEG(Destroy)};
  /// An H100 has seven engines. Asking nvJPEG how many there are takes a quarter of a second.
  std::size_t batch_size_ = has_engines_ ? 7 : 1;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;  ///< Each is null until it is first used.
  std::deque<Request*> waiting_;
};

}  // namespace

std::unique_ptr<JpegDecoder> make_jpeg_decoder(JpegEngine engine) {
  try {
    return std::make_unique<NvjpegDecoder>(engine == JpegEngine::best ? NVJPEG_BACKEND_HARDWARE
                                                                      : NVJPEG_BACKEND_GPU_HYBRID);
  } catch (const Refusal&) {
    return engine == JpegEngine::best ? make_jpeg_decoder(JpegEngine::cores) : nullptr;
  }
}

std::string jpeg_library() {
  const std::string& name = nvjpeg::library_name();
  return nvjpeg::library() != nullptr ? name : "none: " + name + " is not installed";
}

}  // namespace fourcorner::gpu
