#pragma once

// The axes of a stack, as ImageJ, OME and tifffile describe them in a TIFF's pages.

#include <filesystem>

#include "core/recording.hpp"
#include "io/file_tags.hpp"

namespace fourcorner::io {

enum class StackKind { plain, imagej, ome, tifffile };

StackKind kind_of_stack(const std::string& description);

/// How many pages the description has, which a file that lists only one holds behind that; or 0.
std::int64_t pages_behind_one_directory(const std::string& description, std::int64_t page_samples);

/// The scale that ImageJ states, in its description and the first page's resolution.
VoxelSize imagej_voxel_size(const std::string& description, const TiffDirectory& fields);

/// The recording that a TIFF belongs to, or none if it states no axes that fit its pages. Each
/// description is under the number of its page. Throws InputError if the file that has them is
/// gone.
Member member_of(const std::filesystem::path& file,
                 const std::map<std::int64_t, std::string>& descriptions, std::int64_t pages);

/// A file that knows where its pages lie before they are read.
class StackSource : public Source {
 public:
  virtual Member member() const = 0;
};

/// How a result differs from the stack that it was made from.
struct StackChange {
  std::string file_name;
  std::map<std::int64_t, int> types;  ///< OpenCV's type, from each page on where it changes.
  bool turned_grey;                   ///< This and the zoom are the first page's.
  bool is_planar;
  bool lost_pages;
  double zoom;
  std::vector<std::pair<cv::Size, cv::Size>> crops{};  ///< Each size was cut to the other.
};

/// The description for the result. Whatever later pages bring, it grows by less than a sixteenth.
std::string restate_stack(const std::string& description, const StackChange& change,
                          Warnings& warnings);

/// The sets that a folder's companion files describe. Their files may say nothing of it themselves.
std::vector<std::shared_ptr<const Recording>> companion_sets(const std::filesystem::path& folder);

/// An OME-TIFF's description, changed so that the results need no companion file. The set's first
/// file takes over the companion's text, and the others point to that file.
std::string with_companion(const std::filesystem::path& file, const std::string& description);

// The rest is shared by stack.cpp and ome.cpp.

/// Each has its letter and its length, and the fastest comes first.
using Axes = std::vector<std::pair<char, std::int64_t>>;

/// No stack has more, and a product of three cannot overflow.
inline constexpr std::int64_t max_pages = 1 << 20;

std::int64_t pages_along(const Axes& axes);
/// The page of that number along the axes. Any but T, Z and C count positions, from the given one.
Page page_along(const Axes& axes, std::int64_t number, int position);
/// 0 unless both are what a length can be.
double nanometres(std::string_view number, std::string_view unit, double times = 1);
/// The width of a pixel, or 0 if it is oblong, since no PSF is drawn for that. 0 is an unknown
/// height.
double if_square(double width, double height);
/// Nothing unless both are what a time can be.
std::optional<double> seconds_of(std::string_view number, std::string_view unit);

Member ome_member(const std::filesystem::path& file, const std::string& description,
                  std::int64_t pages);
std::string restate_ome(const std::string& description, const StackChange& change);

}  // namespace fourcorner::io
