#pragma once

// The axes of a stack, as ImageJ, OME and tifffile describe them in a TIFF's first page.

#include "fourcorner/source.hpp"
#include "io/file_tags.hpp"

namespace fourcorner::io {

enum class StackKind { plain, imagej, ome, tifffile };

StackKind kind_of_stack(const std::string& description);

/// How many pages the description has, which a file that lists only one holds behind that; or 0.
std::int64_t pages_behind_one_directory(const std::string& description, std::int64_t page_samples);

/// The file to which an OME-TIFF of a set leaves its description; or "".
std::string ome_metadata_file(const std::string& description);

struct PagePlace {
  StackPlace place{};
  int planes = 0;  ///< As `ImageInfo::planes`.
};

/// One for each page; none if the description gives no axes, or does not fit that many pages.
/// `of_set` is the description in that other file, if there is one.
std::vector<PagePlace> places_in_stack(const std::string& description, std::int64_t pages,
                                       const std::string& of_set);

/// A file that knows where its pages lie before they are read.
class StackSource : public Source {
 public:
  /// As `places_in_stack` gives them.
  virtual const std::vector<PagePlace>& places() const = 0;
};

/// How a result differs from the stack that it was made from.
struct StackChange {
  std::string file_name;
  std::map<std::int64_t, int> types;  ///< OpenCV's, from each page on where it changes.
  bool turned_grey;                   ///< The first page.
  bool is_planar;
  bool lost_pages;
  double zoom;  ///< The first page's.
};

/// The description for the result. Whatever later pages bring, it grows by less than a sixteenth.
std::string restate_stack(const std::string& description, const StackChange& change,
                          Warnings& warnings);

}  // namespace fourcorner::io
