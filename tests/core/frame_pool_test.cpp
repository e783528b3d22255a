#include "core/frame_pool.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace fourcorner {
namespace {

int acquired = 0;
int released = 0;

FramePool counting_pool() {
  acquired = released = 0;
  return FramePool({[](std::size_t bytes) {
                      ++acquired;
                      return cv::fastMalloc(bytes);
                    },
                    [](void* block) noexcept {
                      ++released;
                      cv::fastFree(block);
                    }});
}

TEST(FramePool, ReusesMemoryOnlyOnceEveryViewIsGone) {
  FramePool pool = counting_pool();
  const cv::Mat part = pool.allocate({64, 64}, CV_8UC3).rowRange(0, 2);
  for (int i = 0; i < 10; ++i) EXPECT_NE(pool.allocate({64, 64}, CV_8UC3).data, part.data);
  EXPECT_EQ(acquired, 2);
}

TEST(FramePool, ImagesOutliveItAndThenEverythingIsFreed) {
  cv::Mat image = counting_pool().allocate({100, 100}, CV_16U);
  EXPECT_EQ(released, 0);
  image.create(7, 7, CV_8U);
  EXPECT_EQ(released, 1);
}

TEST(FramePool, KeepsLargeBlocksOnlyWhileOthersAreOnLoan) {
  FramePool pool = counting_pool();
  std::vector<cv::Mat> pages(8);
  for (int round = 0; round < 3; ++round) {
    for (cv::Mat& page : pages) {
      if (page.empty()) page = pool.allocate({7000, 5000}, CV_8UC3);
    }
    std::fill_n(pages.begin(), 4, cv::Mat());
  }
  EXPECT_EQ(acquired, 8);
  pages.clear();
  EXPECT_EQ(acquired - released, 2);
}

TEST(FramePool, KeepsABoundedNumberOfIdleBlocks) {
  FramePool pool = counting_pool();
  std::vector<cv::Mat> images(200);
  for (cv::Mat& image : images) image = pool.allocate({32, 32}, CV_8U);
  images.clear();
  EXPECT_EQ(acquired - released, 64);
}

}  // namespace
}  // namespace fourcorner
