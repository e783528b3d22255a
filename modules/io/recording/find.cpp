#include "io/recording/find.hpp"

#include <algorithm>
#include <mutex>
#include <opencv2/core/utility.hpp>

#include "io/file_format.hpp"
#include "io/inputs.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;

/// What the file itself says, which is nothing for a video. A damaged file keeps its place among
/// the single images, and says what is wrong when it is read.
Member own_member(const std::string& file) noexcept {
  try {
    if (!fs::is_regular_file(file)) return {};
    const FileFormat::Content content = format_of(file).content;
    if (content == FileFormat::Content::video || content == FileFormat::Content::other) return {};
    if (content == FileFormat::Content::pages)
      return InputSource(file, {}, ErrorText::cause, {}, false).member();
  } catch (...) {
    if (has_video_extension(file)) return {};
  }
  return {std::make_shared<Recording>(file, SourceInfo{.frame_count = 1})};
}

/// Times count only if all names have one, and they rise.
std::shared_ptr<Recording> series_of(std::vector<std::string> files) {
  std::vector<Page> pages(files.size());
  bool has_times = true;
  for (int file = 0; file < std::ssize(files); ++file) {
    pages[file] = {.id = {file},
                   .seconds = has_times ? seconds_in_name(files[file]) : std::nullopt};
    has_times = pages[file].seconds && (file == 0 || pages[file].seconds > pages[file - 1].seconds);
  }
  for (Page& page : pages) page.seconds = has_times ? page.seconds : std::nullopt;
  return std::make_shared<Recording>(Recording::Kind::series, std::move(files), std::move(pages));
}

}  // namespace

std::vector<Member> find_recordings(const std::vector<std::string>& files, bool needs_whole_sets) {
  std::map<std::string, std::size_t> indices;
  for (std::size_t i = 0; i < files.size(); ++i) indices.emplace(files[i], i);
  std::vector<Member> members(files.size());
  const auto enrol = [&](const std::shared_ptr<const Recording>& recording) {
    for (int file = 0; file < std::ssize(recording->files()); ++file) {
      const auto index = indices.find(recording->files()[file]);
      if (index != indices.end() && !members[index->second].has_siblings())
        members[index->second] = {recording, file};
    }
  };
  // The first file of an OME set that is looked at speaks for the rest, which are then not opened.
  std::mutex mutex;
  cv::parallel_for_({0, static_cast<int>(files.size())}, [&](const cv::Range& range) {
    for (int i = range.start; i < range.end; ++i) {
      std::unique_lock lock(mutex);
      if (files[i].empty() || members[i].recording) continue;
      lock.unlock();
      const Member own = own_member(files[i]);
      lock.lock();
      if (own.recording && !members[i].recording) enrol(own.recording);
    }
  });

  const auto stands_alone = [](const Member& member) {
    return member.recording && !member.has_siblings();
  };
  std::map<std::string, std::vector<const Recording*>> by_pattern;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (stands_alone(members[i]))
      by_pattern[axis_pattern(files[i])].push_back(members[i].recording.get());
  }
  for (const auto& [pattern, parts] : by_pattern) {
    const auto joined = pattern.empty() || parts.size() < 2 ? nullptr : join_by_names(parts);
    if (joined && !needs_whole_sets) joined->missing.clear();
    if (joined) enrol(joined);
  }
  std::map<fs::path, std::vector<std::string>> by_folder;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!stands_alone(members[i])) continue;
    const Recording& own = *members[i].recording;
    if (own.pages().size() <= 1 && own.rank_of({}).second == 1)
      by_folder[fs::path(files[i]).parent_path()].push_back(files[i]);
    if (own.described_by.empty()) members[i] = {};
  }
  for (auto& [folder, images] : by_folder) {
    if (images.size() > 1) enrol(series_of(std::move(images)));
  }
  return members;
}

}  // namespace fourcorner::io
