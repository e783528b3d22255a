#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "fourcorner/error.hpp"
#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner {

/// Gives the image that a path in the settings stands for: a PSF, a mask or a reference. It throws
/// InputError if there is none.
using ImageLookup = std::function<cv::Mat(const std::string& path)>;

/// Filters frames and finds their features, on the calling thread.
///
/// Use each one from one thread at a time, apart from `set_options` and `allocate`. Processors
/// share no state, so any number can run side by side.
class Processor final : public ImageAllocator {
 public:
  /// Throws SettingsError, or DeviceError if `options.backend` demands a GPU and there is none.
  explicit Processor(const Options& options = {});
  /// Takes the images that settings name from `lookup`, and reads no file.
  Processor(const Options& options, ImageLookup lookup);
  ~Processor() override;
  Processor(Processor&& other) noexcept;
  Processor& operator=(Processor&& other) noexcept;

  /// Does one frame and waits for it. None may be in flight.
  Result process(const cv::Mat& image);

  /// Queues a frame, whose pixels must not change until it is collected. On a GPU, keeping
  /// `capacity()` frames in flight overlaps their transfers and their work.
  void submit(Frame frame);
  /// Waits for the oldest frame in flight. If this throws, only that frame is lost.
  Result collect();
  std::size_t in_flight() const;
  std::size_t capacity() const;

  /// Applies to frames submitted from now on. The back end and the device stay as they are.
  void set_options(const Options& options);

  /// Lets it record CUDA graphs, which save launches while size and settings stay the same. No
  /// other thread may then call `cudaDeviceSynchronize`: during a recording, that fails or crashes.
  void allow_graphs();

  /// Leaves the filtered images of frames submitted from now on in the GPU's memory, as
  /// `Result::device_filtered`. On the CPU back end it does nothing.
  void keep_on_device(bool keep = true);
  /// Fills `Result::clipped` from now on, which costs a little time.
  void count_clipped();

  cv::Mat allocate(cv::Size size, int type) override;

  /// `cuda` or `cpu`.
  BackendChoice backend() const;
  std::string device_name() const;
  /// Why `BackendChoice::automatic` did not take a GPU; otherwise "".
  std::string fallback_reason() const;

 private:
  friend struct ProcessorAccess;
  struct State;
  explicit Processor(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace fourcorner
