#include "batch/plan/tasks.hpp"

namespace fourcorner::batch {

std::vector<std::size_t> pending_jobs(const std::vector<Job>& jobs, const Manifest& manifest) {
  std::vector<std::size_t> pending;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs[job].skip_reason.empty() && !manifest.is_done(job)) pending.push_back(job);
  }
  return pending;
}

std::vector<Task> list_tasks(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
                             const sequence::Dependencies& needs) {
  std::map<const void*, std::map<int, Task>> by_recording;
  std::vector<std::map<int, Task>*> in_order;
  for (const std::size_t index : pending) {
    const Job& job = jobs[index];
    auto& files =
        by_recording[job.member.recording ? static_cast<const void*>(job.member.recording.get())
                                          : &job];
    if (files.empty()) in_order.push_back(&files);
    files[job.member.file] = {index, job.member.file, false, false};
    for (const int file : job.lead_in) files.try_emplace(file, Task{index, file, true, false});
  }
  std::vector<Task> tasks;
  for (std::map<int, Task>* files : in_order) {
    const Task last = files->rbegin()->second;
    const Member& member = jobs[last.job].member;
    const auto end =
        needs.all_after && member.recording ? std::ssize(member.recording->files()) : last.file;
    for (int file = 0; needs.all_before && file < end; ++file)
      files->try_emplace(file, Task{last.job, file, true, false});
    for (auto& [file, task] : *files) {
      task.continues = needs.keeps_state() && file != files->begin()->first;
      tasks.push_back(task);
    }
  }
  return tasks;
}

}  // namespace fourcorner::batch
