#include "python/part_runner.hpp"

#include <set>

#include "core/frame_rules.hpp"
#include "core/transform_table.hpp"
#include "engine/processor_access.hpp"
#include "engine/sequence/recording_aligner.hpp"
#include "engine/sequence/state.hpp"
#include "engine/sequence/survey.hpp"
#include "python/interruptible.hpp"
#include "python/pickled_survey.hpp"

namespace fourcorner::python {
namespace {

std::shared_ptr<const Recording> recording_with(int times, int planes) {
  std::vector<Page> pages(std::size_t{1} * times * planes);
  for (int i = 0; i < std::ssize(pages); ++i) {
    pages[i].id.frame = i;
    pages[i].place.time = i / planes;
    pages[i].place.plane = i % planes;
  }
  return std::make_shared<Recording>(Recording::Kind::axes, std::vector<std::string>(1),
                                     std::move(pages));
}

}  // namespace

PartRunner::PartRunner(Recipe recipe, ImageInfo stated, int times, int planes, double rate)
    : recipe_(std::move(recipe)),
      stated_(std::move(stated)),
      planes_(planes),
      rate_(rate),
      recording_(recording_with(times, planes)),
      processor_(ProcessorAccess::make(recipe_.options, recipe_.images)) {}

/// The frames are copies, so that no thread of the engine's holds one of Python's arrays.
FetchFrame PartRunner::through(const nb::callable& fetch) {
  return [this, &fetch](PageId page) {
    const nb::gil_scoped_acquire gil;
    const std::int64_t time = page.frame / planes_;
    const Frames given(nb::cast<Array>(fetch(time, page.frame % planes_)), recipe_.is_rgb);
    Frame frame{processor_.allocate(given.size(), given.type())};
    run_without_gil([&] { given.at(0, processor_).image.copyTo(frame.image); });
    frame.time = rate_ > 0 ? static_cast<double>(time) / rate_ : 0;
    frame.info = stated_;
    recording_->describe(page, frame);
    frame.info.place.channel = stated_.place.channel;
    return frame;
  };
}

void PartRunner::pass(const std::vector<PageId>& pages, const FetchFrame& read,
                      const std::function<void(PageId, const Result&)>& take) {
  const auto sequence = std::make_shared<SequenceState>();
  auto next = pages.begin();
  for (const PageId page : pages) {
    for (; next != pages.end() && processor_.in_flight() < processor_.capacity(); ++next)
      ProcessorAccess::submit(processor_, read(*next).value_or(Frame{}), sequence, false);
    take(page, processor_.collect());
  }
}

std::vector<std::string> PartRunner::fill(std::array<int, 2> start, const FetchFrame& read,
                                          const Array& out) {
  const Frames target(out, recipe_.is_rgb);
  const auto times = static_cast<int>(out.shape(0));
  const auto planes = static_cast<int>(out.shape(1));
  std::vector<PageId> pages;
  pages.reserve(target.count());
  for (int i = 0; i < times * planes; ++i)
    pages.push_back(page_of(start[0] + i % times, start[1] + i / times));
  std::set<std::string> warnings;
  run_without_gil([&] {
    pass(pages, read, [&](PageId page, const Result& result) {
      CV_Assert(result.filtered.size() == target.size() && result.filtered.type() == target.type());
      const std::int64_t index =
          (page.frame / planes_ - start[0]) * planes + page.frame % planes_ - start[1];
      cv::Mat place(target.size(), target.type(),
                    static_cast<std::byte*>(const_cast<void*>(out.data())) +
                        index * (out.nbytes() / target.count()));
      target.copy_back(result.filtered, place);
      warnings.insert(result.warnings.begin(), result.warnings.end());
    });
  });
  return {warnings.begin(), warnings.end()};
}

nb::list PartRunner::survey(int plane, const nb::callable& fetch) {
  const FetchFrame stored = through(fetch);
  Frame frame;
  run_without_gil([&] {
    sequence::ContextReader(recipe_.options, recipe_.images, recording_)
        .add_survey(frame, page_of(0, plane), stored);
  });
  return pickled(frame.context && frame.context->surveyed ? *frame.context->surveyed : Surveyed{},
                 recipe_.options);
}

std::vector<std::string> PartRunner::filter(std::array<int, 2> start, const nb::callable& fetch,
                                            const std::vector<nb::list>& surveys,
                                            const Array& out) {
  sequence::ContextReader context(recipe_.options, recipe_.images, recording_);
  for (int i = 0; i < std::ssize(surveys); ++i)
    context.adopt_survey(page_of(0, start[1] + i), unpickled(surveys[i], recipe_.options));
  const FetchFrame stored = through(fetch);
  return fill(
      start, [&](PageId page) { return context.read(page, stored); }, out);
}

PartRunner::Rows PartRunner::measure(const nb::callable& fetch) {
  const Options& options = recipe_.options;
  const FetchFrame stored = through(fetch);
  std::vector<PageId> pages(recording_->lengths()[0]);
  for (int time = 0; time < std::ssize(pages); ++time) pages[time] = page_of(time, 0);
  sequence::AlignmentSurvey measured(recording_, options.align);
  run_without_gil([&] {
    sequence::ContextReader context(options, recipe_.images, recording_);
    sequence::RecordingAligner aligner(options, recipe_.images, false);
    aligner.start(recording_);
    const auto read = [&](PageId page) {
      if (!sequence::RecordingAligner::takes(options, *recording_))
        return context.read(page, stored);
      Frame frame = stored(page).value_or(Frame{});
      frame.alignment = aligner.alignment_of(page, frame, stored);
      return std::optional(frame);
    };
    processor_.set_options(sequence::AlignmentSurvey::only_measuring(options));
    pass(pages, read, [&](PageId page, const Result& result) { measured.add(page, result); });
    measured.finish();
  });
  Rows rows;
  for (const PageId page : pages) {
    const Alignment own = measured.alignment_of(page);
    std::vector<double>& row = rows.emplace_back(TransformColumns::count + 6, NAN);
    if (own.found || options.align.smooth > 0) std::ranges::copy(own.warp.val, row.begin());
    if (own.found) std::ranges::copy(own.transform.val, row.begin() + TransformColumns::count);
    row[TransformColumns::dz] = own.dz.value_or(NAN);
    const cv::Rect2d crop = own.crop;
    row.insert(row.end(), {own.zoom, crop.x, crop.y, crop.width, crop.height});
  }
  return rows;
}

std::vector<std::string> PartRunner::move(std::array<int, 2> start, const nb::callable& fetch,
                                          const Rows& rows, const Array& out) {
  cv::Mat1d table(static_cast<int>(rows.size()), TransformColumns::count);
  for (int i = 0; i < table.rows; ++i) std::copy_n(rows[i].begin(), table.cols, table[i]);
  Options options = recipe_.options;
  options.align = {};
  options.align.model = AlignModel::affine;
  options.align.interpolation = recipe_.options.align.interpolation;
  processor_.set_options(options);
  options.align.from = "<transforms>";
  sequence::RecordingAligner aligner(
      options, [&](const std::string& /*name*/, Named /*kind*/) { return NamedImage{{{table}}}; },
      false);
  aligner.start(recording_);
  const FetchFrame stored = through(fetch);
  return fill(
      start, [&](PageId page) { return aligner.read(page, stored); }, out);
}

}  // namespace fourcorner::python
