#include "desktop/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fourcorner/error.hpp"
#include "settings/schema.hpp"

namespace fourcorner::app::viewer {
namespace {

constexpr std::size_t max_history = 1000;

bool is_notch(const Filter& filter) { return std::holds_alternative<Notch>(filter); }

std::size_t leading_notches(const std::vector<Filter>& filters) {
  return std::find_if_not(filters.begin(), filters.end(), is_notch) - filters.begin();
}

}  // namespace

Recipe::Recipe(Options options) : now_{std::move(options)} {
  now_.selected = leading_notches(now_.options.filters);
}

template <class Change>
void Recipe::edit(Change change) {
  Version next = now_;
  change(next);
  if (next.options == now_.options) return;
  try {
    validate(next.options);
  } catch (const SettingsError&) {
    return;
  }
  if (gesture_ != Gesture::has_edited) history_.push_back(std::move(now_));
  if (gesture_ == Gesture::begun) gesture_ = Gesture::has_edited;
  if (history_.size() > max_history) history_.pop_front();
  now_ = std::move(next);
}

void Recipe::replace(Options options) {
  edit([&](Version& next) { next = {options, leading_notches(options.filters)}; });
}

bool Recipe::undo() {
  if (history_.empty()) return false;
  now_ = std::move(history_.back());
  history_.pop_back();
  return true;
}

const Filter* Recipe::selected() const {
  return now_.selected < options().filters.size() ? &options().filters[now_.selected] : nullptr;
}

void Recipe::select(std::size_t index) { now_.selected = index % (options().filters.size() + 1); }

void Recipe::set_type(std::optional<std::size_t> type) {
  if (selected() != nullptr && selected()->index() == type) return;
  edit([&](Version& next) {
    std::vector<Filter>& filters = next.options.filters;
    auto place = filters.begin() + static_cast<std::ptrdiff_t>(next.selected);
    if (place != filters.end()) place = filters.erase(place);
    if (type) filters.insert(place, default_filter(*type));
  });
}

std::vector<Knob> Recipe::knobs() const {
  return selected() == nullptr ? std::vector<Knob>() : knobs_of(*selected());
}

void Recipe::set_knob(const std::string& key, double value) {
  if (selected() == nullptr) return;
  edit([&](Version& next) { viewer::set_knob(next.options.filters[next.selected], key, value); });
}

Knob Recipe::threshold() const {
  return {"threshold", static_cast<double>(options().features.threshold), 1, 255, true};
}

void Recipe::set_threshold(double threshold) {
  edit([&](Version& next) { next.options.features.threshold = static_cast<int>(threshold); });
}

void Recipe::set_detector(Detector detector) {
  edit([&](Version& next) {
    next.options.features.detector = detector;
    if (detector == Detector::orb) return;
    next.options.features.match = {};
    std::vector<Product>& save = next.options.output.save;
    std::erase(save, Product::matches);
    if (save.empty()) save = OutputOptions().save;
  });
}

void Recipe::add_notch(const Notch& notch) {
  edit([&](Version& next) {
    // The spectrum on screen is the input's, so notches go before the other filters.
    std::vector<Filter>& filters = next.options.filters;
    const std::size_t place = leading_notches(filters);
    filters.emplace(filters.begin() + static_cast<std::ptrdiff_t>(place), notch);
    if (next.selected >= place) ++next.selected;
  });
}

bool Recipe::remove_notch(cv::Point2d frequency, double reach) {
  std::optional<std::size_t> nearest;
  double least = INFINITY;
  for (std::size_t i = 0; i < options().filters.size(); ++i) {
    const auto* notch = std::get_if<Notch>(&options().filters[i]);
    if (notch == nullptr) continue;
    const cv::Point2d centre(notch->fx, notch->fy);
    const double distance = std::min(cv::norm(frequency - centre), cv::norm(frequency + centre));
    if (distance > std::max(reach, notch->radius) || distance > least) continue;
    nearest = i;
    least = distance;
  }
  if (!nearest) return false;
  edit([&](Version& next) {
    std::vector<Filter>& filters = next.options.filters;
    filters.erase(filters.begin() + static_cast<std::ptrdiff_t>(*nearest));
    if (next.selected > *nearest) --next.selected;
  });
  return true;
}

std::string summary_of(const std::vector<Filter>& filters) {
  std::vector<std::string> parts;
  for (auto filter = filters.begin(); filter != filters.end();) {
    const auto notches = std::find_if_not(filter, filters.end(), is_notch) - filter;
    parts.push_back(notches > 1 ? fmt::format("{} notches", notches)
                                : std::string(filter_names().at(filter->index())));
    filter += std::max<std::ptrdiff_t>(notches, 1);
  }
  return parts.empty() ? "no filter" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace fourcorner::app::viewer
