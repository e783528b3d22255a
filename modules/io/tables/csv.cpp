#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <opencv2/core/utility.hpp>
#include <span>
#include <vector>

#include "core/frame_rules.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

/// Rows of numbers that all start with their frame's index and time.
class Rows {
 public:
  static constexpr int capacity = 512;

  void start(const Frame& frame) {
    prefix_bytes_ = put(put(prefix_, frame.index), table_time(frame)) - prefix_;
    end_ = text_.get();
  }

  std::string_view text() const { return {text_.get(), end_}; }

  void start_row() {
    std::memcpy(end_, prefix_, sizeof prefix_);
    end_ += prefix_bytes_;
  }

  template <class... Numbers>
  void add(Numbers... values) {
    char* out = end_;
    ((out = put(out, values)), ...);
    end_ = out;
  }

  void add_blank() { *end_++ = ','; }

  void add_word(std::string_view word) {
    end_ = std::ranges::copy(word, end_).out;
    add_blank();
  }

  void add_hex(std::span<const std::uint8_t> bytes) {
    char* out = end_;
    for (const std::uint8_t byte : bytes) {
      *out++ = "0123456789abcdef"[byte >> 4];
      *out++ = "0123456789abcdef"[byte & 15];
    }
    end_ = out;
    add_blank();
  }

  void end_row() { end_[-1] = '\n'; }

 private:
  static constexpr std::ptrdiff_t max_number_bytes = 32;
  static constexpr std::ptrdiff_t max_row_bytes = 20 * max_number_bytes;

  /// Writes the fewest digits that read back exactly. Most values are whole, which is far quicker.
  template <class Number>
  static char* put(char* out, Number value) {
    char* const limit = out + max_number_bytes - 1;
    const bool fits = std::abs(static_cast<double>(value)) < 1e15;
    const auto whole = fits ? static_cast<long long>(value) : 0;
    out = static_cast<Number>(whole) == value ? std::to_chars(out, limit, whole).ptr
                                              : std::to_chars(out, limit, value).ptr;
    *out = ',';
    return out + 1;
  }

  std::unique_ptr<char[]> text_ = std::make_unique_for_overwrite<char[]>(capacity * max_row_bytes);
  char* end_ = nullptr;
  char prefix_[2 * max_number_bytes] = {};
  std::ptrdiff_t prefix_bytes_ = 0;
};

class CsvSink final : public TableSink {
 public:
  using CountRows = std::size_t (*)(const Result&);
  using AddRow = std::function<void(const Result&, int row, Rows&)>;

  CsvSink(AtomicFile& file, const std::string& columns, CountRows count_rows, AddRow add_row)
      : file_(file),
        header_("frame,time," + columns + "\n"),
        count_rows_(count_rows),
        add_row_(std::move(add_row)) {
    file_.write(header_);
  }

  void append(const std::filesystem::path& table) override {
    flush();
    file_.copy_from(table, header_.size());
  }

  /// One core spells numbers more slowly than a GPU finds them, so several share a long list.
  void write(const Result& result) override {
    const auto count = static_cast<int>(count_rows_(result));
    const auto at_once = static_cast<int>(pieces_.size()) * Rows::capacity;
    for (int first = 0; first < count; first += at_once) {
      const int pieces = (std::min(count - first, at_once) - 1) / Rows::capacity + 1;
      // One more thread meanwhile writes the rows before, which takes as long.
      const int writers = waiting_.size() >= 1 << 16 ? 1 : 0;
      cv::parallel_for_({0, writers + pieces}, [&](const cv::Range& own) {
        if (own.start < writers) flush();
        for (int piece = std::max(own.start - writers, 0); piece < own.end - writers; ++piece) {
          const int start = first + piece * Rows::capacity;
          spell(result, {start, std::min(start + Rows::capacity, count)}, pieces_.at(piece));
        }
      });
      for (const Rows& rows : std::span(pieces_).first(pieces)) waiting_ += rows.text();
    }
  }

  void flush() override {
    file_.write(waiting_);
    waiting_.clear();
  }

 private:
  void spell(const Result& result, cv::Range range, Rows& rows) const {
    rows.start(result.input);
    for (int row = range.start; row < range.end; ++row) {
      rows.start_row();
      add_row_(result, row, rows);
      rows.end_row();
    }
  }

