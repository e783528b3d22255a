#include "python/results.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/frame_rules.hpp"
#include "filter/report.hpp"
#include "python/interruptible.hpp"

namespace fourcorner::python {
namespace {

class Table {
 public:
  template <class... Fields>
  void add(const Fields&... fields) {
    (bytes_.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  }
  /// As the files' rows, it starts with the frame and its time.
  template <class... Fields>
  void add_row(const Result& result, const Fields&... fields) {
    end_row();
    add(result.input.index, result.input.time, fields...);
  }
  nb::bytearray bytes() {
    end_row();
    return nb::bytearray(bytes_.data(), bytes_.size());
  }

 private:
  /// PyTorch takes a column only if its stride is a multiple of its size.
  void end_row() { bytes_.resize((bytes_.size() + 7) / 8 * 8); }

  std::string bytes_;
};

/// The place of the next frame's image in a stack of all of them.
cv::Mat next_plane(cv::Mat& stack, const cv::Mat& image, std::size_t index, std::size_t count) {
  if (index == 0) stack.create({static_cast<int>(count), image.rows, image.cols}, image.type());
  return {image.size(), image.type(), stack.ptr(static_cast<int>(index))};
}

using Descriptor = std::array<std::uint8_t, 32>;

/// A finding's word is cut to this.
using Word = std::array<char32_t, 16>;

void count_from_red(Finding& finding) {
  for (auto& [name, value] : finding.values) {
    if (name == "channel") value = 2 - std::get<int>(value);
  }
}

}  // namespace

std::map<std::string, std::vector<std::pair<std::string, std::string>>> columns_of_findings() {
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> kinds;
  for (const Finding& kind : filter::kinds_of_findings()) {
    for (const auto& [name, value] : kind.values) {
      if (std::holds_alternative<cv::Rect>(value)) {
        for (const char* part : {"x", "y", "width", "height"})
          kinds[kind.kind].emplace_back(part, "i4");
      } else {
        kinds[kind.kind].emplace_back(name, std::array{"f4", "i4", "U16"}.at(value.index()));
      }
    }
    kinds[kind.kind].emplace_back("confidence", "f4");
  }
  return kinds;
}

Results::Results(const Frames& frames, const Options& options, bool are_pinned)
    : count_(frames.count()),
      batch_(frames.batch()),
      are_pinned_(are_pinned),
      counts_from_red_(options.color == Color::keep && frames.must_swap(frames.type())),
      has_descriptors_(options.features.detector == Detector::orb),
      describes_tracks_(fourcorner::describes_tracks(options)),
      wants_fundamental_(options.features.match.model == MatchModel::fundamental),
      has_transforms_(aligns(options) || fourcorner::matches(options)) {}

void Results::add(const Frames& frames, Result result, ImageAllocator& heap) {
  if (const cv::Mat image = std::move(result.filtered); !image.empty()) {
    filtered_shape_ = frames.shape_for(image.type(), image.size());
    if (frames.count() > 1) {
      cv::Mat plane = next_plane(filtered_, image, results_.size(), count_);
      frames.copy_back(image, plane);
    } else if (are_pinned_ || frames.must_swap(image.type())) {
      filtered_ = heap.allocate(image.size(), image.type());
      frames.copy_back(image, filtered_);
    } else {
      filtered_ = image;
    }
  }
  add_tables(std::move(result));
}

void Results::add_later(Backlog::Claim result, std::weak_ptr<Backlog> backlog, bool may_warn) {
  pending_ = {std::move(result), std::move(backlog), may_warn};
}

const std::vector<Result>& Results::collected() {
  if (!pending_) return results_;
  // Without the GIL, another thread may get there first.
  const Pending pending = *pending_;
  run_without_gil([&] {
    if (const auto backlog = pending.backlog.lock()) backlog->collect_up_to(pending.result);
    pending.result->wait();
  });
  if (pending_) add_tables(pending.result->get());
  pending_.reset();
  return results_;
}

void Results::add_tables(Result result) {
  if (const cv::Mat image = std::move(result.spectrum); !image.empty())
    image.copyTo(next_plane(spectra_, image, results_.size(), count_));
  if (counts_from_red_) {
    std::ranges::for_each(result.findings, count_from_red);
    std::ranges::for_each(result.doubtful, count_from_red);
  }
  result.input = {.index = result.input.index, .time = result.input.time};
  results_.push_back(std::move(result));
}

nb::object Results::take_filtered() {
  if (filtered_shape_.empty()) return nb::none();
  return to_numpy(std::exchange(filtered_, {}), filtered_shape_);
}

std::vector<int> Results::crop() const {
  const cv::Rect part =
      results_.empty() ? cv::Rect() : results_[0].alignment.value_or(Alignment{}).crop;
  return part.empty() ? std::vector<int>() : std::vector{part.y, part.br().y, part.x, part.br().x};
}

nb::object Results::spectrum() {
  collected();
  if (spectra_.empty()) return nb::none();
  Shape shape = batch_;
  shape.push_back(spectra_.size[1]);
  shape.push_back(spectra_.size[2]);
  return to_numpy(spectra_, shape);
}

nb::bytearray Results::keypoints() {
  Table table;
  for (const Result& result : collected()) {
    for (int i = 0; i < std::ssize(result.keypoints); ++i) {
      const cv::KeyPoint& point = result.keypoints[i];
      table.add_row(result, point.pt, point.size, point.angle, point.response, point.octave);
      if (has_descriptors_) table.add(*result.descriptors.ptr<Descriptor>(i));
    }
  }
  return table.bytes();
}

nb::bytearray Results::matches() {
  Table table;
  for (const Result& result : collected()) {
    const Matches& matches = result.matches;
    for (std::size_t i = 0; i < matches.pairs.size(); ++i) {
      const cv::DMatch& pair = matches.pairs[i];
      table.add_row(result, pair.queryIdx, result.keypoints[pair.queryIdx].pt, pair.trainIdx,
                    matches.other_keypoints[pair.trainIdx].pt, pair.distance, matches.inliers[i]);
    }
  }
  return table.bytes();
}

nb::bytearray Results::tracks() {
  Table table;
  for (const Result& result : collected()) {
    for (int i = 0; i < std::ssize(result.tracks); ++i) {
      const Track& track = result.tracks[i];
      table.add_row(result, track.id, track.point, track.age, track.score);
      if (describes_tracks_) table.add(*result.track_descriptors.ptr<Descriptor>(i));
    }
  }
  return table.bytes();
}

nb::bytearray Results::findings(const std::string& kind, bool are_applied) {
  Table table;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      Word word{};
      std::copy_n(value.begin(), std::min(value.size(), word.size()), word.begin());
      table.add(word);
    } else {
      table.add(value);
    }
  };
  for (const Result& result : collected()) {
    for (const Finding& finding : are_applied ? result.findings : result.doubtful) {
      if (finding.kind != kind) continue;
      table.add_row(result);
      for (const auto& [name, value] : finding.values) std::visit(add, value);
      table.add(finding.confidence);
    }
  }
  return table.bytes();
}

