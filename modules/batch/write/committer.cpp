#include "batch/write/committer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

/// One call for a whole file system also waits for other programs' data, so it pays only for many.
constexpr std::size_t many_files = 32;

bool sync_file_systems(const std::set<fs::path>& folders) {
  std::set<dev_t> synced;
  return std::all_of(folders.begin(), folders.end(), [&](const fs::path& folder) {
    const int handle = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status {};
    const bool succeeded = fstat(handle, &status) == 0 &&
                           (!synced.insert(status.st_dev).second || syncfs(handle) == 0);
    if (handle >= 0) close(handle);
    return succeeded;
  });
}

/// An error fails only that input.
template <class Action>
void for_each_file(Written& written, Action action) {
  try {
    for (io::AtomicFile& file : written.files) action(file);
  } catch (const OutputError& error) {
    written = {.error = error.diagnostic()};
  }
}

}  // namespace

Committer::Committer(fs::path folder, Report report)
    : folder_(std::move(folder)),
      report_(std::move(report)),
      running_(std::async(std::launch::async, &Committer::run, this)) {}

Committer::~Committer() {
  queue_.close();
  running_.wait();
}

void Committer::add(std::size_t id, Written written) {
  if (!queue_.push({id, std::move(written)})) std::shared_future(running_).get();
}

void Committer::finish() {
  queue_.close();
  running_.get();
}

void Committer::run() {
  try {
    while (std::optional<Entry> next = queue_.pop()) {
      std::vector<Entry> group;
      for (; next; next = queue_.try_pop()) group.push_back(std::move(*next));
      commit(group);
      for (const auto& [id, written] : group) report_(id, written);
    }
  } catch (...) {
    queue_.close();
    throw;
  }
}

void Committer::commit(std::vector<Entry>& group) const {
  std::size_t files = 0;
  std::set<fs::path> folders{folder_};
  for (const auto& [id, written] : group) {
    files += written.files.size();
    for (const OutputFile& output : written.outcome.outputs) {
      // Any of them may be new.
      for (fs::path within = output.path; within.has_parent_path(); within = within.parent_path())
        folders.insert(folder_ / within.parent_path());
    }
  }
  if (files == 0) return;
  // If that fails, going file by file shows whose the failure is.
  const bool are_synced = files >= many_files && sync_file_systems(folders);
  for (auto& [id, written] : group) {
    if (!are_synced) for_each_file(written, [](io::AtomicFile& file) { file.sync(); });
    for_each_file(written, [](io::AtomicFile& file) { file.commit(); });
    for (OutputFile& output : written.outcome.outputs)
      output.bytes = fingerprint_of(folder_ / output.path).bytes;
  }
  if (folders.size() >= many_files && sync_file_systems(folders)) return;
  for (const fs::path& folder : folders) {
    if (!io::sync_path(folder)) throw cannot_write(folder);
  }
}

}  // namespace fourcorner::batch
