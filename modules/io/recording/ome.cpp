// OME-XML, which may describe the pages of several files.

#include <algorithm>
#include <pugixml.hpp>
#include <ranges>
#include <set>
#include <sstream>

#include "core/input_file.hpp"
#include "core/text.hpp"
#include "io/image/tiff_file.hpp"
#include "io/inputs.hpp"
#include "io/recording/ome_optics.hpp"
#include "io/recording/stack.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;

std::int64_t as_size(std::int64_t stated) { return std::clamp<std::int64_t>(stated, 1, max_pages); }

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

/// The name that a batch gives the result of another file of a set.
std::string result_name(const char* name) {
  return as_text(std::filesystem::path(as_bytes(name)).replace_extension(".tif"));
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
  const cv::Size stated(pixels.attribute("SizeX").as_int(), pixels.attribute("SizeY").as_int());
  for (const auto& [whole, part] : change.crops) {
    if (whole != stated) continue;
    pixels.attribute("SizeX").set_value(part.width);
    pixels.attribute("SizeY").set_value(part.height);
  }
  if (CV_MAT_CN(written) > 1 || samples_of(pixels) == 1) return;
  for (const auto& [name, size] : ome_axes(pixels)) {
    if (name == 'C') pixels.attribute("SizeC").set_value(size);
  }
  for (const pugi::xpath_node& channel : all_named(pixels, "Channel"))
    channel.node().attribute("SamplesPerPixel").set_value(1);
  pixels.remove_attribute("Interleaved");
}

std::string text_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

/// The file to which a description leaves the axes and the scale; empty if it has them itself.
fs::path describer_of(const fs::path& file, const pugi::xml_document& document) {
  const fs::path name =
      as_bytes(all_named(document, "BinaryOnly").first().node().attribute("MetadataFile").value());
  return name.empty() ? name : file.parent_path() / name.filename();
}

/// Returns whether that file is a companion, which has nothing but the XML.
bool load_describer(const fs::path& describer, pugi::xml_document& document) {
  if (std::error_code absent; !fs::is_regular_file(describer, absent))
    throw missing_file(describer);
  const TiffFile tiff(describer);
  const bool is_companion = tiff.get() == nullptr;
  const std::string text = is_companion ? InputFile(describer).read(1 << 28)
                                        : tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  if (!document.load_buffer(text.data(), text.size(), pugi::parse_full))
    throw InputError("its axes are in " + describer.filename().string() + ", which is damaged");
  return is_companion;
}

/// Lists the pages of one series. `file_of` numbers the file that a TiffData names.
void add_series(const pugi::xml_node& pixels, int position,
                const std::function<int(const pugi::xml_node&)>& file_of,
                std::vector<Page>& pages) {
  const Axes axes = ome_axes(pixels);
  const auto stated = [](const pugi::xml_node& node, const std::string& name, const char* unit,
                         auto convert) {
    return convert(node.attribute(name.c_str()).value(),
                   node.attribute((name + "Unit").c_str()).as_string(unit));
  };
  const auto length = [](std::string_view number, std::string_view unit) {
    return nanometres(number, unit);
  };
  const VoxelSize voxel{if_square(stated(pixels, "PhysicalSizeX", "um", length),
                                  stated(pixels, "PhysicalSizeY", "um", length)),
                        stated(pixels, "PhysicalSizeZ", "um", length)};
  const auto optics = optics_of(pixels);
  const auto number_of = [&](const pugi::xml_node& node, const std::string& prefix) {
    std::int64_t number = 0;
    for (const auto& [name, size] : std::views::reverse(axes))
      number = number * size + std::clamp<std::int64_t>(
                                   node.attribute((prefix + name).c_str()).as_int(), 0, size - 1);
    return number;
  };
  const std::optional<double> interval = stated(pixels, "TimeIncrement", "s", seconds_of);
  std::map<std::int64_t, std::optional<double>> times;
  for (const pugi::xpath_node& plane : all_named(pixels, "Plane"))
    times[number_of(plane.node(), "The")] = stated(plane.node(), "DeltaT", "s", seconds_of);
  std::vector<pugi::xml_node> runs;
  for (const pugi::xpath_node& data : all_named(pixels, "TiffData")) runs.push_back(data.node());
  if (runs.empty() && position == 0) runs.emplace_back();
  for (const pugi::xml_node& run : runs) {
    const pugi::xml_attribute start = run.attribute("IFD");
    const std::int64_t first = number_of(run, "First");
    const std::int64_t count =
        std::min({run.attribute("PlaneCount").as_llong(start.empty() ? max_pages : 1),
                  0LL + pages_along(axes) - first, 0LL + max_pages - std::ssize(pages)});
    for (std::int64_t i = 0; i < count; ++i) {
      Page& page = pages.emplace_back(page_along(axes, first + i, position));
      page.id = {file_of(run), start.as_uint() + i};
      page.voxel = voxel;
      if (page.place.channel < std::ssize(optics)) page.optics = optics[page.place.channel];
      page.seconds = times[first + i];
      if (!page.seconds && interval) page.seconds = *interval * page.place.time;
    }
  }
}

}  // namespace

