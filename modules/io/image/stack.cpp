#include "io/image/stack.hpp"

#include <opencv2/core/cvdef.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <ranges>
#include <sstream>

namespace fourcorner::io {
namespace {

/// Beyond any stack, and small enough that a product of three cannot overflow.
constexpr std::int64_t max_pages = 1 << 20;

/// The fastest comes first.
using Axes = std::vector<std::pair<char, std::int64_t>>;

/// Gives each page its place, and numbers the sequences as they turn up.
class Placer {
 public:
  explicit Placer(std::int64_t pages) : places_(pages) {}

  /// `count` pages from `page` on are those from `index` on along the axes.
  void place(const Axes& axes, std::int64_t page, std::int64_t index, std::int64_t count) {
    const bool has_time = std::any_of(axes.begin(), axes.end(), [](const auto& axis) {
      return axis.first == 'T' && axis.second > 1;
    });
    for (; count > 0 && page >= 0 && page < std::ssize(places_); --count, ++page, ++index) {
      StackPlace& here = places_[page].place;
      int& planes = places_[page].planes = 0;
      std::vector<std::int64_t> across{series_};
      std::int64_t rest = index;
      for (const auto& [name, size] : axes) {
        const auto at = static_cast<int>(rest % size);
        rest /= size;
        if (name == 'T') here.time = at;
        if (name == 'Z') here.plane = at;
        if (name == 'C') here.channel = at;
        if (name == 'Z') planes = static_cast<int>(size);
        if (name == 'T' || name == 'C') planes = std::max(planes, 1);
        const bool runs_along = has_time ? name == 'T' : name == 'Z' || axes.size() == 1;
        if (!runs_along || name == 'C') across.push_back(at);
      }
      here.sequence = sequences_.try_emplace(across, sequences_.size()).first->second;
    }
  }
  void next_series() { ++series_; }
  std::vector<PagePlace> take() { return std::move(places_); }

