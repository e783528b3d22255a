#include "io/image/voxel_size.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "io/image/stack.hpp"

namespace fourcorner::io {
namespace {

/// 0 unless both are what a length can be.
double nanometres(std::string_view number, std::string_view unit, double times = 1) {
  static const std::map<std::string_view, double> units{
      {"Å", 0.1},       {"nm", 1},      {"um", 1e3},       {"µm", 1e3},
      {"μm", 1e3},      {"\xB5m", 1e3}, {"\\u00B5m", 1e3}, {"micron", 1e3},
      {"microns", 1e3}, {"mm", 1e6},    {"cm", 1e7},       {"m", 1e9}};
  double value = 0;
  std::from_chars(number.data(), number.data() + number.size(), value);
  const double length = units.contains(unit) ? std::abs(value) * times * units.at(unit) : 0;
  return std::isfinite(length) ? length : 0;
}

std::string_view imagej_value(std::string_view description, const std::string& key) {
  const std::size_t at = description.find('\n' + key + '=');
  if (at == std::string::npos) return {};
  description.remove_prefix(at + key.size() + 2);
  return description.substr(0, description.find('\n'));
}

}  // namespace

VoxelSize voxel_size_of(const std::string& description, double pixels_a_unit) {
  const StackKind kind = kind_of_stack(description);
  if (kind == StackKind::imagej) {
    const std::string_view unit = imagej_value(description, "unit");
    const std::string_view own = imagej_value(description, "zunit");
    return {nanometres("1", unit, 1 / pixels_a_unit),
            nanometres(imagej_value(description, "spacing"), own.empty() ? unit : own)};
  }
  pugi::xml_document document;
  if (kind != StackKind::ome || !document.load_string(description.c_str())) return {};
  const pugi::xml_node pixels = document.select_node("//*[local-name()='Pixels']").node();
  const auto size = [&](const std::string& name) {
    return nanometres(pixels.attribute(name.c_str()).value(),
                      pixels.attribute((name + "Unit").c_str()).as_string("um"));
  };
  return {size("PhysicalSizeX"), size("PhysicalSizeZ")};
}

}  // namespace fourcorner::io