Member ome_member(const fs::path& file, const std::string& description, std::int64_t pages) {
  pugi::xml_document own;
  pugi::xml_document other;
  if (!own.load_string(description.c_str())) return {};
  const fs::path describer = describer_of(file, own);
  if (!describer.empty()) load_describer(describer, other);
  const pugi::xml_document& document = describer.empty() ? own : other;
  const std::string uuid = own.document_element().attribute("UUID").value();
  std::map<std::string, int> numbers;
  const auto file_of = [&](const pugi::xml_node& run) {
    const pugi::xml_node link = run.find_child(
        [](const pugi::xml_node& each) { return each.type() == pugi::node_element; });
    const fs::path name = as_bytes(link.attribute("FileName").value());
    // A file that was renamed is still known by its UUID.
    const bool is_own = name.empty() || (!uuid.empty() && uuid == link.child_value());
    return numbers.try_emplace(is_own ? file : file.parent_path() / name.filename(), numbers.size())
        .first->second;
  };
  std::vector<Page> placed;
  for (int position = 0; const pugi::xpath_node& pixels : all_named(document, "Pixels"))
    add_series(pixels.node(), position++, file_of, placed);
  // So is one without a UUID, if its description has no other file.
  if (numbers.size() == 1 && describer.empty()) numbers = {{file, 0}};
  if (numbers.empty()) return {};
  if (!numbers.contains(file) && file != describer) {
    throw InputError(
        "its OME-XML describes other files, but not this one; if it was renamed, give it its old "
        "name");
  }
  if (numbers.size() == 1)
    std::erase_if(placed, [&](const Page& page) { return page.id.frame >= pages; });
  std::vector<std::string> files(numbers.size());
  std::vector<bool> is_there(numbers.size());
  for (const auto& [name, number] : numbers) {
    std::error_code absent;
    is_there[number] = fs::is_regular_file(files[number] = name, absent);
  }
  std::map<int, std::string> missing;
  for (const Page& page : placed) {
    if (!is_there[page.id.file]) missing.emplace(page.place.position, files[page.id.file]);
  }
  const auto recording =
      std::make_shared<Recording>(Recording::Kind::axes, std::move(files), std::move(placed));
  recording->described_by = describer;
  recording->missing = std::move(missing);
  return {recording, static_cast<int>(std::ranges::find(recording->files(), file.string()) -
                                      recording->files().begin())};
}

std::vector<std::shared_ptr<const Recording>> companion_sets(const fs::path& folder) {
  std::vector<std::shared_ptr<const Recording>> sets;
  std::error_code unlisted;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder, unlisted), {})) {
    if (!lower_case(file.filename()).ends_with(".companion.ome")) continue;
    pugi::xml_document pointer;
    pointer.append_child("BinaryOnly").append_attribute("MetadataFile") = file.filename().c_str();
    try {
      if (auto set = ome_member(file, text_of(pointer), max_pages).recording) sets.push_back(set);
    } catch (const InputError&) {
      // Files that rely on it say what is wrong when they are read.
    }
  }
  return sets;
}

std::string with_companion(const fs::path& file, const std::string& description) {
  pugi::xml_document own;
  pugi::xml_document companion;
  if (description.find("BinaryOnly") == std::string::npos || !own.load_string(description.c_str()))
    return description;
  const fs::path describer = describer_of(file, own);
  if (describer.empty() || lower_case(describer.filename()).find(".tif") != std::string::npos ||
      !load_describer(describer, companion))
    return description;
  const pugi::xml_node first = all_named(companion, "UUID").first().node();
  const fs::path first_name = first.attribute("FileName").value();
  if (!first_name.empty() && first_name.filename() != file.filename() &&
      std::string_view(first.child_value()) != own.document_element().attribute("UUID").value()) {
    const pugi::xml_node pointer = all_named(own, "BinaryOnly").first().node();
    pointer.attribute("MetadataFile").set_value(first_name.c_str());
    pointer.attribute("UUID").set_value(first.child_value());
    return text_of(own);
  }
  companion.document_element().remove_attribute("UUID");
  companion.document_element().append_attribute("UUID") =
      own.document_element().attribute("UUID").value();
  return text_of(companion);
}

std::string restate_ome(const std::string& description, const StackChange& change) {
  pugi::xml_document document;
  if (!document.load_string(description.c_str(), pugi::parse_full)) return description;
  for (const pugi::xpath_node& pixels : all_named(document, "Pixels"))
    restate_pixels(pixels.node(), change);
  const std::string own = document.document_element().attribute("UUID").value();
  const pugi::xpath_node_set links = all_named(document, "UUID");
  const bool is_one_file = std::ranges::all_of(links, [&](const pugi::xpath_node& link) {
    const auto name_of = [](const auto& each) { return each.node().attribute("FileName").value(); };
    return std::string_view(name_of(link)) == name_of(links[0]);
  });
  for (const pugi::xpath_node& uuid : links) {
    pugi::xml_attribute name = uuid.node().attribute("FileName");
    const bool is_own = is_one_file || uuid.node().child_value() == own;
    const std::string result = is_own ? as_text(change.file_name) : result_name(name.value());
    name.set_value(result.c_str());
  }
  pugi::xml_attribute describer =
      all_named(document, "BinaryOnly").first().node().attribute("MetadataFile");
  describer.set_value(result_name(describer.value()).c_str());
  return text_of(document);
}

}  // namespace fourcorner::io
