#pragma once

#include "algo/mat_view.hpp"
#include "motion/align/bars.hpp"
#include "motion/align/state.hpp"
#include "motion/align/warp.hpp"

namespace fourcorner::motion {

template <class Executor, class T>
void put(Executor& executor, T value, T* place) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int, int) { *place = value; });
}

/// Makes the frame the reference, as `spline_at` sees it at rest.
template <class Executor>
void adopt(Executor& executor, const Pyramid& frame, const Pyramid& reference) {
  for (int index = 0; index < reference.count; ++index) {
    const Level from = frame.levels[index];
    const Level to = reference.levels[index];
    // A later frame of a folder may be smaller.
    draw_rows(
        executor, to, 1, 4, [=] FOURCORNER_DEVICE(int, int y, int begin, int end, float* row) {
          const int stop = y < from.size.height ? algo::clamp(from.size.width, begin, end) : begin;
          const float* const corner = from.at(-1, y - 1);
          const std::ptrdiff_t stride = from.stride;
          FOURCORNER_INDEPENDENT
          for (int x = begin; x < stop; ++x) row[x] = Blur<3, 4>::mean(corner + x, stride);
          for (int x = stop; x < end; ++x) row[x] = NAN;
        });
  }
}

template <class Executor>
void add_to_mean(Executor& executor, const Pyramid& frame, const AlignState* state,
                 const Pyramid& mean) {
  for (int index = 0; index < mean.count; ++index) {
    const Level from = frame.levels[index];
    const Level to = mean.levels[index];
    draw_levels(executor, to, 1, 8, [=] FOURCORNER_DEVICE(int, int x, int y) {
      const Spot at{static_cast<float>(x), static_cast<float>(y)};
      const float value = spline_at(from, at_level(state->adopted_by, index)(at));
      const float before = *to.at(x, y);
      if (state->frames == 1 || std::isnan(before)) return value;
      return before + where_known(value, (value - before) / static_cast<float>(state->frames));
    });
  }
}

/// `estimate` is null for the sequence's first frame.
template <class Executor>
void note_frame(Executor& executor, AlignState* state, const Estimate* estimate,
                const Standard* standard, Setting setting, AlignRecord* record) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int, int) {
    advance(*state, estimate != nullptr ? *estimate : Estimate{}, standard->scale > 0, setting,
            *record);
  });
}

template <class Executor>
class Aligner {
 public:
  Aligner(Executor& executor, ImageAllocator& allocator)
      : executor_(executor), allocator_(allocator) {}

  void measure(const std::shared_ptr<const Snapshot>& settings, const AlignedFrame& frame,
               AlignMemory& memory, AlignRecord* record) {
    const Options& options = settings->options;
    const bool starts = memory.state.empty();
    if (starts) start(settings, frame, memory);
    const int moments = moments_of(frame);
    const double seconds = frame.time > memory.time ? frame.time - memory.time : 1 / nominal_rate;
    memory.time = frame.time;
    auto* const state = reinterpret_cast<AlignState*>(memory.state.data);
    const bool steadies = options.align.smooth > 0;
    const bool has_bars = steadies && frame.layout.is_video && !frame.input.is_float();
    if (has_bars) {
      const bool is_deep = frame.input.depth == algo::Depth::u16;
      add_lit_lines(executor_, frame.input.channel(frame.input.color_channels() / 2),
                    frame.layout.black_of(is_deep) + (is_deep ? 5 * 256 : 5), lines_.data(),
                    &state->lit);
    }
    const Pyramid reference = reference_in(memory);
    const AlignTarget against = options.align.against;
    for (int moment = 0; moment < moments; ++moment) {
      View view = view_of(options, frame, moments > 1 ? moment ^ frame.layout.first_field : -1,
                          has_bars ? &state->lit : nullptr);
      view.pattern = pattern_for(settings, frame.input.size);
      const Pyramid own = load(frame, view, reference.count);
      const bool has_reference = !starts || moment > 0 || against == AlignTarget::reference;
      const Hints hints{against == AlignTarget::automatic ? state->expected : nullptr, steadies};
      const Estimate* const estimate =
          has_reference ? estimator_.estimate(options.align.model, reference, own, hints) : nullptr;
      const Setting setting{
          against,
          view.to_frame(),
          frame.filtered.size,
          frame.layout.pixel_width,
          steadies ? -std::expm1(-2 * seconds / moments / options.align.smooth) : 0,
          moment};
      note_frame(executor_, state, estimate, standard_.data(), setting, record);
      if (!has_reference) {
        adopt(executor_, own, reference);
        continue;
      }
      executor_.unless_zero(&state->adopts, [&] {
        if (against == AlignTarget::mean) return add_to_mean(executor_, own, state, reference);
        adopt(executor_, own, reference);
      });
    }
  }

  void warp(const Options& options, const AlignedFrame& frame, const AlignRecord* record,
            const algo::Image& out) {
    const algo::Image& in = frame.filtered;
    const filter::HoleRule rule(options.missing, frame.layout, in);
    // Each band has holes of its own.
    const int together = frame.layout.bands.present && rule.any() ? 1 : in.channels;
    const bool is_mosaic = frame.layout.is_mosaic && in.size.width > 1 && in.size.height > 1;
    const bool has_counts = !in.is_float() && !frame.layout.is_video &&
                            options.align.interpolation != Interpolation::nearest;
    for (int first = 0; first < in.channels; first += together) {
      if (has_counts)
        measure_sparseness(executor_, in.channel(first), together, sparseness_.data());
      const Warping job{record,
                        together,
                        {is_mosaic ? 2 : 1, is_mosaic ? 2 : moments_of(frame)},
                        frame.layout.first_field,
                        options.align.interpolation,
                        has_counts ? sparseness_.data() : nullptr,
                        find_holes(in, {first, algo::lesser(together, in.color_channels())}, rule),
                        rule.value,
                        frame.layout.black_of(in.depth == algo::Depth::u16),
                        moves_.data()};
      algo::with_sample_type(in.depth, [&](auto sample) {
        using Sample = decltype(sample);
        warp_channels(executor_, in.channel(first).as<Sample>(), job,
                      out.channel(first).as<Sample>());
      });
    }
  }

