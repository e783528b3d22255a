#include "python/parts.hpp"

#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <set>
#include <utility>

#include "core/frame_rules.hpp"
#include "engine/psf/library.hpp"
#include "engine/sequence/frame_tiles.hpp"
#include "python/block_runner.hpp"
#include "python/part_runner.hpp"
#include "settings/schema.hpp"

namespace fourcorner::python {
namespace {

/// `stated` has the voxel's `xy` and `z`, and any of the optics that a file can state.
ImageInfo info_of(int channel, const nb::dict& stated) {
  const auto number = [&](const char* key) {
    return stated.contains(key) ? nb::cast<double>(stated[key]) : 0.0;
  };
  ImageInfo info;
  info.place.channel = channel;
  info.voxel = {number("xy"), number("z")};
  info.optics = {.na = number("na"),
                 .wavelength = number("wavelength"),
                 .index = number("index"),
                 .excitation = number("excitation")};
  if (!stated.contains("microscope")) return info;
  const std::string kind = "optics.microscope=" + nb::cast<std::string>(stated["microscope"]);
  info.optics.microscope = Recipe("", "", {kind}, {}, true).options.optics.microscope;
  return info;
}

/// Returns the frames before and after that the filters need, the times that their survey reads,
/// and how many rows and columns they reach, if that is all that a tile needs.
std::tuple<int, int, std::set<std::int64_t>, std::optional<std::pair<int, int>>> reach_of(
    const Recipe& recipe, const ImageInfo& stated, int times) {
  const filter::OtherFrames frames = sequence::other_frames(recipe.options);
  std::set<std::int64_t> surveyed;
  for (const std::int64_t rank : sequence::surveyed_ranks(times, frames.surveyed)) {
    for (std::int64_t time = rank - frames.before; time <= rank + frames.after; ++time)
      surveyed.insert(std::clamp<std::int64_t>(time, 0, times - 1));
  }
  Options flat = recipe.options;
  flat.filters =
      psf::Library(flat.filters, recipe.images).flattened(psf::Instrument::of(flat, stated));
  const std::optional<cv::Size> reach = plain_reach(flat);
  return {frames.before, frames.after, surveyed,
          reach ? std::optional(std::pair(reach->height, reach->width)) : std::nullopt};
}

Recipe only_aligning(Recipe recipe) {
  const Options given = recipe.options;
  recipe.options = only_filtering(given, {});
  recipe.options.align = given.align;
  recipe.options.align.channel = 0;
  recipe.options.features.mask = given.features.mask;
  recipe.options.output.depth = given.output.depth;
  return recipe;
}

/// Lists each key that a form can show as its name, its value, its help, and its limits or choices.
class FormFields final : public FieldVisitor {
 public:
  void number(const Key& key, double& value, Limits limits) override {
    add(key, value, std::pair(limits.min, limits.max));
  }
  void integer(const Key& key, int& value, Limits limits) override {
    add(key, value, std::pair(limits.min, limits.max));
  }
  void flag(const Key& key, bool& value) override { add(key, value, nb::none()); }
  void choice_index(const Key& key, int& index, const Names& names) override {
    add(key, names.at(index), names);
  }
  void number_or_word(const Key& key, double& value, Limits /*limits*/, int& word,
                      const Names& words) override {
    add(key, word < std::ssize(words) ? std::string(words[word]) : fmt::format("{:g}", value),
        nb::none());
  }
  void section(const Key& key, const std::function<void()>& visit_members) override {
    const std::string outer = std::exchange(prefix_, join_keys(prefix_, key.name));
    visit_members();
    prefix_ = outer;
  }
  void filters(const Key& key, std::vector<Filter>& filters) override {
    for (std::size_t i = 0; i < filters.size(); ++i)
      section({join_keys(key.name, std::to_string(i))}, [&] { visit_fields(filters[i], *this); });
  }

  nb::list fields;

 private:
  template <class Value, class Bounds>
  void add(const Key& key, const Value& value, const Bounds& bounds) {
    fields.append(nb::make_tuple(join_keys(prefix_, key.name), value, key.help, bounds));
  }

  std::string prefix_;
};

}  // namespace

void bind_parts(nb::module_& module) {
  nb::class_<ImageInfo>(module, "Stated")
      .def("__init__", [](ImageInfo* self, int channel, const nb::dict& stated) {
        new (self) ImageInfo(info_of(channel, stated));
      });
  nb::borrow<nb::class_<Recipe>>(module.attr("Recipe"))
      .def("steps", &Recipe::steps)
      .def("aligns", [](const Recipe& recipe) { return aligns(recipe.options); })
      .def("only_aligning", only_aligning)
      .def("files", [](const Recipe& recipe) { return files_named_by(recipe.options); })
      .def("reach", reach_of)
      .def("divide", &BlockRunner::divide)
      .def("pixel_for",
           [](const Recipe& recipe, const Array& pixel) {
             const int type = recipe.filtered_type(Frames(pixel, false).type(), false);
             return to_numpy(cv::Mat::zeros(1, 1, type),
                             {static_cast<std::size_t>(CV_MAT_CN(type))});
           })
      .def("fields", [](Recipe recipe) {
        FormFields form;
        visit_fields(recipe.options, form);
        return form.fields;
      });
  nb::class_<PartRunner>(module, "PartRunner")
      .def(nb::init<Recipe, ImageInfo, int, int, double>())
      .def("survey", &PartRunner::survey)
      .def("filter", &PartRunner::filter)
      .def("measure", &PartRunner::measure)
      .def("move", &PartRunner::move);
  nb::class_<BlockRunner>(module, "BlockRunner")
      .def(nb::init<const Recipe&, ImageInfo>())
      .def("measure", &BlockRunner::measure)
      .def("filter", &BlockRunner::filter, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace fourcorner::python
