#include "batch/shard.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <optional>
#include <set>

namespace fourcorner::app {
namespace {

std::optional<int> slurm_number(const char* name) {
  const char* text = std::getenv(name);
  int number = 0;
  if (text == nullptr || std::sscanf(text, "%7d", &number) != 1) return std::nullopt;
  return number;
}

std::optional<Shard> place_in_array() {
  const std::optional<int> id = slurm_number("SLURM_ARRAY_TASK_ID");
  if (!id) return std::nullopt;
  const int first = slurm_number("SLURM_ARRAY_TASK_MIN").value_or(0);
  const int step = std::max(slurm_number("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
  const int count = slurm_number("SLURM_ARRAY_TASK_COUNT").value_or(0);
  if (slurm_number("SLURM_ARRAY_TASK_MAX") != first + (count - 1) * step) {
    throw UsageError(
        "--shard slurm: this job array has gaps. Submit the whole range; with --resume, the tasks "
        "that are done end at once");
  }
  return Shard{(*id - first) / step, count};
}

/// Not SLURM_NTASKS, which a batch script has too, though it runs only once.
std::optional<Shard> place_in_step() {
  const std::optional<int> count = slurm_number("SLURM_STEP_NUM_TASKS");
  if (!count) return std::nullopt;
  return Shard{slurm_number("SLURM_PROCID").value_or(-1), *count};
}

Shard slurm_shard() {
  const std::optional<Shard> array = place_in_array();
  const std::optional<Shard> step = place_in_step();
  if (!array && !step) throw UsageError("--shard slurm: this is not a task of a job array or srun");
  const Shard outer = array.value_or(Shard{0, 1});
  const Shard inner = step.value_or(Shard{0, 1});
  return {outer.index * inner.count + inner.index, outer.count * inner.count};
}

}  // namespace

Shard parse_shard(const std::string& text) {
  Shard shard;
  int used = 0;
  if (text == "slurm") {
    shard = slurm_shard();
  } else if (std::sscanf(text.c_str(), "%6d/%6d%n", &shard.index, &shard.count, &used) != 2 ||
             used != std::ssize(text)) {
    shard = {};
  }
  if (shard.index < 0 || shard.index >= shard.count)
    throw UsageError("--shard " + text + ": expected I/N, with I from 0 to N - 1, or slurm");
  return shard;
}

// Largest first, each to the shard with the least so far. Every shard works this out alike.
std::vector<Job> take_shard(std::vector<Job> jobs, Shard shard) {
  if (shard.count <= 1) return jobs;
  constexpr std::uint64_t cost_of_a_file = 16384;
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return jobs[a].fingerprint.bytes > jobs[b].fingerprint.bytes;
  });
  std::set<std::pair<std::uint64_t, int>> loads;
  for (int index = 0; index < shard.count; ++index) loads.emplace(0, index);
  std::set<std::size_t> mine;
  for (const std::size_t job : order) {
    auto lightest = loads.extract(loads.begin());
    if (lightest.value().second == shard.index) mine.insert(job);
    lightest.value().first += jobs[job].fingerprint.bytes + cost_of_a_file;
    loads.insert(std::move(lightest));
  }
  std::vector<Job> taken;
  taken.reserve(mine.size());
  for (const std::size_t job : mine) taken.push_back(std::move(jobs[job]));
  return taken;
}

}  // namespace fourcorner::app
