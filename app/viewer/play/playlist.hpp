#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fourcorner/source.hpp"
#include "viewer/play/axes.hpp"

namespace fourcorner::app::viewer {

struct Position {
  int file = 0;
  std::int64_t frame = 0;
  auto operator<=>(const Position&) const = default;
};

/// Where a frame came from.
struct Place {
  Position position{};
  int files = 1;
  std::string name{};
  SourceInfo info{};
  std::string error{};  ///< Set if the frame could not be read.
  std::string path{};   ///< As it can be opened, and so with any password.
  std::shared_ptr<const Axes> axes{};
  std::vector<std::string> warnings{};

  /// The frame of this file that plays after it. A hyperstack stays in its channel.
  std::optional<std::int64_t> next_frame() const;
  /// Whether there is anything to move through.
  bool has_timeline() const { return files > 1 || info.frame_count != 1; }
};

/// The frames of an input, by position. Only a folder has more than one file.
class Playlist {
 public:
  /// Throws InputError, naming the input, if that cannot be opened.
  Playlist(const std::string& input, Options options);

  int files() const { return static_cast<int>(paths_.size()); }
  /// Nothing if the file ends before that frame. Throws InputError, with the cause alone.
  std::optional<Frame> read(Position position, ImageAllocator& allocator);
  /// Complete once that file has been read from.
  Place place_of(Position position) const;

 private:
  void open(int file);
  /// Finds the length of the open file by halving, given a frame that it does not have.
  std::int64_t length_below(std::int64_t missing, ImageAllocator& allocator);

  Options options_;
  std::string folder_;
  std::vector<std::string> paths_;
  std::vector<std::optional<SourceInfo>> infos_;
  std::vector<std::shared_ptr<const Axes>> axes_;
  std::unique_ptr<Source> source_;
  Position next_;
};

}  // namespace fourcorner::app::viewer
