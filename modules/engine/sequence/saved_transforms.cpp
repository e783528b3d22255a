#include "engine/sequence/saved_transforms.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <numeric>
#include <opencv2/core.hpp>

#include "core/transform_table.hpp"

namespace fourcorner::sequence {
namespace {

namespace fs = std::filesystem;

bool agree(const cv::Mat1d& table, std::int64_t a, std::int64_t b) {
  return std::memcmp(table.ptr(static_cast<int>(a)), table.ptr(static_cast<int>(b)),
                     TransformColumns::score * sizeof(double)) == 0;
}

/// Returns how many rows in a row always share their transform, or 0 if all rows do. Only a table
/// with scores was measured, and any other may repeat itself.
int rows_alike(const cv::Mat1d& table) {
  if (std::isnan(table(0, TransformColumns::score))) return 0;
  int length = 0;
  for (int i = 1; i < table.rows; ++i) {
    if (!agree(table, i - 1, i)) length = std::gcd(length, i);
  }
  return length == 0 ? 0 : std::gcd(length, table.rows);
}

}  // namespace

void SavedTransforms::check() {
  if (std::error_code absent; !fs::is_directory(from_, absent))
    with_image(
        images_, "align.from", from_, [](const NamedImage&) {}, Named::transforms);
}

void SavedTransforms::load(const std::string& path) {
  if (path == path_) return;
  try {
    const cv::Mat table = images_(path, Named::transforms).single();
    if (table.cols != TransformColumns::count || table.type() != CV_64F)
      throw InputError("expected eight doubles for each frame");
    table_ = table;
    rows_alike_ = rows_alike(table_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("align.from: {}: {}", path, error.what()));
  }
  path_ = path;
}

Alignment SavedTransforms::row(std::int64_t number) const {
  if (number >= table_.rows)
    throw InputError(fmt::format("it has more frames than {} has transforms for", path_));
  const double* const values = table_[static_cast<int>(number)];
  const cv::Matx23d transform(values + TransformColumns::matrix);
  Alignment alignment;
  if (!std::isnan(values[TransformColumns::dz])) alignment.dz = values[TransformColumns::dz];
  if (!cv::checkRange(transform)) return alignment;
  if (!std::isnormal(cv::determinant(transform.get_minor<2, 2>(0, 0))))
    throw InputError(
        fmt::format("the transform of frame {} in {} leaves no picture", number, path_));
  alignment.found = true;
  alignment.transform = alignment.warp = transform;
  alignment.score = static_cast<float>(std::fmax(values[TransformColumns::score], 0));
  return alignment;
}

Alignment SavedTransforms::of_frame(std::int64_t number) {
  load(from_);
  return row(number);
}

/// A table of twice the times has as many rows as a second channel needs, but those would differ.
bool SavedTransforms::has_row_for_each_page(const Recording& recording, int file) const {
  const std::span<const Page> pages = recording.pages_of(file);
  return table_.rows == std::ssize(pages) &&
         rows_alike_ <= recording.lengths()[1] * recording.lengths()[2] &&
         std::ranges::all_of(pages, [&](const Page& page) {
           const PageId leader =
               recording.moved(page.id, &StackPlace::channel, 0).value_or(page.id);
           return leader.file != file || (std::max(leader.frame, page.id.frame) < table_.rows &&
                                          agree(table_, leader.frame, page.id.frame));
         });
}

/// The table does not name its axes, but the rows of one time all have one transform. Returns 0 if
/// no order of the axes gives that.
int SavedTransforms::stride_of_time(std::int64_t times) const {
  const std::int64_t each = table_.rows % times == 0 ? table_.rows / times : 0;
  // No two moments are measured to have exactly one transform.
  for (int stride = static_cast<int>(each); stride >= std::max(rows_alike_, 1); --stride) {
    bool fits = each % stride == 0;
    for (int i = 0; fits && i < table_.rows; ++i)
      fits = agree(table_, i, i / stride % times * stride);
    if (fits) return stride;
  }
  return 0;
}

Alignment SavedTransforms::of_page(const Recording& recording, PageId page) {
  const auto [time, times] = recording.rank_of(page);
  if (fitted_ != std::pair(page.file, times)) {
    const fs::path namesake =
        from_ / fs::path(recording.files()[page.file]).filename().replace_extension(".csv");
    std::error_code absent;
    const bool has_own = fs::exists(namesake, absent);
    // All of a folder's tables can only be those of a recording in many files.
    const bool needs_own = recording.files().size() == 1 && fs::is_directory(from_, absent);
    load(has_own || needs_own ? namesake.string() : from_);
    const bool is_video = recording.kind() == Recording::Kind::video;
    const bool is_part = has_own && recording.files().size() > 1;
    stride_ = is_video ? std::max(rows_alike_, 1) : is_part ? 0 : stride_of_time(times);
    const bool is_of_file = has_own || recording.files().size() == 1;
    if (stride_ == 0 && (!is_of_file || !has_row_for_each_page(recording, page.file)))
      throw InputError(fmt::format("it has {} time points, which the {} rows of {} do not fit",
                                   times, table_.rows, path_));
    fitted_ = {page.file, times};
  }
  return row(stride_ == 0 ? page.frame : time * stride_);
}

}  // namespace fourcorner::sequence
