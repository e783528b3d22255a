#include "batch/plan/context.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "core/frame_pool.hpp"
#include "core/products.hpp"
#include "engine/sequence/context.hpp"
#include "io/checksum.hpp"
#include "io/recording/find.hpp"

namespace fourcorner::batch {
namespace {

bool shows_anything(const Member& member, PageId page) {
  try {
    FramePool pool;
    const cv::Mat image = io::random_access(member, {}, pool)(page).value_or(Frame{}).image;
    for (int y = 0; y < image.rows; ++y) {
      for (int x = 0; x < image.cols; ++x) {
        if (std::memcmp(image.ptr(y, x), image.data, image.elemSize()) != 0) return true;
      }
    }
    return false;
  } catch (const Error&) {
    // Its own job will say what is wrong.
    return false;
  }
}

/// The name counts too, since another file of the same size and time can take one's place.
std::uint32_t crc_of_file(const std::filesystem::path& file) {
  const Fingerprint state = fingerprint_of(file);
  return io::crc32_of(
      fmt::format("{} {} {}", file.filename().string(), state.bytes, state.modified_ns));
}

/// What has been found out about one recording, for all its jobs.
struct Known {
  std::vector<std::uint32_t> of_file;
  std::vector<std::uint32_t> of_earlier{0};  ///< Each covers the files before that one.
  std::map<int, PageId> references;
};

}  // namespace

PageId reference_for(const Member& member, PageId page) {
  const Recording& recording = *member.recording;
  PageId candidate = recording.step(page, -recording.rank_of(page).first).value_or(page);
  while (recording.step(candidate, 1) && !shows_anything(member, candidate))
    candidate = recording.step(candidate, 1).value_or(page);
  return candidate;
}

void find_contexts(std::vector<Job>& jobs, const Options& options, bool has_volumes) {
  const sequence::Dependencies needs(options);
  const filter::OtherFrames frames = sequence::other_frames(options);
  const int stages = (needs.keeps_state() ? 1 : 0) + (has_volumes ? 1 : 0) +
                     (sequence::ContextReader::is_needed(options, CV_8U) ? 1 : 0);
  const bool has_tables = writes_any(options, false);
  std::vector<std::string> files(jobs.size());
  std::ranges::transform(jobs, files.begin(), [](const Job& job) {
    return job.kind == io::InputKind::file && job.skip_reason.empty() ? job.input : "";
  });
  const io::Links links = stages > 0 ? io::Links::sequences : io::Links::none;
  const auto members = io::find_recordings(files, has_volumes ? io::Links::volumes : links);
  std::map<const Recording*, Known> all_known;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    if (!members[i].recording) continue;
    job.member = members[i];
    const Recording& recording = *job.member.recording;
    Known& known = all_known[&recording];
    for (std::size_t file = known.of_file.size(); file < recording.files().size(); ++file) {
      known.of_file.push_back(stages > 0 ? crc_of_file(recording.files()[file]) : 0);
      known.of_earlier.push_back(
          io::crc32_of(std::to_string(known.of_file.back()), known.of_earlier.back()));
    }
    const auto reference = [&](PageId page) {
      const auto [found, is_new] = known.references.try_emplace(recording.place_of(page).sequence);
      return is_new ? found->second = reference_for(job.member, page) : found->second;
    };
    std::set<int> lead_in;
    std::set<int> read;
    for (const Page& page : recording.pages_of(job.member.file)) {
      for (const PageId other : needs.lead_in(recording, page.id, 1, reference))
        lead_in.insert(other.file);
      for (const PageId other : sequence::window_around(recording, page.id, frames))
        read.insert(other.file);
      if (!has_volumes) continue;
      for (const PageId other : recording.volume_of(page.id)) read.insert(other.file);
    }
    job.lead_in.assign(lead_in.begin(), lead_in.end());
    read.merge(lead_in);

    // Where one kind of dependency builds on another, every file counts.
    const bool needs_all = needs.all_after || (recording.kind() != Recording::Kind::series &&
                                               (stages > 1 || frames.surveyed > 0));
    const int last = std::max(job.member.file, read.empty() ? 0 : *read.rbegin());
    Frame first;
    recording.describe({job.member.file, 0}, first);
    const StackPlace& at = first.info.place;
    std::string context = fmt::format(
        "{} {} {}", at.channel,
        needs_all ? known.of_earlier.back() : known.of_earlier[needs.all_before ? last : 0],
        crc_of_file(recording.described_by));
    if (has_tables) context += fmt::format(" {} {}", first.index, first.info.seconds.value_or(0));
    read.erase(job.member.file);
    for (const int file : read) context += fmt::format(" {}", known.of_file[file]);
    // An image that takes nothing from its series has the 0 that it would have without any.
    const bool stands_alone = recording.kind() == Recording::Kind::series && !needs_all &&
                              read.empty() &&
                              (!has_tables || (first.index == 0 && !first.info.seconds));
    job.context_crc = stands_alone ? 0 : io::crc32_of(context);
  }
}

}  // namespace fourcorner::batch
