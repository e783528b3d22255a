// Wherever one jumps to, the viewer shows what a batch writes for that frame.

#include <gmock/gmock.h>

#include "support/hyperstack.hpp"
#include "support/images.hpp"
#include "support/viewer.hpp"

namespace fourcorner::test {
namespace {

using app::viewer::Position;

class ViewerSequences : public testing::Test {
 protected:
  /// The scene, moved by twice and once that many pixels.
  static cv::Mat drifted(int moment) {
    return scene({200, 160})(cv::Rect(2 * moment, moment, 160, 128)).clone();
  }

  std::vector<Frame> batch(const std::string& input, const std::string& yaml,
                           const std::string& result) const {
    write_text(scratch / "job.yaml", yaml);
    EXPECT_EQ(run_batch_command(input, scratch / "out", {"-c", scratch / "job.yaml", "--overwrite"})
                  .status,
              0);
    return read_frames(scratch / ("out/filtered/" + result));
  }

  const ScratchFolder scratch;
  const std::string stack = scratch / "a.tif";
};

TEST_F(ViewerSequences, AlignmentHoldsAfterAJumpAndAfterAnEdit) {
  cv::imwrite(stack, std::vector{drifted(0), drifted(1), drifted(2), drifted(3), drifted(4)});
  for (const std::string against : {"first", "previous", "mean"}) {
    const std::string yaml = "align: {model: shift, against: " + against + "}";
    const std::vector<Frame> expected = batch(stack, yaml, "a.tif");
    HeadlessViewer viewer(stack, scratch / "");
    viewer.player().seek(Position{0, 3});
    viewer.set(yaml);
    for (const int page : {3, 1, 2, 4}) {
      viewer.player().seek(Position{0, page});
      ASSERT_TRUE(viewer.settle());
      EXPECT_NEAR(viewer.result().alignment.value().transform(0, 2), -2 * page, 0.1) << against;
      EXPECT_TRUE(same_pixels(viewer.result().filtered, expected.at(page).image))
          << against << page;
    }
  }
}

TEST_F(ViewerSequences, TheImagesOfAFolderAlignToTheFirstAndTracksHaveTailsAfterAJump) {
  for (int i = 0; i < 4; ++i)
    write_image(scratch / ("in/" + std::to_string(i) + ".png"), drifted(i));
  HeadlessViewer viewer(scratch / "in", scratch / "", "align: {model: shift}");
  viewer.player().seek(Position{3, 0});
  ASSERT_TRUE(viewer.settle());
  EXPECT_NEAR(viewer.result().alignment.value().transform(1, 2), -3, 0.1);
  viewer.set("features: {track: true}");
  ASSERT_TRUE(viewer.settle());
  EXPECT_GT(std::ranges::count(viewer.result().tracks, 3, &Track::age), 10);
}

TEST_F(ViewerSequences, AHyperstackPlaysAlongTimeAndEachChannelFollowsTheLeadingOne) {
  std::vector<cv::Mat> pages;
  for (int time = 0; time < 3; ++time) pages.insert(pages.end(), {drifted(5), drifted(time)});
  write_hyperstack(stack, pages, "3,1,2");
  const std::string yaml = "align: {model: shift, channel: 1}";
  const std::vector<Frame> expected = batch(stack, yaml, "a.tif");
  HeadlessViewer viewer(stack, scratch / "", yaml);
  viewer.player().toggle();
  for (const int page : {2, 4}) {
    ASSERT_TRUE(viewer.next_frame());
    EXPECT_EQ(viewer.status().place.position.frame, page);
    EXPECT_NEAR(viewer.result().alignment.value().transform(0, 2), -page, 0.1);
    EXPECT_TRUE(same_pixels(viewer.result().filtered, expected.at(page).image)) << page;
  }
  EXPECT_TRUE(viewer.until([&] { return !viewer.status().playing; }));
}

TEST_F(ViewerSequences, AVolumeIsAlignedWholeOrByASavedTable) {
  std::vector<cv::Mat> pages;
  for (int time = 0; time < 3; ++time) {
    for (int z = 0; z < 8; ++z)
      drifted(time).convertTo(pages.emplace_back(), CV_16U,
                              50 * std::exp(-std::pow(z - 3 - 0.6 * time, 2) / 3), 100);
  }
  write_hyperstack(stack, pages, "3,8,1");
  const std::string yaml = "{align: {model: shift}, output: {save: [filtered, transforms]}}";
  const std::vector<Frame> expected = batch(stack, yaml, "a.tif");
  for (const std::string& each :
       {yaml, "align: {from: " + scratch / "out/transforms/a.csv" + "}"}) {
    HeadlessViewer viewer(stack, scratch / "", each);
    for (const int page : {19, 2, 12}) {
      viewer.player().seek(Position{0, page});
      ASSERT_TRUE(viewer.settle());
      const int time = page / 8;
      EXPECT_NEAR(viewer.result().alignment.value().dz.value(), 0.6 * time, 0.1);
      EXPECT_TRUE(same_pixels(viewer.result().input.image, pages[page]));
      EXPECT_TRUE(same_pixels(viewer.result().filtered, expected.at(page).image)) << page;
    }
  }
}

TEST_F(ViewerSequences, EachVolumeIsDeconvolvedWholeInTheBackground) {
  std::vector<cv::Mat> pages(2 * 6 * 2);
  for (int i = 0; cv::Mat & page : pages)
    scene({64, 64})(cv::Rect(i++, 0, 40, 32)).convertTo(page, CV_16U, 20);
  write_hyperstack(stack, pages, "2,6,2");
  const std::string yaml =
      "filters: [{type: richardson_lucy, iterations: 4, psf: {shape: confocal}}, blur]";
  const std::vector<Frame> expected = batch(stack, yaml, "a.tif");
  HeadlessViewer viewer(stack, scratch / "", yaml);
  EXPECT_TRUE(viewer.status().lacks_volume);
  EXPECT_TRUE(viewer.status().volume_share);
  for (const int page : {0, 4, 17, 6}) {
    viewer.player().seek(Position{0, page});
    ASSERT_TRUE(viewer.settle());
    EXPECT_FALSE(viewer.status().lacks_volume);
    EXPECT_TRUE(same_pixels(viewer.result().input.image, pages[page]));
    EXPECT_TRUE(same_pixels(viewer.result().filtered, expected.at(page).image)) << page;
  }
  viewer.set("filters: {type: richardson_lucy, iterations: 10000, psf: {shape: confocal}}");
  ASSERT_TRUE(viewer.until([&] { return viewer.status().volume_share > 0; }));
  viewer.set("filters: []");
  ASSERT_TRUE(viewer.settle());
  EXPECT_TRUE(same_pixels(viewer.result().filtered, pages[6]));
}

TEST_F(ViewerSequences, AVolumeThatCannotBeDeconvolvedSaysWhy) {
  cv::imwrite(stack, std::vector{drifted(0), drifted(1)});
  HeadlessViewer viewer(stack, scratch / "", "filters: {type: wiener, psf: {shape: widefield}}");
  ASSERT_TRUE(viewer.settle());
  EXPECT_THAT(viewer.status().problem.sentence, testing::HasSubstr("voxel"));
}

}  // namespace
}  // namespace fourcorner::test
