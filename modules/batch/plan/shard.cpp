#include "batch/plan/shard.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace fourcorner::batch {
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

}  // namespace fourcorner::batch
