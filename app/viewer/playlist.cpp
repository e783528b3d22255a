#include "viewer/playlist.hpp"

#include "fourcorner/error.hpp"
#include "fourcorner/io/inputs.hpp"

namespace fourcorner::app::viewer {

Playlist::Playlist(const std::string& input, Options options) : options_(std::move(options)) {
  if (io::kind_of(input) == io::InputKind::folder) {
    folder_ = input;
    for (const io::FolderEntry& entry : io::list_folder(input)) {
      if (entry.skip_reason.empty()) paths_.push_back(entry.path);
    }
    if (paths_.empty()) throw InputError(input + ": the folder has no images or videos");
    infos_.resize(paths_.size(), {.frame_count = 1});
    return;
  }
  paths_ = {input};
  infos_.resize(1);
  try {
    open(0);
  } catch (const InputError& error) {
    throw InputError(input + ": " + error.what());
  }
}

void Playlist::open(int file) {
  // A camera can be open only once.
  source_.reset();
  source_ = io::open_input(paths_[file], options_);
  infos_[file] = source_->info();
  next_ = {file, 0};
}

std::optional<Frame> Playlist::read(Position position, ImageAllocator& allocator) {
  if (!source_ || position.file != next_.file) open(position.file);
  SourceInfo& info = infos_[position.file];
  if (info.live) next_ = position;
  try {
    // Reading on is quicker than seeking for a short way.
    constexpr int short_way = 8;
    if (position.frame < next_.frame || position.frame > next_.frame + short_way) {
      if (source_->seek(position.frame)) {
        next_ = position;
      } else {
        open(position.file);
      }
    }
    Frame frame;
    for (; next_.frame <= position.frame; ++next_.frame) {
      if (source_->read(frame, allocator)) continue;
      info.frame_count = next_.frame;
      return std::nullopt;
    }
    if (info.frame_count != 0) info.frame_count = std::max(info.frame_count, next_.frame);
    return frame;
  } catch (...) {
    source_.reset();
    throw;
  }
}

Place Playlist::place_of(Position position) const {
  const std::filesystem::path path = paths_[position.file];
  return {position, files(), folder_.empty() ? path : path.lexically_relative(folder_),
          infos_[position.file]};
}

}  // namespace fourcorner::app::viewer
