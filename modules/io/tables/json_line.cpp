// A frame has thousands of points and two milliseconds, so no tree of values is built for it.

#include <fmt/compile.h>
#include <fmt/format.h>

#include "core/frame_rules.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

class Line {
 public:
  template <class Format, class... Values>
  void add(const Format& format, const Values&... values) {
    fmt::format_to(fmt::appender(text_), format, values...);
  }

  /// `add_members(i)` writes all but the braces.
  template <class Members>
  void add_list(const char* name, std::size_t count, Members add_members) {
    add(FMT_COMPILE(",\"{}\":["), name);
    for (int i = 0; i < static_cast<int>(count); ++i) {
      text_.append(std::string_view(i == 0 ? "{" : "},{"));
      add_members(i);
    }
    text_.append(std::string_view(count == 0 ? "]" : "}]"));
  }

  void add_descriptor(const cv::Mat& descriptors, int row) {
    if (descriptors.empty()) return;
    text_.append(std::string_view(",\"descriptor\":\""));
    for (int i = 0; i < descriptors.cols; ++i) add(FMT_COMPILE("{:02x}"), descriptors.ptr(row)[i]);
    text_.push_back('"');
  }

  void add_matrix(const char* name, const cv::Mat& matrix) {
    if (matrix.empty()) return add(FMT_COMPILE("\"{}\":null"), name);
    const cv::Matx33d m = matrix;
    add(FMT_COMPILE("\"{}\":[[{},{},{}],[{},{},{}],[{},{},{}]]"), name, m(0, 0), m(0, 1), m(0, 2),
        m(1, 0), m(1, 1), m(1, 2), m(2, 0), m(2, 1), m(2, 2));
  }

  std::string text() const { return fmt::to_string(text_); }

 private:
  fmt::memory_buffer text_;
};

void add_keypoints(const Result& result, Line& line) {
  line.add_list("keypoints", result.keypoints.size(), [&](int i) {
    const cv::KeyPoint& point = result.keypoints[i];
    // Only ORB's points have more to them than whole numbers.
    if (result.descriptors.empty())
      return line.add(FMT_COMPILE(R"("x":{},"y":{},"response":{})"), cvRound(point.pt.x),
                      cvRound(point.pt.y), cvRound(point.response));
    line.add(FMT_COMPILE(R"("x":{},"y":{},"size":{},"angle":{},"response":{},"octave":{})"),
             point.pt.x, point.pt.y, point.size, point.angle, point.response, point.octave);
    line.add_descriptor(result.descriptors, i);
  });
}

void add_tracks(const Result& result, Line& line) {
  line.add_list("tracks", result.tracks.size(), [&](int i) {
    const Track& track = result.tracks[i];
    line.add(FMT_COMPILE(R"("id":{},"x":{},"y":{},"age":{},"score":{})"), track.id, track.point.x,
             track.point.y, track.age, track.score);
    line.add_descriptor(result.track_descriptors, i);
  });
}

void add_matches(const Result& result, Line& line) {
  const Matches& matches = result.matches;
  line.add_list("matches", matches.pairs.size(), [&](int i) {
    const cv::DMatch& pair = matches.pairs[i];
    const cv::Point2f here = result.keypoints[pair.queryIdx].pt;
    const cv::Point2f there = matches.other_keypoints[pair.trainIdx].pt;
    line.add(
        FMT_COMPILE(
            R"("index":{},"x":{},"y":{},"other_index":{},"other_x":{},"other_y":{},"distance":{},"inlier":{})"),
        pair.queryIdx, here.x, here.y, pair.trainIdx, there.x, there.y, pair.distance,
        matches.inliers[i] != 0);
  });
}

void add_transform(const Options& options, const Result& result, Line& line) {
  line.add(FMT_COMPILE(",\"transform\":{{"));
  if (const std::optional<Alignment>& own = result.alignment) {
    cv::Mat matrix(own->transform);
    matrix.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
    line.add_matrix("matrix", own->found ? matrix : cv::Mat());
    return line.add(FMT_COMPILE(",\"score\":{}}}"), own->score);
  }
  const Matches& matches = result.matches;
  line.add_matrix("matrix", matches.fundamental.empty() ? matches.homography : matches.fundamental);
  line.add(FMT_COMPILE(",\"model\":\"{}\"}}"), model_name(options.features.match.model, matches));
}

}  // namespace

std::string json_line(const Options& options, const Result& result) {
  const OutputOptions& output = options.output;
  Line line;
  line.add(FMT_COMPILE(R"({{"frame":{},"time":{})"), result.input.index, table_time(result.input));
  if (detects(options) && output.saves(Product::keypoints)) add_keypoints(result, line);
  if (tracks(options)) add_tracks(result, line);
  if (matches(options)) add_matches(result, line);
  if (aligns(options) || matches(options)) add_transform(options, result, line);
  line.add(FMT_COMPILE(",\"codes\":["));
  for (const Diagnostic& each : result.diagnostics)
    line.add(FMT_COMPILE("{}\"{}\""), &each == result.diagnostics.data() ? "" : ",", each.code);
  return line.text() + "]}\n";
}

}  // namespace fourcorner::io
