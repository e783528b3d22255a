#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "fourcorner/processor.hpp"
#include "fourcorner/source.hpp"

namespace fourcorner {

struct Statistics {
  std::int64_t captured = 0;
  std::int64_t processed = 0;
  std::int64_t dropped = 0;    ///< Only live sources drop frames.
  double capture_seconds = 0;  ///< Time spent working, without the waits at the queues.
  double process_seconds = 0;
};

/// Reads a source on one thread and processes it on another, while the caller takes the results.
/// Files lose no frame and keep their order. A live source drops the frames that have gone stale,
/// and a frame is then matched with the last one that `next` gave.
class Pipeline {
 public:
  /// Starts at once.
  Pipeline(Processor processor, std::unique_ptr<Source> source);
  /// Opens an input as `open_source` does, but lets the GPU decode it, as `Options::decoder` says.
  /// Such frames have a `device_image` and no `image`.
  Pipeline(Processor processor, const std::string& input);
  /// Stops, and waits for the threads.
  ~Pipeline();
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;

  /// Waits for the next result; nothing means the end. An error in any stage is thrown here, after
  /// the results that came before it, and ends the run.
  std::optional<Result> next();
  /// Waits up to `timeout`, and returns whether `next` would now return without waiting.
  bool ready(std::chrono::milliseconds timeout);

  // These may be called from any thread.
  void set_options(const Options& options);
  /// Discards the frames that are under way, and makes `next` return nothing.
  void stop();
  Statistics statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fourcorner