 private:
  std::vector<PagePlace> places_;
  std::map<std::vector<std::int64_t>, int> sequences_;
  int series_ = 0;
};

std::int64_t as_size(std::int64_t stated) { return std::clamp<std::int64_t>(stated, 1, max_pages); }

std::int64_t pages_along(const Axes& axes) {
  std::int64_t pages = 1;
  for (const auto& [name, size] : axes) pages = std::min(pages * size, max_pages * max_pages);
  return pages;
}

std::int64_t imagej_count(const std::string& description, const std::string& key) {
  const std::size_t at = description.find('\n' + key + '=');
  return at == std::string::npos ? 1 : std::max(std::atoll(&description[at + key.size() + 2]), 1LL);
}

Axes imagej_axes(const std::string& description) {
  const auto size = [&](const char* key) { return as_size(imagej_count(description, key)); };
  return {{'C', size("channels")}, {'Z', size("slices")}, {'T', size("frames")}};
}

std::string imagej_without_axes(const std::string& description) {
  std::istringstream lines(description);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    const std::string key = line.substr(0, line.find('='));
    if (key != "images" && key != "channels" && key != "slices" && key != "frames" &&
        key != "hyperstack" && key != "mode")
      kept += line + '\n';
  }
  return kept;
}

struct Shaped {
  std::vector<std::int64_t> shape;
  std::string axes;
  bool is_truncated = false;
};

Shaped parse_shaped(const std::string& description) {
  try {
    const auto json = nlohmann::json::parse(description);
    return {json.at("shape"), json.value("axes", ""), json.value("truncated", false)};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

Axes tifffile_axes(const Shaped& shaped) {
  Axes axes;
  if (shaped.axes.size() != shaped.shape.size()) return axes;
  // Those from Y on are within a page, as are the samples.
  for (std::size_t i = 0; i < shaped.axes.size() && shaped.axes[i] != 'Y'; ++i) {
    if (shaped.axes[i] != 'S') axes.emplace(axes.begin(), shaped.axes[i], as_size(shaped.shape[i]));
  }
  return axes;
}

/// Some writers give the names a prefix.
pugi::xpath_node_set all_named(const pugi::xml_node& within, const std::string& name) {
  return within.select_nodes((".//*[local-name()='" + name + "']").c_str());
}

std::int64_t samples_of(const pugi::xml_node& pixels) {
  return as_size(
      all_named(pixels, "Channel").first().node().attribute("SamplesPerPixel").as_llong());
}

Axes ome_axes(const pugi::xml_node& pixels) {
  const std::int64_t samples = samples_of(pixels);
  Axes axes;
  for (const char name : std::string(pixels.attribute("DimensionOrder").as_string("XYCZT"))) {
    if ((name != 'C' && name != 'Z' && name != 'T') || axes.size() == 3) continue;
    const std::int64_t size = pixels.attribute((std::string("Size") + name).c_str()).as_llong();
    axes.emplace_back(name, as_size(name == 'C' ? size / samples : size));
  }
  return axes;
}

bool is_this_file(const pugi::xml_node& uuid, const pugi::xml_document& document) {
  return !uuid || std::string_view(uuid.child_value()) ==
                      document.document_element().attribute("UUID").value();
}

/// The name that a batch gives the result of another file of a set.
std::string result_name(const char* name) {
  return std::filesystem::path(name).replace_extension(".tif");
}

std::vector<PagePlace> ome_places(const std::string& description, std::int64_t pages,
                                  const std::string& of_set) {
  pugi::xml_document document;
  pugi::xml_document set;
  if (!document.load_string(description.c_str())) return {};
  const pugi::xml_document& describing =
      !of_set.empty() && set.load_string(of_set.c_str()) ? set : document;
  Placer placer(pages);
  for (const pugi::xpath_node& pixels : all_named(describing, "Pixels")) {
    const Axes axes = ome_axes(pixels.node());
    for (const pugi::xpath_node& found : all_named(pixels.node(), "TiffData")) {
      const pugi::xml_node data = found.node();
      // Files that name no UUID of their own are seldom one of a set.
      if (!is_this_file(data.first_child(), document) &&
          !document.document_element().attribute("UUID").empty())
        continue;
      std::int64_t index = 0;
      for (const auto& [name, length] : std::views::reverse(axes)) {
        const int first = data.attribute((std::string("First") + name).c_str()).as_int();
        index = index * length + std::clamp<std::int64_t>(first, 0, length - 1);
      }
      const pugi::xml_attribute page = data.attribute("IFD");
      placer.place(axes, page.as_llong(), index,
                   data.attribute("PlaneCount").as_llong(page.empty() ? pages_along(axes) : 1));
    }
    placer.next_series();
  }
  return placer.take();
}

void restate_pixels(pugi::xml_node pixels, const StackChange& change) {
  const std::int64_t page =
      all_named(pixels, "TiffData").first().node().attribute("IFD").as_llong();
  const int written = std::prev(change.types.upper_bound(std::max<std::int64_t>(page, 0)))->second;
  const int depth = CV_MAT_DEPTH(written);
  const char* const type = depth == CV_8U    ? "uint8"
                           : depth == CV_16U ? "uint16"
                           : depth == CV_32F ? "float"
                                             : "double";
  if (std::string_view(pixels.attribute("Type").value()) != type)
    pixels.remove_attribute("SignificantBits");
  pixels.attribute("Type").set_value(type);
  pixels.attribute("BigEndian").set_value(false);
  for (const char* const name : {"PhysicalSizeX", "PhysicalSizeY"}) {
    pugi::xml_attribute size = pixels.attribute(name);
    if (change.zoom != 1) size.set_value(size.as_double() / change.zoom, 9);
  }
  if (CV_MAT_CN(written) > 1 || samples_of(pixels) == 1) return;
  for (const auto& [name, size] : ome_axes(pixels)) {
    if (name == 'C') pixels.attribute("SizeC").set_value(size);
  }
  for (const pugi::xpath_node& channel : all_named(pixels, "Channel"))
    channel.node().attribute("SamplesPerPixel").set_value(1);
  pixels.remove_attribute("Interleaved");
}

std::string restate_ome(const std::string& description, const StackChange& change,
                        Warnings& warnings) {
  pugi::xml_document document;
  if (!document.load_string(description.c_str(), pugi::parse_full)) return description;
  for (const pugi::xpath_node& pixels : all_named(document, "Pixels"))
    restate_pixels(pixels.node(), change);
  for (const pugi::xpath_node& uuid : all_named(document, "UUID")) {
    pugi::xml_attribute name = uuid.node().attribute("FileName");
    const std::string result =
        is_this_file(uuid.node(), document) ? change.file_name : result_name(name.value());
    name.set_value(result.c_str());
  }
  pugi::xml_attribute describer =
      all_named(document, "BinaryOnly").first().node().attribute("MetadataFile");
  if (std::string_view(describer.value()).find(".tif") != std::string::npos) {
    describer.set_value(result_name(describer.value()).c_str());
  } else if (!describer.empty()) {
    warnings.left_behind(std::string("the companion file ") + describer.value());
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace

StackKind kind_of_stack(const std::string& description) {
  if (description.starts_with("ImageJ=")) return StackKind::imagej;
  if (description.starts_with('{') && !parse_shaped(description).shape.empty())
    return StackKind::tifffile;
  const bool is_ome = description.find("openmicroscopy.org/Schemas/OME") != std::string::npos;
  return is_ome ? StackKind::ome : StackKind::plain;
}

std::int64_t pages_behind_one_directory(const std::string& description, std::int64_t page_samples) {
  if (description.starts_with("ImageJ=")) return imagej_count(description, "images");
  const Shaped shaped = parse_shaped(description);
  if (!shaped.is_truncated) return 0;
  double samples = 1;
  for (const std::int64_t size : shaped.shape) samples *= static_cast<double>(size);
  return std::llround(std::clamp(samples / static_cast<double>(page_samples), 0.0, 1e15));
}

std::string ome_metadata_file(const std::string& description) {
  pugi::xml_document document;
  if (description.find("BinaryOnly") == std::string::npos ||
      !document.load_string(description.c_str()))
    return {};
  return all_named(document, "BinaryOnly").first().node().attribute("MetadataFile").value();
}

std::vector<PagePlace> places_in_stack(const std::string& description, std::int64_t pages,
                                       const std::string& of_set) {
  const StackKind kind = kind_of_stack(description);
  if (kind == StackKind::ome) return ome_places(description, pages, of_set);
  const Axes axes = kind == StackKind::imagej ? imagej_axes(description)
                                              : tifffile_axes(parse_shaped(description));
  if (pages_along(axes) != pages) return {};
  Placer placer(pages);
  placer.place(axes, 0, 0, pages);
  return placer.take();
}

std::string restate_stack(const std::string& description, const StackChange& change,
                          Warnings& warnings) {
  const StackKind kind = kind_of_stack(description);
  if (kind == StackKind::plain) return description;
  if (change.lost_pages) {
    warnings.left_behind(
        "the stack's axes, since the result does not have the pages that they describe");
    return kind == StackKind::imagej ? imagej_without_axes(description) : "";
  }
  if (kind == StackKind::ome) return restate_ome(description, change, warnings);
  if (kind == StackKind::imagej) return description;
  Shaped shaped = parse_shaped(description);
  if (!shaped.is_truncated && !change.turned_grey) return description;
  auto json = nlohmann::json::parse(description);
  json.erase("truncated");
  if (change.turned_grey && shaped.shape.size() >= 3) {
    const std::size_t samples = shaped.shape.size() - (change.is_planar ? 3 : 1);
    json["shape"].erase(samples);
    if (shaped.axes.size() == shaped.shape.size()) json["axes"] = shaped.axes.erase(samples, 1);
  }
  return json.dump();
}

}  // namespace fourcorner::io