nb::bytearray Results::transforms() {
  Table table;
  for (const Result& result : collected()) {
    const Matches& matches = result.matches;
    const cv::Mat& model = wants_fundamental_ ? matches.fundamental : matches.homography;
    if (result.alignment && result.alignment->found) {
      table.add(result.alignment->transform, 0.0, 0.0, 1.0);
    } else {
      table.add(result.alignment || model.empty() ? cv::Matx33d::all(NAN) : cv::Matx33d(model));
    }
    table.add(double{result.alignment ? result.alignment->score : NAN},
              result.alignment ? result.alignment->dz.value_or(NAN) : NAN);
    table.add(matches.fundamental.empty() ? cv::Matx33d::all(NAN)
                                          : cv::Matx33d(matches.fundamental));
  }
  return table.bytes();
}

bool Results::has_warnings() {
  if (pending_ && !pending_->may_warn) return false;
  return std::ranges::any_of(collected(),
                             [](const Result& result) { return !result.warnings.empty(); });
}

std::vector<std::vector<std::pair<std::string, std::string>>> Results::warnings() {
  std::vector<std::vector<std::pair<std::string, std::string>>> warnings;
  for (const Result& result : collected()) {
    auto& own = warnings.emplace_back();
    for (const Diagnostic& each : result.diagnostics) own.emplace_back(each.code, each.sentence);
  }
  return warnings;
}

}  // namespace fourcorner::python
