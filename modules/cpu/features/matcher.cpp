#include "cpu/features/matcher.hpp"

#include <bit>
#include <cstring>

#include "algo/keypoints.hpp"
#include "cpu/runtime/clones.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {
namespace {

/// It also lowers each entry of `nearest_query`, so that one pass serves both directions.
FOURCORNER_COUNTS_BITS algo::NearestTwo compare_with_all(const cv::Mat& queries, int query,
                                                         const cv::Mat& others,
                                                         algo::MatchKey* nearest_query) {
  std::uint64_t ours[4];
  std::memcpy(ours, queries.ptr(query), sizeof ours);
  const std::uint8_t* const rows = others.data;
  const int count = others.rows;
  algo::NearestTwo nearest;
  for (int other = 0; other < count; ++other) {
    int distance = 0;
    for (int word = 0; word < 4; ++word) {
      std::uint64_t theirs = 0;
      std::memcpy(&theirs, rows + other * sizeof ours + word * sizeof theirs, sizeof theirs);
      distance += std::popcount(ours[word] ^ theirs);
    }
    nearest.add(algo::match_key(distance, other));
    nearest_query[other] = algo::lesser(nearest_query[other], algo::match_key(distance, query));
  }
  return nearest;
}

}  // namespace

std::vector<cv::DMatch> match_descriptors(const cv::Mat& queries, const cv::Mat& others,
                                          algo::MatchRule rule) {
  const int threads = threads_for(std::size_t{1} * queries.rows * others.rows);
  std::vector<algo::NearestTwo> forward(queries.rows);
  std::vector<algo::MatchKey> by_thread(std::size_t{1} * threads * others.rows, algo::no_match);
  parallel_for(queries.rows, threads, [&](int query, int thread) {
    forward[query] =
        compare_with_all(queries, query, others, by_thread.data() + thread * others.rows);
  });
  std::vector<algo::NearestTwo> backward(others.rows);
  for (std::size_t i = 0; i < by_thread.size(); ++i) backward[i % others.rows].add(by_thread[i]);

  std::vector<algo::MatchKey> keys(queries.rows);
  for (int query = 0; query < queries.rows; ++query)
    keys[query] = rule.accept(query, forward[query], backward.data());
  return algo::match_pairs(keys);
}

}  // namespace fourcorner::cpu
