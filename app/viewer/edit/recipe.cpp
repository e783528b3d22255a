#include "viewer/edit/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "for_app/settings.hpp"
#include "fourcorner/settings.hpp"

namespace fourcorner::app::viewer {
namespace {

bool is_notch(const Filter& filter) { return filter.type() == Notch::type; }

std::ptrdiff_t leading_notches(const std::vector<Filter>& filters) {
  return std::find_if_not(filters.begin(), filters.end(), is_notch) - filters.begin();
}

Options preset_for(const settings::Preset& preset, const Options& own) {
  return with_settings_of(parse_options(std::string(preset.yaml)), own, outlasts_job);
}

/// With their numbers in the chain, from 1.
std::vector<std::pair<int, Filter>> switched_off_in(const std::string& file) {
  std::vector<std::pair<int, Filter>> filters;
  std::istringstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    int number = 0;
    int end = 0;
    if (std::sscanf(line.c_str(), "# Filter %4d is switched off:%n", &number, &end) != 1 ||
        end == 0)
      continue;
    try {
      for (const Filter& filter : parse_options("filters:" + line.substr(end)).filters)
        filters.emplace_back(number, filter);
    } catch (const SettingsError&) {
      // To every other reader it is a comment, so it must not make the file fail.
    }
  }
  return filters;
}

template <class Items>
void move_item(Items& items, std::size_t from, std::size_t to) {
  const typename Items::value_type item = items.at(from);
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(from));
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(to), item);
}

}  // namespace

Recipe::Recipe(Options options, const std::string& file)
    : now_(version_of(std::move(options), file)) {}

Recipe::Version Recipe::version_of(Options options, const std::string& file) {
  Version version{{},
                  std::vector(options.filters.size(), true),
                  "",
                  static_cast<std::size_t>(leading_notches(options.filters))};
  for (const settings::Preset& preset : settings::presets()) {
    if (preset_for(preset, options) == options) version.job = preset.name;
  }
  for (const auto& [number, filter] : switched_off_in(file)) {
    const auto place = std::clamp<std::ptrdiff_t>(number - 1, 0, std::ssize(options.filters));
    options.filters.insert(options.filters.begin() + place, filter);
    version.is_on.insert(version.is_on.begin() + place, false);
  }
  version.options = std::move(options);
  return version;
}

Options Recipe::options() const {
  Options applied = now_.options;
  applied.filters.clear();
  for (std::size_t i = 0; i < filters().size(); ++i) {
    if (is_on(i)) applied.filters.push_back(filters()[i]);
  }
  return applied;
}

std::string Recipe::yaml() const {
  std::string text = to_yaml(options());
  for (std::size_t i = 0; i < filters().size(); ++i) {
    if (is_on(i)) continue;
    const std::string alone = to_yaml({.filters = {filters()[i]}});
    const std::size_t start = alone.find("{type:");
    text += fmt::format("# Filter {} is switched off: {}\n", i + 1,
                        alone.substr(start, alone.find('\n', start) - start));
  }
  return text;
}

template <class Change>
void Recipe::edit(Change change) {
  Version next = now_;
  change(next);
  if (next.options == now_.options && next.is_on == now_.is_on) return;
  validate(next.options);
  if (gesture_ != Gesture::has_edited) past_.push_back(std::move(now_));
  if (gesture_ == Gesture::begun) gesture_ = Gesture::has_edited;
  future_.clear();
  now_ = std::move(next);
}

void Recipe::replace(Options options, const std::string& file) {
  edit([&](Version& next) { next = version_of(std::move(options), file); });
}

void Recipe::choose_job(const std::string& preset) {
  replace(preset_for(*std::ranges::find(settings::presets(), preset, &settings::Preset::name),
                     now_.options));
}

void Recipe::change(Options options) {
  edit([&](Version& next) { next.options = std::move(options); });
}

void Recipe::undo() {
  if (!can_undo()) return;
  future_.push_back(now_);
  retract();
}

void Recipe::redo() {
  if (!can_redo()) return;
  past_.push_back(std::exchange(now_, std::move(future_.back())));
  future_.pop_back();
}

void Recipe::retract() {
  if (!can_undo()) return;
  now_ = std::move(past_.back());
  past_.pop_back();
  if (gesture_ == Gesture::has_edited) gesture_ = Gesture::begun;
}

const Filter* Recipe::selected() const {
  return now_.selected < filters().size() ? &filters()[now_.selected] : nullptr;
}

void Recipe::add(const Filter& filter) {
  edit([&](Version& next) {
    std::vector<Filter>& chain = next.options.filters;
    const std::ptrdiff_t place = is_notch(filter) ? leading_notches(chain) : std::ssize(chain);
    chain.insert(chain.begin() + place, filter);
    next.is_on.insert(next.is_on.begin() + place, true);
    next.selected = place;
  });
}

void Recipe::set(std::size_t index, const Filter& filter) {
  edit([&](Version& next) { next.options.filters.at(index) = filter; });
}

void Recipe::remove(std::size_t index) {
  edit([&](Version& next) {
    next.options.filters.erase(next.options.filters.begin() + static_cast<std::ptrdiff_t>(index));
    next.is_on.erase(next.is_on.begin() + static_cast<std::ptrdiff_t>(index));
    if (next.selected > index || (next.selected == next.is_on.size() && index > 0)) --next.selected;
  });
}

void Recipe::move(std::size_t from, std::size_t to) {
  edit([&](Version& next) {
    move_item(next.options.filters, from, to);
    move_item(next.is_on, from, to);
  });
  select(to);
}

void Recipe::switch_to(std::size_t index, bool is_on) {
  edit([&](Version& next) { next.is_on.at(index) = is_on; });
}

bool is_about_features(const Options& options) {
  FeatureOptions features = options.features;
  // Alignment uses the mask too.
  features.mask.clear();
  return features.detector != Detector::none &&
         (features != FeatureOptions() || !options.output.saves(Product::filtered) ||
          options.output.saves(Product::overlay) || options.output.saves(Product::tracks));
}

}  // namespace fourcorner::app::viewer
