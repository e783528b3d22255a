#pragma once

#include "core/frame_pool.hpp"
#include "engine/sequence/recording_aligner.hpp"
#include "engine/sequence/state.hpp"
#include "python/process_local.hpp"
#include "python/recipe.hpp"
#include "python/results.hpp"

namespace fourcorner::python {

/// A Processor for the frames of Python's arrays. One thread at a time may use it.
class FrameRunner {
 public:
  /// `rate` is in frames a second, or 0 for frames without times. `axes` has T, Z or C for each
  /// axis of a stack before its rows, or is empty.
  FrameRunner(Recipe recipe, double rate, std::string axes);
  /// It waits for the GPU, and so lets go of the GIL.
  ~FrameRunner();
  FrameRunner(const FrameRunner&) = delete;
  FrameRunner& operator=(const FrameRunner&) = delete;

  bool gains_by_graphs() const;
  /// For the calls from now on.
  void allow_graphs(bool allow);

  /// The frames follow those of the call before. For an array on a GPU, `allocate` takes a shape
  /// and whether the samples become float32, and returns a dense array there for the filtered ones.
  /// A single frame's work is then only queued, on `stream`.
  Results run_next(const Array& array, std::uintptr_t stream, nb::handle allocate);
  /// The frames are a sequence of their own, so a smooth path can look ahead. To be aligned, they
  /// may have an axis of channels after that of time.
  Results run_whole(const Array& array, std::uintptr_t stream, nb::handle allocate);
  /// Says more about the frame of the next call. A point to describe is x, y, its angle and its
  /// octave.
  void tell(std::optional<Array> mask, std::optional<double> time,
            const std::vector<std::array<float, 2>>& start, std::vector<std::int64_t> end,
            std::optional<std::array<double, 9>> prediction,
            const std::optional<std::vector<std::array<float, 4>>>& points);
  /// For the calls from now on. The sequence goes on.
  void set_recipe(Recipe recipe);
  /// Starts another sequence, and keeps the plans.
  void restart();

  const Processor& processor() { return engine().processor; }

 private:
  struct Engine {
    Engine(const Options& options, NamedImages images);

    std::shared_ptr<Backlog> backlog;
    Processor& processor = backlog->processor();
    std::shared_ptr<SequenceState> sequence = std::make_shared<SequenceState>();
    std::int64_t next_index = 0;
    FramePool heap;
    /// The first is for arrays on the host, and the second for those on the GPU.
    std::array<std::unique_ptr<sequence::RecordingAligner>, 2> aligners;
  };

  /// Where the filtered frames go on the GPU, one after another.
  struct Target {
    std::byte* start = nullptr;
    std::size_t frame_bytes = 0;
  };
  using Take = std::function<void(Result)>;

  Engine& engine();
  Results run(const Array& array, std::uintptr_t stream, nb::handle allocate, bool is_whole);
  Target make_target(const Frames& frames, nb::handle allocate) const;
  void process(const Frames& frames, Target target, bool is_whole, Results& results);
  /// Processes the frames of those indices in order, as `fetch` gives them.
  void pass(const Frames& frames, Target target, const std::vector<std::size_t>& indices,
            const std::function<Frame(std::size_t)>& fetch, const Take& take);
  void submit(Frame frame, std::size_t index, Target target, bool is_in_stream);

  Recipe recipe_;
  double rate_;
  std::string axes_;
  bool swaps_colours_;
  bool may_warn_ = false;
  Frame told_;  ///< It has no pixels, and its time is NaN unless that was told.
  ProcessLocal<Engine> engine_;
};

}  // namespace fourcorner::python