  AtomicFile& file_;
  std::string header_;
  CountRows count_rows_;
  AddRow add_row_;
  std::vector<Rows> pieces_ = std::vector<Rows>(std::clamp(cv::getNumThreads(), 1, 16));
  std::string waiting_;
};

std::size_t one_row(const Result& /*result*/) { return 1; }

void add_descriptor(const cv::Mat& descriptors, int row, Rows& rows) {
  if (descriptors.rows > 0)
    rows.add_hex({descriptors.ptr(row), static_cast<std::size_t>(descriptors.cols)});
}

void add_keypoint(const Result& result, int row, Rows& rows) {
  const cv::KeyPoint& point = result.keypoints[row];
  rows.add(point.pt.x, point.pt.y, point.size, point.angle, point.response, point.octave);
  add_descriptor(result.descriptors, row, rows);
}

void add_pair(const Result& result, int row, Rows& rows) {
  const Matches& matches = result.matches;
  const cv::DMatch& pair = matches.pairs[row];
  const cv::Point2f here = result.keypoints[pair.queryIdx].pt;
  const cv::Point2f there = matches.other_keypoints[pair.trainIdx].pt;
  rows.add(pair.queryIdx, here.x, here.y, pair.trainIdx, there.x, there.y, pair.distance,
           int{matches.inliers[row]});
}

void add_transform(MatchModel model, const Result& result, int /*row*/, Rows& rows) {
  const Matches& matches = result.matches;
  rows.add(std::ssize(matches.pairs),
           std::count(matches.inliers.begin(), matches.inliers.end(), 1));
  const cv::Mat& matrix = matches.fundamental.empty() ? matches.homography : matches.fundamental;
  for (int i = 0; i < 9; ++i)
    matrix.empty() ? rows.add_blank() : rows.add(matrix.at<double>(i / 3, i % 3));
  rows.add_word(model_name(model, matches));
}

void add_alignment(const Result& result, int /*row*/, Rows& rows) {
  const Alignment alignment = result.alignment.value_or(Alignment{});
  rows.add(alignment.patches, alignment.inliers);
  for (int i = 0; i < 9; ++i) {
    const double last_row = i == 8 ? 1 : 0;
    alignment.found ? rows.add(i < 6 ? alignment.transform.val[i] : last_row) : rows.add_blank();
  }
  rows.add(alignment.score);
  if (alignment.dz) alignment.found ? rows.add(*alignment.dz) : rows.add_blank();
}

void add_track(const Result& result, int row, Rows& rows) {
  const Track& track = result.tracks[row];
  rows.add(track.id, track.point.x, track.point.y, track.age, track.score);
  add_descriptor(result.track_descriptors, row, rows);
}

const char* const transform_columns = "matches,inliers,h11,h12,h13,h21,h22,h23,h31,h32,h33";

}  // namespace

std::unique_ptr<TableSink> make_keypoint_csv(AtomicFile& file, bool has_descriptors) {
  const std::string columns = "x,y,size,angle,response,octave";
  return std::make_unique<CsvSink>(
      file, has_descriptors ? columns + ",descriptor" : columns,
      [](const Result& result) { return result.keypoints.size(); }, add_keypoint);
}

std::unique_ptr<TableSink> make_match_csv(AtomicFile& file) {
  return std::make_unique<CsvSink>(
      file, "index,x,y,other_index,other_x,other_y,distance,inlier",
      [](const Result& result) { return result.matches.pairs.size(); }, add_pair);
}

std::unique_ptr<TableSink> make_transform_csv(AtomicFile& file, MatchModel model) {
  return std::make_unique<CsvSink>(file, std::string(transform_columns) + ",model", one_row,
                                   std::bind_front(add_transform, model));
}

std::unique_ptr<TableSink> make_alignment_csv(AtomicFile& file, bool has_dz) {
  return std::make_unique<CsvSink>(
      file, std::string(transform_columns) + (has_dz ? ",score,dz" : ",score"), one_row,
      add_alignment);
}

std::unique_ptr<TableSink> make_track_csv(AtomicFile& file, bool has_descriptors) {
  const std::string columns = "id,x,y,age,score";
  return std::make_unique<CsvSink>(
      file, has_descriptors ? columns + ",descriptor" : columns,
      [](const Result& result) { return result.tracks.size(); }, add_track);
}

}  // namespace fourcorner::io
