#include <algorithm>

#include "io/tables.hpp"
#include "io/tables/csv_rows.hpp"

namespace fourcorner::io {
namespace {

class CsvSink final : public TableSink {
 public:
  using AddRows = void (*)(const Result&, CsvRows&);

  CsvSink(AtomicFile& file, const std::string& columns, AddRows add_rows)
      : rows_(file, columns), add_rows_(add_rows) {}

  void write(const Result& result) override {
    rows_.start_frame(result.input);
    add_rows_(result, rows_);
  }
  void append(const std::filesystem::path& table) override { rows_.append(table); }
  void flush() override { rows_.flush(); }

 private:
  CsvRows rows_;
  AddRows add_rows_;
};

void add_keypoints(const Result& result, CsvRows& rows) {
  const cv::Mat& descriptors = result.descriptors;
  for (int i = 0; i < std::ssize(result.keypoints); ++i) {
    const cv::KeyPoint& point = result.keypoints[i];
    rows.start_row();
    rows.add(point.pt.x, point.pt.y, point.size, point.angle, point.response, point.octave);
    if (descriptors.rows > 0)
      rows.add_hex({descriptors.ptr(i), static_cast<std::size_t>(descriptors.cols)});
    rows.end_row();
  }
}

void add_pairs(const Result& result, CsvRows& rows) {
  const Matches& matches = result.matches;
  for (std::size_t i = 0; i < matches.pairs.size(); ++i) {
    const cv::DMatch& pair = matches.pairs[i];
    const cv::Point2f here = result.keypoints[pair.queryIdx].pt;
    const cv::Point2f there = matches.other_keypoints[pair.trainIdx].pt;
    rows.start_row();
    rows.add(pair.queryIdx, here.x, here.y, pair.trainIdx, there.x, there.y, pair.distance,
             int{matches.inliers[i]});
    rows.end_row();
  }
}

void add_transform(const Result& result, CsvRows& rows) {
  const Matches& matches = result.matches;
  rows.start_row();
  rows.add(std::ssize(matches.pairs),
           std::count(matches.inliers.begin(), matches.inliers.end(), 1));
  const cv::Mat& matrix = matches.fundamental.empty() ? matches.homography : matches.fundamental;
  for (int i = 0; i < 9; ++i)
    matrix.empty() ? rows.add_blank() : rows.add(matrix.at<double>(i / 3, i % 3));
  rows.end_row();
}

void add_alignment(const Result& result, CsvRows& rows) {
  const Alignment alignment = result.alignment.value_or(Alignment{});
  rows.start_row();
  rows.add(alignment.patches, alignment.inliers);
  for (int i = 0; i < 9; ++i) {
    const double last_row = i == 8 ? 1 : 0;
    alignment.found ? rows.add(i < 6 ? alignment.transform.val[i] : last_row) : rows.add_blank();
  }
  rows.add(alignment.score);
  rows.end_row();
}

void add_tracks(const Result& result, CsvRows& rows) {
  for (const Track& track : result.tracks) {
    rows.start_row();
    rows.add(track.id, track.point.x, track.point.y, track.age);
    rows.end_row();
  }
}

const char* const transform_columns = "matches,inliers,h11,h12,h13,h21,h22,h23,h31,h32,h33";

}  // namespace

std::unique_ptr<TableSink> make_keypoint_csv(AtomicFile& file, bool has_descriptors) {
  const std::string columns = "x,y,size,angle,response,octave";
  return std::make_unique<CsvSink>(file, has_descriptors ? columns + ",descriptor" : columns,
                                   add_keypoints);
}

std::unique_ptr<TableSink> make_match_csv(AtomicFile& file) {
  return std::make_unique<CsvSink>(file, "index,x,y,other_index,other_x,other_y,distance,inlier",
                                   add_pairs);
}

std::unique_ptr<TableSink> make_transform_csv(AtomicFile& file) {
  return std::make_unique<CsvSink>(file, transform_columns, add_transform);
}

std::unique_ptr<TableSink> make_alignment_csv(AtomicFile& file) {
  return std::make_unique<CsvSink>(file, std::string(transform_columns) + ",score", add_alignment);
}

std::unique_ptr<TableSink> make_track_csv(AtomicFile& file) {
  return std::make_unique<CsvSink>(file, "id,x,y,age", add_tracks);
}

}  // namespace fourcorner::io
