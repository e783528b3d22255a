// Motion over the single images of a folder.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/backends.hpp"
#include "support/footage.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

using testing::ElementsAre;

class Series : public OnBackends {
 protected:
  /// A blank image comes first, and a damaged one in the middle.
  Series() {
    write_image(scratch / "in/0.png", cv::Mat::zeros(footage_size, CV_8U));
    for (int i = 1; i < 7; ++i)
      write_image(scratch / ("in/" + std::to_string(i) + ".png"), frame(i));
    write_text(scratch / "in/3.png", read_text(scratch / "in/3.png").substr(0, 200));
  }

  static cv::Matx23d truth(int i) { return movement(2.3 * (i - 1), i % 2 == 0 ? -1.5 : 0); }
  static cv::Mat frame(int i) { return filmed(truth(i)); }

  Ending run(const std::string& folder, std::vector<std::string> flags,
             const std::vector<std::string>& more = {}) const {
    flags.insert(flags.begin(),
                 {"batch", scratch / "in", "-o", scratch / folder, "--backend", backend_name()});
    flags.insert(flags.end(), more.begin(), more.end());
    return run_fourcorner(flags);
  }

  std::map<std::string, std::string> results(const std::string& folder) const {
    auto files = read_tree(scratch / folder);
    std::erase_if(files,
                  [](const auto& file) { return file.first.find('/') == std::string::npos; });
    return files;
  }

  void expect_parts_to_equal_the_whole(const std::vector<std::string>& flags) const {
    run("whole", flags);
    ASSERT_GE(results("whole").size(), 6U);
    for (const char* shard : {"2/3", "0/3", "1/3"}) run("shards", flags, {"--shard", shard});
    EXPECT_TRUE(results("shards") == results("whole"));
    for (const auto& [path, bytes] : results("whole")) {
      if (fs::path(path).stem() == "2" || fs::path(path).stem() == "5")
        fs::remove(scratch / ("whole/" + path));
    }
    run("whole", flags, {"--resume"});
    EXPECT_TRUE(results("shards") == results("whole"));
  }

  const ScratchFolder scratch;
};

INSTANTIATE_TEST_SUITE_P(, Series, testing::Values(BackendChoice::cpu, BackendChoice::cuda),
                         backend_label);

TEST_P(Series, BatchAlignsOntoTheFirstThatShowsAnything) {
  EXPECT_EQ(run("out", {"-c", "align"}).status, 1);
  EXPECT_THAT(warnings_in(scratch / "out"), ElementsAre("align found no transform"));
  EXPECT_THAT(read_lines(scratch / "out/transforms/0.csv"),
              ElementsAre("frame,time,matches,inliers,h11,h12,h13,h21,h22,h23,h31,h32,h33,score",
                          "0,0,0,0,,,,,,,,,,0"));
  for (const int i : {1, 2, 4, 6}) {
    const Row row = read_table(scratch / ("out/transforms/" + std::to_string(i) + ".csv")).at(0);
    EXPECT_LT(distance(transform_in(row), truth(i)), 0.03) << i;
  }
}

TEST_P(Series, BatchInPartsAlignsAsAWhole) { expect_parts_to_equal_the_whole({"-c", "align"}); }

TEST_P(Series, BatchInPartsAveragesAsAWhole) {
  expect_parts_to_equal_the_whole({"-c", "align", "--set", "align.against=mean"});
}

TEST_P(Series, BatchInPartsSteadiesAsAWhole) {
  expect_parts_to_equal_the_whole({"-c", "stabilize"});
}

TEST_P(Series, BatchInPartsTracksAsAWhole) {
  expect_parts_to_equal_the_whole({"-c", "track"});
  EXPECT_EQ(read_lines(scratch / "whole/tracks/6.csv").at(0), "frame,time,id,x,y,age,score");
  const std::vector<Row> rows = read_table(scratch / "whole/tracks/6.csv");
  EXPECT_GT(
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return row.at("age") == 4; }),
      50);
}

TEST_P(Series, BatchResumesAllThatAChangedReferenceMoves) {
  run("out", {"-c", "align"});
  write_image(scratch / "in/1.png", filmed(movement(-10, 0)));
  run("out", {"-c", "align", "--resume"});
  const Row row = read_table(scratch / "out/transforms/5.csv").at(0);
  EXPECT_LT(distance(transform_in(row), movement(19.2, 0)), 0.03);
}

}  // namespace
}  // namespace fourcorner::test
