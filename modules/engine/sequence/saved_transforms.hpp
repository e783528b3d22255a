#pragma once

#include "core/recording.hpp"
#include "engine/named_image.hpp"

namespace fourcorner::sequence {

/// The alignments that `align.from` names, as they apply to another recording.
class SavedTransforms {
 public:
  SavedTransforms(NamedImages images, std::string from)
      : images_(std::move(images)), from_(std::move(from)) {}

  const std::string& from() const { return from_; }
  /// Throws SettingsError unless it can be read. A folder's tables are read when they are needed.
  void check();

  // These throw InputError if the table does not fit.

  /// For frames that come one by one.
  Alignment of_frame(std::int64_t number);
  /// The table may have other channels and planes than the recording, but must have its times.
  Alignment of_page(const Recording& recording, PageId page);

 private:
  void load(const std::string& path);
  Alignment row(std::int64_t number) const;
  bool has_row_for_each_page(const Recording& recording, int file) const;
  int stride_of_time(std::int64_t times) const;

  NamedImages images_;
  std::string from_;
  std::string path_;  ///< This is the table that is loaded.
  cv::Mat1d table_;
  int rows_alike_ = 0;
  /// They say how the table fits the file that was asked for last.
  std::pair<int, std::int64_t> fitted_{-1, 0};
  int stride_ = 0;  ///< So many rows lie between two times. It is 0 if each page has its own.
};

}  // namespace fourcorner::sequence
