#include "python/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"
#include "engine/psf/library.hpp"
#include "engine/traits.hpp"
#include "fourcorner/settings.hpp"
#include "settings/node.hpp"
#include "settings/schema.hpp"

namespace fourcorner::python {
namespace {

using ImagesByName = std::map<std::string, NamedImage>;

Options read_options(const std::string& base, const std::vector<std::string>& overrides,
                     const std::string& yaml = "") {
  try {
    return base.empty() ? parse_options(yaml, overrides) : load_options(base, overrides);
  } catch (const SettingsError& error) {
    // Only a file's line is a place that the caller knows.
    if (!base.empty() && error.diagnostic().code != codes::bad_override) throw;
    throw SettingsError(error.key(), error.problem());
  }
}

NamedImage copy_of(const Frames& frames) {
  FramePool pool;
  std::vector<cv::Mat> planes(frames.count());
  for (std::size_t i = 0; i < planes.size(); ++i) planes[i] = frames.at(i, pool).image.clone();
  return {{planes}};
}

/// A flat kernel counts as rows of numbers, which keep their sum and their signs. A file's do not.
void spell_out_kernel(Convolve& filter, const ImagesByName& images) {
  const auto* const file = std::get_if<PsfFile>(&filter.kernel);
  const auto found = file != nullptr ? images.find(file->path) : images.end();
  if (found == images.end() || found->second.channels.front().size() != 1) return;
  const cv::Mat1d values = brightness(found->second.single());
  Kernel kernel;
  for (int y = 0; y < values.rows; ++y)
    kernel.rows.emplace_back(values[y], values[y] + values.cols);
  filter.kernel = std::move(kernel);
}

void list_keys(const settings::Node& node, const std::string& path,
               std::vector<std::string>& keys) {
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const settings::Node& child = node.children[i];
    const bool is_item = node.kind == settings::Node::Kind::list;
    if (is_item && child.kind != settings::Node::Kind::map) continue;
    const std::string key = join_keys(path, is_item ? std::to_string(i) : child.key);
    keys.push_back(key);
    list_keys(child, key, keys);
  }
}

}  // namespace

Recipe::Recipe(const std::string& base, const std::string& yaml,
               const std::vector<std::string>& overrides,
               const std::map<std::string, Array>& arrays, bool colours_are_rgb)
    : options(read_options(base, overrides, yaml)), is_rgb(colours_are_rgb) {
  ImagesByName by_name;
  for (const auto& [name, array] : arrays) by_name[name] = copy_of(Frames(array, is_rgb));
  for (Filter& filter : options.filters) {
    if (auto* const convolve = filter.as<Convolve>()) spell_out_kernel(*convolve, by_name);
  }
  images = [by_name = std::move(by_name)](const std::string& name, Named kind) {
    const auto found = by_name.find(name);
    if (found == by_name.end())
      throw InputError(kind == Named::image
                           ? "the Python package reads no image files; give the image as an array"
                           : "the Python package reads no tables; give `transforms` to align");
    return found->second;
  };
}

void Recipe::refuse_channels() const {
  for (std::size_t i = 0; i < options.filters.size(); ++i) {
    if (psf::applies_to(options.filters[i], 0) && psf::applies_to(options.filters[i], 1)) continue;
    throw SettingsError(fmt::format("filters.{}.channel", i),
                        "is only for files and named axes; leave it out, and pass that channel");
  }
}

std::vector<std::pair<Recipe, bool>> Recipe::steps() const {
  const psf::Library psfs(options.filters, images);
  std::vector<std::pair<Recipe, bool>> steps;
  const auto add = [&](bool has_depth) {
    steps.emplace_back(*this, has_depth).first.options = only_filtering(options, {});
  };
  if (options.color == Color::gray) add(false);
  for (std::size_t i = 0; i < options.filters.size(); ++i) {
    if (steps.empty() || steps.back().second || psfs.has_depth(i)) add(psfs.has_depth(i));
    steps.back().first.options.filters.push_back(options.filters[i]);
  }
  if (!steps.empty())
    steps.back().first.options.output.depth = depth_for_stills(options, has_depth());
  return steps;
}

int Recipe::filtered_type(int input_type, bool of_volume) const {
  return fourcorner::filtered_type(
      input_type,
      {.color = options.color, .output = {.depth = depth_for_stills(options, of_volume)}});
}

bool Recipe::has_depth() const {
  const psf::Library psfs(options.filters, images);
  for (std::size_t i = 0; i < options.filters.size(); ++i) {
    if (psfs.has_depth(i)) return true;
  }
  return false;
}

void Recipe::check_device(std::optional<int> device, BackendChoice chosen,
                          const std::string& fallback_reason) const {
  if (!device) return;
  if (chosen == BackendChoice::cpu) {
    throw UsageError("the array is on a GPU, but " +
                     (fallback_reason.empty() ? "the backend is cpu" : fallback_reason));
  }
  if (*device != options.device)
    throw UsageError(
        fmt::format("the array is on GPU {}, but device is {}", *device, options.device));
}

std::vector<std::string> keys_of(const std::string& base) {
  std::vector<std::string> keys;
  list_keys(settings::parse_yaml(to_yaml(read_options(base, {})), {}), "", keys);
  return keys;
}

std::map<std::string_view, std::vector<std::string>> keys_of_filters() {
  std::map<std::string_view, std::vector<std::string>> keys;
  for (const filter::Descriptor& each : filter::table()) {
    const settings::Node all = settings::parse_yaml(to_yaml({.filters = {each.defaults}}), {});
    const auto filters = std::ranges::find(all.children, "filters", &settings::Node::key);
    list_keys(filters->children.front(), "", keys[each.defaults.type()]);
  }
  return keys;
}

}  // namespace fourcorner::python
