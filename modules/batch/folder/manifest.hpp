#pragma once

#include <fstream>
#include <mutex>
#include <optional>

#include "batch/folder/folder_settings.hpp"
#include "batch/plan/jobs.hpp"
#include "core/text.hpp"

namespace fourcorner::batch {

/// The list of all shards' inputs. It reads the folder's records, so it must come before they
/// change.
std::string plan_for(const BatchRequest& request, const std::vector<Job>& jobs);
/// Writes that, unless it is there already.
void write_plan(const BatchRequest& request, const std::string& text);

/// An input of an earlier run, as its line in the plan or in a manifest has it.
struct EarlierResult {
  std::string name;
  std::string input;
  std::string source;  ///< Empty from release 0.1.
  Fingerprint fingerprint;
  bool has_outputs;
};
std::vector<EarlierResult> earlier_results(const std::filesystem::path& folder);

/// Throws UsageError for a line that a later release wrote.
void require_known_version(int version, const std::filesystem::path& manifest);

/// A line is added as each input ends, so a killed run loses none. The file is then put in order.
class Manifest {
 public:
  /// With `request.resume`, keeps the lines of inputs that are unchanged and whose files are whole.
  Manifest(const BatchRequest& request, const Options& options, bool has_volumes,
           const std::vector<Job>& jobs, std::string backend, const FolderSettings& settings);

  bool is_done(std::size_t job) const { return places_[job].has_value(); }
  std::int64_t done_count() const;
  /// Any thread may call it.
  void record(std::size_t job, const InputOutcome& outcome);
  /// For the lines from now on. No other thread may be recording.
  void name_backend(std::string backend) { backend_ = std::move(backend); }
  void put_in_order();

 private:
  void keep_finished_lines(const Options& options, bool has_volumes);

  const BatchRequest& request_;
  const FolderSettings& settings_;
  const std::vector<Job>& jobs_;
  std::string backend_;
  std::filesystem::path path_;
  std::mutex mutex_;
  std::ofstream appender_;
  // Where lines start in the file. Holding the lines themselves would grow with the run.
  std::vector<std::optional<std::streamoff>> places_;
  std::vector<std::streamoff> places_of_other_inputs_;
  std::streamoff end_ = 0;
};

}  // namespace fourcorner::batch
