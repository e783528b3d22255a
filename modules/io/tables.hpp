#pragma once

#include <functional>
#include <memory>

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::io {

/// A stack or a folder plays at a nominal rate, but a table has the time at which a frame was
/// taken.
inline double table_time(const Frame& frame) { return frame.info.seconds.value_or(frame.time); }

/// Writes a table into an AtomicFile, which must outlive it and which its owner commits.
class TableSink {
 public:
  virtual ~TableSink() = default;
  virtual void write(const Result& result) = 0;
  /// Adds the frames of a table that a sink of the same kind has written.
  virtual void append(const std::filesystem::path& table) = 0;
  /// Makes the file a whole table of the frames so far. More may follow.
  virtual void flush() {}
};

/// For a product that is a table. `file` makes one with the extension that it is given.
std::unique_ptr<TableSink> open_table(Product product, const Options& options, const Result& first,
                                      const std::function<AtomicFile&(const char*)>& file);
/// For the other products.
std::pair<cv::Mat, ImageInfo> picture_of(Product product, const Result& result);

std::unique_ptr<TableSink> make_keypoint_csv(AtomicFile& file, bool has_descriptors);
std::unique_ptr<TableSink> make_keypoint_npy(AtomicFile& file, bool has_descriptors);
std::unique_ptr<TableSink> make_keypoint_yaml(AtomicFile& file, bool has_descriptors);
std::unique_ptr<TableSink> make_match_csv(AtomicFile& file);
std::unique_ptr<TableSink> make_transform_csv(AtomicFile& file, MatchModel model);
/// The same columns with a score in place of the model, from `Result::alignment`.
std::unique_ptr<TableSink> make_alignment_csv(AtomicFile& file, bool has_dz);
std::unique_ptr<TableSink> make_track_csv(AtomicFile& file, bool has_descriptors);

/// Returns one line of JSON, with the frame and those of its tables that the settings save.
std::string json_line(const Options& options, const Result& result);

/// Reads an alignment's table, or all those of a folder as one, into the `TransformColumns`. Throws
/// InputError, with the cause alone.
cv::Mat1d read_transforms(const std::filesystem::path& path);

}  // namespace fourcorner::io
