#include "cli/shard_flag.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <optional>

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

/// Reads the title of the slurmstepd above this process, such as "slurmstepd: [7.batch]".
bool is_in_batch_script() {
  for (int process = getppid(); process > 1;) {
    const std::string folder = "/proc/" + std::to_string(process);
    std::string text;
    std::getline(std::ifstream(folder + "/cmdline"), text);
    if (text.starts_with("slurmstepd"))
      return text.find(".batch") != std::string::npos ||
             text.find(".interactive") != std::string::npos;
    std::getline(std::ifstream(folder + "/stat"), text);
    if (std::sscanf(text.substr(text.rfind(')') + 1).c_str(), " %*c %d", &process) != 1) break;
  }
  return false;
}

/// SLURM_NTASKS will not do: a batch script has it too, though it runs only once. And a job that
/// was submitted from within a step inherits that step's count, but has no such tasks beside it.
std::optional<Shard> place_in_step() {
  const std::optional<int> count = slurm_number("SLURM_STEP_NUM_TASKS");
  if (!count || slurm_number("SLURM_NTASKS").value_or(*count) != *count || is_in_batch_script())
    return std::nullopt;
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

}  // namespace fourcorner::app
