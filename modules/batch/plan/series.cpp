#include "batch/plan/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"
#include "io/checksum.hpp"
#include "io/file_format.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

bool can_found(const Job* job) {
  try {
    if (!fs::is_regular_file(job->input)) return false;
    const auto source = open_source(job->input);
    FramePool pool;
    Frame frame;
    if (!is_single_image(source->info()) || !source->read(frame, pool)) return false;
    const cv::Mat& image = frame.image;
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

std::uint32_t with_state_of(const Job& job, std::uint32_t crc) {
  return io::crc32_of(fmt::format("{} {}", job.fingerprint.bytes, job.fingerprint.modified_ns),
                      crc);
}

void link(const std::vector<Job*>& members, Context context) {
  if (members.size() < 2) return;
  const auto series = std::make_shared<Series>();
  if (context.founder)
    series->founder = std::find_if(members.begin(), members.end(), can_found) - members.begin();
  std::uint32_t of_all = 0;
  for (const Job* job : members) {
    series->inputs.push_back(job->input);
    if (context.all_after) of_all = with_state_of(*job, of_all);
  }
  std::uint32_t of_earlier = 0;
  for (std::size_t place = 0; place < members.size(); ++place) {
    Job& job = *members[place];
    job.series = series;
    job.place = place;
    job.context_stamp = of_all ^ of_earlier;
    if (context.previous && place > 0)
      job.context_stamp ^= members[place - 1]->fingerprint.modified_ns;
    if (!context.all_after && (context.all_before || (context.founder && place == series->founder)))
      of_earlier = with_state_of(job, of_earlier);
  }
}

}  // namespace

Context Context::of(const Options& options) {
  const AlignTarget against = aligns(options) ? options.align.against : AlignTarget::reference;
  const bool smooths = aligns(options) && options.align.smooth > 0;
  return {.previous = options.features.match.against == MatchTarget::previous,
          .founder = against == AlignTarget::first,
          .all_before = tracks(options) || smooths || against == AlignTarget::previous ||
                        against == AlignTarget::mean,
          .all_after = smooths};
}

void link_series(std::vector<Job>& jobs, const Options& options) {
  const Context context = Context::of(options);
  if (context == Context{}) return;
  std::vector<Job*> members;
  for (Job& job : jobs) {
    if (!job.skip_reason.empty()) continue;
    // A video ends a run of matches, but motion goes on past it.
    if (!context.previous && io::has_video_extension(job.input)) continue;
    const bool is_file = job.kind == io::InputKind::file;
    if (!is_file || (!members.empty() && fs::path(members.back()->input).parent_path() !=
                                             fs::path(job.input).parent_path())) {
      link(members, context);
      members.clear();
    }
    if (is_file) members.push_back(&job);
  }
  link(members, context);
}

}  // namespace fourcorner::batch
