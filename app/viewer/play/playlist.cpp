#include "viewer/play/playlist.hpp"

#include <algorithm>

#include "core/passwords.hpp"
#include "fourcorner/error.hpp"
#include "io/inputs.hpp"

namespace fourcorner::app::viewer {

std::optional<std::int64_t> Place::next_frame() const {
  if (!axes) return position.frame + 1;
  const std::vector<std::int64_t>& pages = axes->sequence_of(position.frame);
  const auto next = std::ranges::upper_bound(pages, position.frame);
  return next == pages.end() ? std::nullopt : std::optional(*next);
}

Playlist::Playlist(const std::string& input, Options options) : options_(std::move(options)) {
  if (io::kind_of(input) == io::InputKind::folder) {
    folder_ = input;
    for (const io::FolderEntry& entry : io::list_folder(input)) {
      if (entry.skip_reason.empty()) paths_.push_back(entry.path);
    }
    if (paths_.empty()) throw InputError(input + ": the folder has no images or videos");
    infos_.resize(paths_.size());
    axes_.resize(paths_.size());
    return;
  }
  paths_ = {input};
  infos_.resize(1);
  axes_.resize(1);
  try {
    open(0);
  } catch (const InputError& error) {
    throw InputError(without_passwords(input) + ": " + error.what());
  }
}

void Playlist::open(int file) {
  // A camera can be open only once.
  source_.reset();
  source_ = io::open_source(paths_[file], {options_}, io::ErrorText::cause);
  next_ = {file, 0};
  // Reading may have shown the true length.
  if (infos_[file]) return;
  infos_[file] = source_->info();
  const auto* const stack = dynamic_cast<const io::StackSource*>(source_.get());
  if (stack != nullptr && stack->places().size() > 1 && stack->places().front().planes > 0)
    axes_[file] = std::make_shared<Axes>(stack->places());
}

std::optional<Frame> Playlist::read(Position position, ImageAllocator& allocator) {
  if (!source_ || position.file != next_.file) open(position.file);
  SourceInfo& info = infos_[position.file].value();
  if (info.live) next_ = position;
  try {
    // Reading on is quicker than seeking for a short way.
    constexpr int short_way = 8;
    bool has_sought = false;
    if (position.frame < next_.frame || position.frame > next_.frame + short_way) {
      has_sought = source_->seek(position.frame);
      if (has_sought) {
        next_ = position;
      } else {
        open(position.file);
      }
    }
    Frame frame;
    for (; next_.frame <= position.frame; ++next_.frame) {
      if (source_->read(frame, allocator)) continue;
      // After a seek, all that is known is that the file ends somewhere before.
      info.frame_count = has_sought ? length_below(next_.frame, allocator) : next_.frame;
      return std::nullopt;
    }
    if (info.frame_count != 0) info.frame_count = std::max(info.frame_count, next_.frame);
    return frame;
  } catch (...) {
    source_.reset();
    throw;
  }
}

std::int64_t Playlist::length_below(std::int64_t missing, ImageAllocator& allocator) {
  std::int64_t present = 0;
  Frame frame;
  while (missing - present > 1) {
    const std::int64_t middle = (present + missing) / 2;
    const bool has_sought = source_->seek(middle);
    (!has_sought || source_->read(frame, allocator) ? present : missing) = middle;
    if (!has_sought) open(next_.file);
  }
  source_.reset();
  return missing;
}

Place Playlist::place_of(Position position) const {
  const std::filesystem::path path = without_passwords(paths_[position.file]);
  Place place{position, files(), folder_.empty() ? path : path.lexically_relative(folder_),
              infos_[position.file].value_or(SourceInfo{.frame_count = 1})};
  place.path = paths_[position.file];
  if (position.frame < place.info.frame_count) place.axes = axes_[position.file];
  if (source_ && next_.file == position.file) place.warnings = source_->warnings();
  return place;
}

}  // namespace fourcorner::app::viewer
