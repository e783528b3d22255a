#pragma once

#include "filter/descriptor.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner::filter {

/// Whether any of the filters writes to the FilterLog.
bool keeps_log(const Options& options);

/// The most entries that the filters can write for such a frame.
std::size_t log_capacity(const Options& options, algo::Extent size, int channels);

/// Fills the result's findings, and warns of filters that have none.
void report(std::span<const LogEntry> log, const Options& options, Result& result);

/// A finding of each kind that there is, for its names and types.
std::vector<Finding> kinds_of_findings();

/// The filter that makes findings of that kind.
const Descriptor& finder_of(const Finding& finding);
/// Names it in plain words.
std::string words_for(const Finding& finding);
/// A line for each of the first few of each kind, and one that counts the rest.
std::vector<std::string> lines_for(const std::vector<Finding>& findings);

inline constexpr std::array<std::string_view, 5> stripe_model_names{"offset", "gain", "streak",
                                                                    "dead", "auto"};

/// Repeats the findings of a Result or an InputOutcome in the lists that those have for three
/// kinds.
template <class Holder>
void list_by_kind(Holder& holder) {
  for (const Finding& each : holder.findings) {
    const auto number = [&](const char* name) { return *each.find<float>(name); };
    const auto whole = [&](const char* name) { return *each.find<int>(name); };
    if (each.kind == "tones") {
      holder.tones.push_back(
          {number("fx"), number("fy"), number("amplitude"), whole("channel"), each.confidence});
    } else if (each.kind == "screens") {
      holder.screens.push_back({number("period"), number("angle"), *each.find<cv::Rect>("box"),
                                std::fmax(number("lines_per_inch"), 0.F), each.confidence});
    } else if (each.kind == "stripes") {
      const auto model = std::find(stripe_model_names.begin(), stripe_model_names.end(),
                                   *each.find<std::string>("model"));
      holder.stripes.push_back({static_cast<StripeModel>(model - stripe_model_names.begin()),
                                number("angle"), number("rms"), whole("lines"), whole("channel"),
                                each.confidence});
    }
  }
}

}  // namespace fourcorner::filter
