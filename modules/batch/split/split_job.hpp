#pragma once

#include <condition_variable>
#include <thread>

#include "batch/split/part_store.hpp"
#include "batch/write/job_writer.hpp"

namespace fourcorner::batch {

/// A long video that is worked on in parts. A thread of its own joins each to the results as soon
/// as those before it are there. Any thread may call it.
class SplitJob {
 public:
  /// Gets the joined files, or a failure that doing it in one piece would not mend.
  using Finish = std::function<void(Written)>;

  SplitJob(const WriterSetup& setup, const Job& job, Decoding decoding,
           std::unique_ptr<io::VideoParts> parts, Finish finish);

  SourceInfo info() const { return parts_->info(); }
  const Member& member() const { return member_; }
  std::vector<int> missing_parts() const;
  std::int64_t finished_frames() const;

  /// Returns the parts, for a lane that is about to read one. Throws if another has failed.
  io::VideoParts& begin_part();
  std::unique_ptr<JobWriter> make_writer(int part) const;
  /// Its files are on the disk, unless it has failed.
  void on_part(int part, const Written& written);

  /// Returns whether the joining has ended, in any way.
  bool wait_for_end(std::chrono::milliseconds timeout);
  /// Whether the video has to be read in one piece: that either works, or gives the true error.
  bool needs_redoing() const;

 private:
  void start_joining();
  void join(const std::stop_token& stop);
  /// Null if it was stopped, or if any part has failed.
  const Written* wait_for_part(int part, const std::stop_token& stop);
  Result stand_in_for_first() const;
  void fail(const Diagnostic& error, bool is_inputs_fault);

  const WriterSetup& setup_;
  const Job& job_;
  Decoding decoding_;
  std::unique_ptr<io::VideoParts> parts_;
  Finish finish_;
  Member member_{std::make_shared<Recording>(job_.input, info())};
  mutable std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable_any changed_;
  PartStore store_;
  std::optional<Diagnostic> error_;
  bool is_inputs_fault_ = false;
  std::future<void> joined_;
  std::jthread joiner_;
};

}  // namespace fourcorner::batch
