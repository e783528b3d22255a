#include "io/recording/find.hpp"

#include <algorithm>
#include <mutex>
#include <opencv2/core/utility.hpp>

#include "io/file_format.hpp"
#include "io/inputs.hpp"
#include "io/recording/stack.hpp"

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
  const std::vector<double> seconds = seconds_in_names(files);
  const bool has_times = !seconds.empty() &&
                         std::ranges::adjacent_find(seconds, std::greater_equal()) == seconds.end();
  std::vector<Page> pages(files.size());
  for (int file = 0; file < std::ssize(files); ++file) {
    pages[file].id.file = file;
    if (has_times) pages[file].seconds = seconds[file];
  }
  return std::make_shared<Recording>(Recording::Kind::series, std::move(files), std::move(pages));
}

}  // namespace

std::vector<Member> find_recordings(const std::vector<std::string>& files, Links links) {
  // The same folder may be spelt in several ways.
  const auto normal = [here = fs::current_path()](const fs::path& file) {
    return (here / file).lexically_normal();
  };
  std::map<fs::path, std::size_t> indices;
  std::map<fs::path, std::vector<std::size_t>> by_folder;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i].empty()) continue;
    by_folder[indices.emplace(normal(files[i]), i).first->first.parent_path()].push_back(i);
  }
  std::vector<Member> members(files.size());
  const auto enrol = [&](const std::shared_ptr<const Recording>& recording) {
    for (int file = 0; file < std::ssize(recording->files()); ++file) {
      const auto index = indices.find(normal(recording->files()[file]));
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

  for (const auto& [folder, inside] : by_folder) {
    const auto alone = [&, all = inside] {
      std::vector<std::size_t> found;
      std::ranges::copy_if(all, std::back_inserter(found), [&](std::size_t i) {
        return members[i].recording && !members[i].has_siblings();
      });
      return found;
    };
    if (!alone().empty()) std::ranges::for_each(companion_sets(folder), enrol);
    std::vector<const Recording*> own;
    for (const std::size_t i : alone()) own.push_back(members[i].recording.get());
    std::ranges::for_each(join_by_names(own, links), enrol);
    std::vector<std::string> images;
    for (const std::size_t i : alone()) {
      const Recording& recording = *members[i].recording;
      if (recording.is_one_image()) images.push_back(files[i]);
      if (recording.described_by.empty()) members[i] = {};
    }
    if (images.size() > 1) enrol(series_of(std::move(images)));
  }
  return members;
}

}  // namespace fourcorner::io
