#include <gmock/gmock.h>

#include <opencv2/imgcodecs.hpp>
#include <thread>

#include "support/images.hpp"
#include "support/viewer.hpp"

namespace fourcorner::test {
namespace {

using namespace app::viewer;
using testing::HasSubstr;

class ViewerSession : public testing::Test {
 protected:
  ViewerSession() { write_image(image, scene({160, 120})); }

  /// Each page holds its own number.
  std::string write_stack(const std::string& name, int pages) const {
    std::vector<cv::Mat> stack;
    stack.reserve(pages);
    for (int page = 0; page < pages; ++page) stack.emplace_back(cv::Mat1b(48, 64, page));
    cv::imwrite(scratch / name, stack);
    return scratch / name;
  }
  static int number_on(HeadlessViewer& viewer) { return viewer.result().input.image.data[0]; }
  static bool step(HeadlessViewer& viewer, int frames) {
    viewer.player().step(frames);
    return viewer.next_frame();
  }

  const ScratchFolder scratch;
  const std::string image = scratch / "in/a.png";
  const std::string saves = scratch / "saves";
};

TEST_F(ViewerSession, NeverOverwritesAFile) {
  for (const char* name : {"1.png", "1.mp4"}) write_text(saves + "/fourcorner-" + name, "mine");
  HeadlessViewer viewer(write_stack("stack.tif", 6), saves);
  for (int each = 0; each < 2; ++each) {
    viewer.session().save_snapshot();
    ASSERT_TRUE(viewer.settle());
  }
  viewer.session().toggle_recording();
  for (int page = 1; page <= 3; ++page) ASSERT_TRUE(step(viewer, 1));
  viewer.set("features: {threshold: 21}");
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_NEAR(viewer.status().recorded_seconds.value(), 3 / Player::pages_a_second, 1e-9);
  viewer.session().toggle_recording();

  auto files = read_tree(saves);
  for (const char* name : {"1.png", "1.mp4"})
    EXPECT_EQ(files[std::string("fourcorner-") + name], "mine");
  EXPECT_TRUE(same_pixels(read_image(saves + "/fourcorner-3.png"), cv::Mat1b::zeros(48, 64)));
  EXPECT_EQ(read_frames(saves + "/fourcorner-2.mp4").size(), 4U)
      << "a repeated frame is not recorded";
  EXPECT_EQ(files.size(), 5U);
}

TEST_F(ViewerSession, SnapshotWaitsForTheSettingsThatAreShown) {
  HeadlessViewer viewer(image, saves);
  viewer.set("filters: lowpass");
  viewer.session().save_snapshot();
  ASSERT_TRUE(viewer.until([&] { return viewer.status().notice.text.starts_with("Saved"); }));
  EXPECT_TRUE(same_pixels(read_image(saves + "/fourcorner-1.png"), viewer.result().filtered));
  EXPECT_FALSE(same_pixels(read_image(image), viewer.result().filtered));
}

TEST_F(ViewerSession, PlayingStopsAtTheFrameThatFailsAndGoesOnFromThere) {
  cv::imwrite(scratch / "in/b.tif", cv::Mat1f(8, 8, INFINITY));
  write_image(scratch / "in/c.png", cv::Mat1b(9, 9, 7));
  write_image(scratch / "in/d.png", cv::Mat1b(9, 9, 8));
  HeadlessViewer viewer(scratch / "in", saves);
  viewer.player().toggle();
  // Long enough to read ahead.
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  ASSERT_TRUE(viewer.until([&] { return !viewer.status().problem.sentence.empty(); }));
  EXPECT_THAT(viewer.status().problem.sentence, HasSubstr("b.tif: the frame holds infinity"));
  ASSERT_TRUE(step(viewer, 1));
  EXPECT_EQ(number_on(viewer), 7);
}

TEST_F(ViewerSession, SaysWhenItCannotSave) {
  HeadlessViewer viewer(image, image + "/below a file");
  for (int number = 0; const auto save : {&Session::save_snapshot, &Session::toggle_recording}) {
    (viewer.session().*save)();
    ASSERT_TRUE(viewer.settle());
    EXPECT_EQ(viewer.status().notice.number, ++number);
    EXPECT_TRUE(viewer.status().notice.is_failure);
    EXPECT_THAT(viewer.status().notice.text, HasSubstr("cannot write"));
  }
  EXPECT_FALSE(viewer.status().recorded_seconds);
}

TEST_F(ViewerSession, StepsThroughAFolderPastDamagedFilesAndIntoStacks) {
  write_text(scratch / "in/b.png", read_text(image).substr(0, 200));
  write_stack("in/c.tif", 2);
  write_image(scratch / "in/d.png", cv::Mat1b(9, 9, 77));
  HeadlessViewer viewer(scratch / "in", saves);
  EXPECT_FALSE(viewer.status().playing);
  ASSERT_TRUE(step(viewer, 1));
  EXPECT_THAT(viewer.status().problem.sentence, HasSubstr("b.png: "));
  EXPECT_FALSE(viewer.status().result);
  for (const int number : {0, 1, 77, 77}) {
    ASSERT_TRUE(step(viewer, 1));
    EXPECT_EQ(number_on(viewer), number);
    EXPECT_EQ(viewer.status().problem.sentence, "");
  }
  ASSERT_TRUE(step(viewer, -1));
  EXPECT_EQ(viewer.status().place.name, "c.tif");
  EXPECT_EQ(number_on(viewer), 1);
  viewer.player().seek(0.0);
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_EQ(viewer.status().place.name, "a.png");
}

TEST_F(ViewerSession, PlaysOnFromADamagedFile) {
  write_text(scratch / "in/b.png", read_text(image).substr(0, 200));
  write_image(scratch / "in/c.png", cv::Mat1b(9, 9, 77));
  HeadlessViewer viewer(scratch / "in", saves);
  viewer.player().toggle();
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_THAT(viewer.status().problem.sentence, HasSubstr("b.png: "));
  viewer.player().toggle();
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_EQ(number_on(viewer), 77);
  EXPECT_EQ(viewer.status().problem.sentence, "");
}

TEST_F(ViewerSession, PlaysEveryFrameInOrderAndStopsAtTheEnd) {
  HeadlessViewer viewer(write_stack("stack.tif", 30), saves);
  viewer.player().seek(Position{0, 20});
  ASSERT_TRUE(viewer.next_frame());
  viewer.player().toggle();
  for (int number = 21; number < 30; ++number) {
    ASSERT_TRUE(viewer.next_frame());
    EXPECT_EQ(number_on(viewer), number);
  }
  ASSERT_TRUE(viewer.until([&] { return !viewer.status().playing; }));
  viewer.player().toggle();
  ASSERT_TRUE(viewer.next_frame());
  EXPECT_EQ(number_on(viewer), 0);
}

}  // namespace
}  // namespace fourcorner::test