 private:
  static int moments_of(const AlignedFrame& frame) {
    return frame.layout.has_fields && frame.input.size.height > 1 ? 2 : 1;
  }

  static Pyramid reference_in(const AlignMemory& memory) {
    const Extent size{memory.size.width, memory.size.height};
    return {reinterpret_cast<float*>(memory.pyramid.data), size,
            Estimator<Executor>::count_levels(size)};
  }

  void start(const std::shared_ptr<const Snapshot>& settings, const AlignedFrame& frame,
             AlignMemory& memory) {
    const Options& options = settings->options;
    const bool has_file = options.align.against == AlignTarget::reference;
    const AlignedFrame first = has_file ? reference_file(settings, frame) : frame;
    const Region region = filter::region_within(options.region, first.input.size);
    const Extent size = View::size_for(region, frame.layout.pixel_width);
    const int levels = Estimator<Executor>::count_levels(size);
    memory = {allocator_.allocate({static_cast<int>(Pyramid::length(size, levels)), 1}, CV_32F),
              allocator_.allocate({sizeof(AlignState), 1}, CV_8U),
              {size.width, size.height},
              frame.time};
    put(executor_, AlignState{}, reinterpret_cast<AlignState*>(memory.state.data));
    if (has_file)
      adopt(executor_, load(first, view_of(options, first, -1, nullptr), levels),
            reference_in(memory));
  }

  /// The reference takes the frames' mask if it has their size.
  AlignedFrame reference_file(const std::shared_ptr<const Snapshot>& settings,
                              const AlignedFrame& frame) {
    const cv::Mat& file = settings->align_reference;
    if (settings != reference_owner_) {
      reference_pixels_ = executor_.upload(std::vector(file.datastart, file.dataend));
      reference_owner_ = settings;
    }
    algo::Image image = algo::view_of(file);
    image.data = reference_pixels_.data();
    FrameLayout layout;
    layout.pixel_width = frame.layout.pixel_width;
    return {image, image, layout,
            image.size == frame.input.size ? frame.mask : Plane<std::uint8_t>{}};
  }

  Grid<float> pattern_for(const std::shared_ptr<const Snapshot>& settings, Extent size) {
    const cv::Mat& pattern = settings->fixed_pattern;
    if (Extent{pattern.cols, pattern.rows} != size) return {};
    if (pattern.data != uploaded_pattern_.data) {
      pattern_ = executor_.upload(std::vector(pattern.begin<float>(), pattern.end<float>()));
      uploaded_pattern_ = pattern;
    }
    return {pattern_.data(), size};
  }

  filter::Holes find_holes(const algo::Image& image, filter::ChannelGroup group,
                           const filter::HoleRule& rule) {
    if (!rule.any()) return {};
    marks_.reserve(image.size.area());
    const filter::Holes holes{{marks_.data(), image.size}};
    filter::mark_holes(executor_, image, group, rule, holes.marks, counts_.data(),
                       counts_.data() + 1);
    return holes;
  }

  View view_of(const Options& options, const AlignedFrame& frame, int field, const Box* lit) {
    const Region region = filter::region_within(options.region, frame.input.size);
    return {find_holes(frame.input, {0, frame.input.color_channels()},
                       {options.missing, frame.layout, frame.input}),
            frame.mask,
            region,
            View::size_for(region, frame.layout.pixel_width),
            field,
            lit};
  }

  Pyramid load(const AlignedFrame& frame, const View& view, int levels) {
    raw_.reserve(Level::length(view.size));
    pixels_.reserve(Pyramid::length(view.size, levels));
    const Level raw(raw_.data(), view.size);
    const Pyramid pyramid(pixels_.data(), view.size, levels);
    // A video's codec and a colour camera's own processing leave no hot pixel alone.
    const bool is_raw = !frame.layout.is_video && frame.measured.color_channels() == 1;
    frame.measured.channel(0).visit([&](auto plane) {
      load_brightness(executor_, plane, frame.measured.color_channels() == 3, view,
                      is_raw ? pyramid.levels[0] : raw);
    });
    if (is_raw) drop_hot_pixels(executor_, pyramid.levels[0], raw);
    standardise(executor_, raw, standard_.data(), pyramid.levels[0]);
    shrink_levels(executor_, pyramid);
    return pyramid;
  }

  Executor& executor_;
  ImageAllocator& allocator_;
  Estimator<Executor> estimator_{executor_};
  Buffer<Executor, std::uint8_t> marks_;
  Buffer<Executor, int> counts_{2};
  Buffer<Executor, float> raw_;
  Buffer<Executor, float> pixels_;
  Buffer<Executor, LitLines> lines_{1};
  Buffer<Executor, Sparseness> sparseness_{1};
  Buffer<Executor, Affine> moves_{2};
  Buffer<Executor, Standard> standard_{1};
  Buffer<Executor, std::uint8_t> reference_pixels_;
  std::shared_ptr<const Snapshot> reference_owner_;
  Buffer<Executor, float> pattern_;
  cv::Mat uploaded_pattern_;
};

}  // namespace fourcorner::motion
