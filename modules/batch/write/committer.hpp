#pragma once

#include <functional>
#include <future>
#include <list>
#include <map>

#include "batch/plan/jobs.hpp"
#include "io/atomic_file.hpp"
#include "pipeline/bounded_queue.hpp"

namespace fourcorner::batch {

/// An input's end, before its files have their names.
struct Written {
  InputOutcome outcome{};
  std::list<io::AtomicFile> files{};  ///< Closed, in the order of `outcome.outputs`.
  std::optional<Diagnostic> error{};  ///< It joins `outcome.diagnostics` when that is reported.
  bool is_inputs_fault = false;       ///< Whether the error is an InputError.
  /// The filters' warnings in a part of a video, with the number of frames that had each.
  std::vector<std::pair<Diagnostic, std::int64_t>> frames_by_warning{};
};

/// Brings results onto the disk, then names them, and only then reports them, so that a power cut
/// cannot leave the manifest ahead. It takes all that are waiting at once, on a thread of its own:
/// a slow disk then costs a wait for each group, rather than for each file.
class Committer {
 public:
  /// What it throws ends the run.
  using Report = std::function<void(std::size_t id, const Written&)>;

  Committer(std::filesystem::path folder, Report report);
  /// Completes what it was given.
  ~Committer();

  /// Any thread may call it.
  void add(std::size_t id, Written written);
  void finish();

 private:
  using Entry = std::pair<std::size_t, Written>;

  void run();
  void commit(std::vector<Entry>& group) const;

  std::filesystem::path folder_;
  Report report_;
  BoundedQueue<Entry> queue_{4096};
  std::shared_future<void> running_;
};

}  // namespace fourcorner::batch
