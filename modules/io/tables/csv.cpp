#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "core/frame_rules.hpp"
#include "io/tables.hpp"

namespace fourcorner::io {
namespace {

/// Writes rows of numbers that all start with their frame's index and time.
class CsvSink final : public TableSink {
 public:
  using AddRows = std::function<void(const Result&, CsvSink&)>;

  CsvSink(AtomicFile& file, const std::string& columns, AddRows add_rows)
      : file_(file), header_("frame,time," + columns + "\n"), add_rows_(std::move(add_rows)) {
    file_.write(header_);
  }

  void append(const std::filesystem::path& table) override {
    flush();
    file_.copy_from(table, header_.size());
  }

  void write(const Result& result) override {
    prefix_bytes_ = put(put(prefix_, result.input.index), table_time(result.input)) - prefix_;
    add_rows_(result, *this);
  }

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

  void end_row() {
    end_[-1] = '\n';
    if (text_.data() + text_.size() - end_ < max_row_bytes) flush();
  }

  void flush() override {
    file_.write({text_.data(), end_});
    end_ = text_.data();
  }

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

  AtomicFile& file_;
  std::string header_;
  AddRows add_rows_;
  std::vector<char> text_ = std::vector<char>(1 << 16);
  char* end_ = text_.data();
  char prefix_[2 * max_number_bytes] = {};
  std::ptrdiff_t prefix_bytes_ = 0;
};

void add_keypoints(const Result& result, CsvSink& rows) {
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

void add_pairs(const Result& result, CsvSink& rows) {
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

void add_transform(MatchModel model, const Result& result, CsvSink& rows) {
  const Matches& matches = result.matches;
  rows.start_row();
  rows.add(std::ssize(matches.pairs),
           std::count(matches.inliers.begin(), matches.inliers.end(), 1));
  const cv::Mat& matrix = matches.fundamental.empty() ? matches.homography : matches.fundamental;
  for (int i = 0; i < 9; ++i)
    matrix.empty() ? rows.add_blank() : rows.add(matrix.at<double>(i / 3, i % 3));
  rows.add_word(model_name(model, matches));
  rows.end_row();
}

void add_alignment(const Result& result, CsvSink& rows) {
  const Alignment alignment = result.alignment.value_or(Alignment{});
  rows.start_row();
  rows.add(alignment.patches, alignment.inliers);
  for (int i = 0; i < 9; ++i) {
    const double last_row = i == 8 ? 1 : 0;
    alignment.found ? rows.add(i < 6 ? alignment.transform.val[i] : last_row) : rows.add_blank();
  }
  rows.add(alignment.score);
  if (alignment.dz) alignment.found ? rows.add(*alignment.dz) : rows.add_blank();
  rows.end_row();
}

void add_tracks(const Result& result, CsvSink& rows) {
  const cv::Mat& descriptors = result.track_descriptors;
  for (int i = 0; i < std::ssize(result.tracks); ++i) {
    const Track& track = result.tracks[i];
    rows.start_row();
    rows.add(track.id, track.point.x, track.point.y, track.age, table_score(track));
    if (descriptors.rows > 0)
      rows.add_hex({descriptors.ptr(i), static_cast<std::size_t>(descriptors.cols)});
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

std::unique_ptr<TableSink> make_transform_csv(AtomicFile& file, MatchModel model) {
  return std::make_unique<CsvSink>(file, std::string(transform_columns) + ",model",
                                   std::bind_front(add_transform, model));
}

std::unique_ptr<TableSink> make_alignment_csv(AtomicFile& file, bool has_dz) {
  return std::make_unique<CsvSink>(
      file, std::string(transform_columns) + (has_dz ? ",score,dz" : ",score"), add_alignment);
}

std::unique_ptr<TableSink> make_track_csv(AtomicFile& file, bool has_descriptors) {
  const std::string columns = "id,x,y,age,score";
  return std::make_unique<CsvSink>(file, has_descriptors ? columns + ",descriptor" : columns,
                                   add_tracks);
}

}  // namespace fourcorner::io
