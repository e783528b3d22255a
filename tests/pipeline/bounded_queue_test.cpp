#include "pipeline/bounded_queue.hpp"

#include <gtest/gtest.h>

#include <future>
#include <thread>
#include <vector>

namespace fourcorner {
namespace {

using namespace std::chrono_literals;

TEST(BoundedQueue, KeepsEachProducersOrderAndLosesNothing) {
  constexpr int producers = 4;
  constexpr int items = 2000;
  BoundedQueue<std::pair<int, int>> queue(3);
  std::vector<std::jthread> threads(producers);
  for (int producer = 0; producer < producers; ++producer) {
    threads[producer] = std::jthread([&, producer] {
      for (int item = 0; item < items; ++item) queue.push({producer, item});
    });
  }
  std::vector<int> next(producers, 0);
  for (int taken = 0; taken < producers * items; ++taken) {
    const auto [producer, item] = queue.pop().value();
    EXPECT_EQ(item, next[producer]++);
  }
  EXPECT_FALSE(queue.try_pop());
}

TEST(BoundedQueue, HoldsAProducerBackByBytes) {
  BoundedQueue<int> queue(10, 100);
  EXPECT_TRUE(queue.push(1, 5000));
  auto second = std::async(std::launch::async, [&] { return queue.push(2, 1); });
  EXPECT_EQ(second.wait_for(20ms), std::future_status::timeout);
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_TRUE(second.get());
}

TEST(BoundedQueue, ClosingKeepsItemsAndReleasesProducers) {
  BoundedQueue<int> queue(1);
  queue.push(1);
  auto blocked = std::async(std::launch::async, [&] { return queue.push(2); });
  queue.close();
  EXPECT_FALSE(blocked.get());
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_FALSE(queue.pop());
}

TEST(BoundedQueue, CancellingDiscardsItems) {
  BoundedQueue<int> queue(4);
  for (const int item : {1, 2, 3}) queue.push(item);
  EXPECT_EQ(queue.drop_if([](int item) { return item < 3; }), 2U);
  queue.cancel();
  EXPECT_TRUE(queue.ready(0ms));
  EXPECT_FALSE(queue.pop());
}

}  // namespace
}  // namespace fourcorner
