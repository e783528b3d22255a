#include "engine/chroma_filter.hpp"

#include "core/backend.hpp"
#include "core/chroma.hpp"
#include "core/frame_rules.hpp"
#include "engine/processor_access.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner {

static Frame plane_of(const Frame& frame, int index) {
  return {.image = frame.info.chroma->planes.at(index),
          .info = {.field_order = frame.info.field_order}};
}

bool ChromaFilter::takes(const Frame& frame, const Options& options) {
  return frame.info.chroma && filter::filters_chroma(options);
}

void ChromaFilter::submit(const Frame& frame, const Options& options, BackendChoice backend) {
  Options own = only_filtering(options, options.filters);
  own.backend = backend;
  own.output.depth = OutputDepth::same;
  own.missing = {.rule = MissingRule::none};
  if (!own.region.whole()) {
    const Chroma& chroma = *frame.info.chroma;
    const cv::Rect region = region_in(own.region, frame.size());
    const int left = region.x >> chroma.halves_across;
    const int top = region.y >> chroma.halves_down;
    own.region = {left, top, ((region.br().x - 1) >> chroma.halves_across) + 1 - left,
                  ((region.br().y - 1) >> chroma.halves_down) + 1 - top};
  }
  for (int index = 0; index < 2; ++index) {
    if (std::ssize(processors_) == index) processors_.push_back(ProcessorAccess::make(own, {}));
    if (own != options_) processors_[index].set_options(own);
    const auto context = std::make_shared<FrameContext>();
    for (const Frame& other : window_of(frame)) {
      if (other.info.chroma &&
          other.info.chroma->planes[0].size() == frame.info.chroma->planes[0].size())
        context->window.push_back(plane_of(other, index));
    }
    context->before = frame.context ? std::min<int>(frame.context->before,
                                                    static_cast<int>(context->window.size()))
                                    : 0;
    Frame plane = plane_of(frame, index);
    plane.context = context;
    processors_[index].submit(std::move(plane));
  }
  options_ = own;
}

std::array<Result, 2> ChromaFilter::collect() {
  return {processors_[0].collect(), processors_[1].collect()};
}

void ChromaFilter::add(const std::array<Result, 2>& planes, Result& result) {
  const auto chroma = std::make_shared<Chroma>(*result.info.chroma);
  for (int index = 0; index < 2; ++index) {
    chroma->planes.at(index) = planes.at(index).filtered;
    for (Finding each : planes.at(index).findings) {
      std::ranges::find(each.values, "part", [](auto& pair) { return pair.first; })->second =
          index + 1;
      result.findings.push_back(each);
    }
  }
  result.info.chroma = chroma;
}

}  // namespace fourcorner
