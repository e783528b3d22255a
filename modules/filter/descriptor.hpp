#pragma once

// All that the rest of the program knows of a filter. Each folder here has a `describe` that fills
// one in, and an operator.hpp with the work itself. The hooks take the filter's own struct.

#include <span>

#include "algo/basics.hpp"
#include "core/fields.hpp"
#include "filter/filter_log.hpp"
#include "filter/known.hpp"
#include "fourcorner/finding.hpp"
#include "fourcorner/image_info.hpp"

namespace fourcorner::filter {

struct Landmarks;

/// These two turn a Filter into the struct that a hook takes.
struct Given {
  Given(const Filter& any) : filter(any) {}
  template <class Settings>
  operator const Settings&() const {
    return *filter.as<Settings>();
  }
  const Filter& filter;
};
struct Edited {
  Edited(Filter& any) : filter(any) {}
  template <class Settings>
  operator Settings&() const {
    return *filter.as<Settings>();
  }
  Filter& filter;
};

/// `project` is inverting and then convolving: it keeps what the kernel could have made.
enum class KernelUse { convolve, invert, project };

struct PsfUse {
  const Psf* psf = nullptr;
  int channel = -1;  ///< The only one of a hyperstack that it is for; -1 for all.
  /// How a linear filter makes its gain of the PSF. Any other takes the PSF for light, which is
  /// never negative.
  std::optional<KernelUse> gain{};
  double noise = 0;  ///< What keeps an inversion from dividing by 0.
  int spreads = 0;   ///< How many times the PSF's spread a block's edge is felt, if it is undone.
  int volume_arrays = 5;  ///< How many of a block's size it holds, with the transforms' work area.
  int margin_arrays = 0;  ///< How many more it holds if the block has a margin.
};

/// The other frames of a recording that a filter looks at.
struct OtherFrames {
  int before = 0;  ///< The operator gets these and the next as its `Window`.
  int after = 0;
  int surveyed = 0;  ///< So many, spread over the recording, are filtered first for `settle`.

  bool has_window() const { return before + after > 0; }
};

/// What one channel of a frame or a volume shows of the camera and of the light that it got.
struct Exposure {
  int channel = 0;
  double offset = 0;
  double signal_to_noise = 0;  ///< This is where most of the light is.
  double focused =
      0.8;  ///< This share of the PSF's light is not haze. A single plane has about so much.
  bool operator==(const Exposure&) const = default;
};

/// How the pixels that an operator saw lie in the frame.
struct Placement {
  cv::Rect region{};
  int row_step = 1;  ///< It is 2 for a field.
  Resolution resolution{};
};

/// A filter with stated keys, and the finding that it removes.
struct Remedy {
  Filter filter;
  Finding finding;
};

struct Descriptor {
  Filter defaults;
  std::string_view title;
  std::string_view help;
  std::function<void(Edited, FieldVisitor&)> keys;

  /// A linear filter with a formula has this gain. Neighbouring ones share one transform pair.
  std::function<double(Given, double fx, double fy)> gain{};
  /// Marks where that gain changes, and softens a filter that would ring for ever.
  std::function<void(Edited, Landmarks&)> outline{};
  std::function<bool(Given)> keeps_mean{};
  std::function<PsfUse(Given)> psf{};

  /// How many pixels away a result can be changed from, apart from `gain`. Without either, the
  /// filter needs the whole frame at once.
  std::function<algo::Extent(Given)> reach{};
  int arrays = 0;             ///< How many of a frame's size it holds beyond the usual five.
  bool scales_light = false;  ///< It multiplies values, and so needs black to be 0.
  bool gives_floats =
      false;  ///< It gathers light into peaks, which the input's type would cut off.
  bool suits_chroma = false;  ///< It may take a video's Y, U and V planes, each on its own.
  bool needs_sums = false;    ///< Whether a tile needs `OperatorContext::sums` of the whole frame.
  /// Whether it has keys that go by the input's Exposure. `expose` sets those, and says to what.
  std::function<bool(Given)> needs_exposure{};
  std::function<Finding(Edited, const Exposure&)> expose{};
  /// Neighbouring filters of its type for which this holds share one operator.
  std::function<bool(Given)> joins_neighbours{};
  std::function<OtherFrames(Given)> frames{};
  /// The filters that a whole recording gets in its place. They may be the filter itself.
  std::function<std::vector<Filter>(Given, const Sightings&)> settle{};
  bool surveys_mean = false;  ///< It gets the mean only as the first of a chain.

  /// Makes a Finding of what the operator has reported. Its names and types must never vary.
  Finding (*finding)(const LogEntry&, const Placement&) = nullptr;
  /// The most that it can report of a channel of that size.
  std::size_t (*max_findings)(algo::Extent) = [](algo::Extent) { return std::size_t{16}; };
  /// Names a finding in plain words, such as "vertical streaks".
  std::string (*words)(const Finding&) = nullptr;
  /// What removes those findings from a frame of that size, in this filter's place. Findings that
  /// are one and the same share the remedy of the first.
  std::function<std::vector<Remedy>(Given, const std::vector<Finding>&, cv::Size)> recipe{};
  std::string_view looks_for{};           ///< It warns of this if it has found nothing.
  std::function<bool(Given)> searches{};  ///< For a filter that does not always look.
  /// A filter that may take the same pattern. Neither warns if the other has found something.
  std::string_view yields_to{};
};

const std::vector<Descriptor>& table();
/// Its place in the table. Throws SettingsError for a type that is not there.
int index_of(const Filter& filter);
inline const Descriptor& descriptor_of(const Filter& filter) { return table()[index_of(filter)]; }

/// Its `psf` is null for a filter that has none.
PsfUse psf_use(const Filter& filter);
OtherFrames other_frames(const Filter& filter);
/// Whether the settings filter a video's colours, and can do so in its own planes.
bool filters_chroma(const Options& options);
bool is_linear(const Filter& filter);
/// Whether `next` shares the operator that `first` begins.
bool runs_with(const Filter& first, const Filter& next);
bool needs_exposure(const Filter& filter);
bool searches(const Filter& filter);

}  // namespace fourcorner::filter
