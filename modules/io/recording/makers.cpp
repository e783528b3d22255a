#include "io/recording/makers.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "core/input_file.hpp"
#include "io/image/tiff_tags.hpp"
#include "io/recording/stack.hpp"

namespace fourcorner::io {
namespace {

class Stk {
 public:
  Stk(InputFile& file, const TiffField& planes, const TiffField* settings)
      : file_(file), planes_at_(planes.read_at) {
    // Pairs of a key and a value or its position, whatever the type says.
    for (std::uint64_t i = 0;
         settings != nullptr && i < std::min<std::uint64_t>(settings->count(), 999); ++i)
      settings_[number(settings->read_at + 8 * i)] = number(settings->read_at + 8 * i + 4);
  }

  double z_step() { return fraction(planes_at_); }
  double seconds_of(std::uint64_t plane) {
    // A record has the step, and then a day and its milliseconds.
    const std::uint64_t record = planes_at_ + 24 * plane;
    return 86400.0 * number(record + 8) + number(record + 12) / 1000.0;
  }
  /// Of a pixel, for axis 0 or 1; 0 if it is not calibrated.
  double size_along(int axis) {
    return settings_[is_calibrated] == 0 ? 0 : fraction(settings_[pixel_width + axis]);
  }
  std::string unit() {
    const std::uint32_t bytes = settings_[unit_name] == 0 ? 0 : number(settings_[unit_name]);
    const std::string name = file_.read(std::min(bytes, 32U));
    return name.substr(0, name.find_first_of(std::string("\0\n", 2)));
  }

 private:
  static constexpr std::uint32_t is_calibrated = 3;
  static constexpr std::uint32_t pixel_width = 4;
  static constexpr std::uint32_t unit_name = 6;

  std::uint32_t number(std::uint64_t at) {
    file_.seek(at);
    return read_number(file_.read(4), 0, 4, false);
  }
  double fraction(std::uint64_t at) {
    const double below = number(at + 4);
    return at == 0 || below == 0 ? 0 : number(at) / below;
  }

  InputFile& file_;
  std::uint64_t planes_at_;
  std::map<std::uint32_t, std::uint32_t> settings_;
};

/// `pixel` is its width and height in that unit, or 0 if they are not known.
void describe_as_imagej(std::string axes, cv::Size2d pixel, double step, const std::string& unit,
                        TiffDirectory& fields) {
  const bool has_scale = std::isnormal(pixel.area()) && pixel.width > 0 && pixel.height > 0;
  // A step that is left out would mean 1.
  if (step > 0 || (has_scale && axes.find("slices") != std::string::npos))
    axes += fmt::format("spacing={}\n", step);
  if (has_scale) {
    axes += "unit=" + unit + "\n";
    std::erase_if(fields, is_resolution_field);
    fields.push_back(fraction_field(TIFFTAG_XRESOLUTION, 1 / pixel.width));
    fields.push_back(fraction_field(TIFFTAG_YRESOLUTION, 1 / pixel.height));
    fields.push_back(numbers_field(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, {RESUNIT_NONE}));
  }
  // Its own description, which has each plane's exposure, moves aside.
  for (TiffField& field : fields) {
    if (field.tag == TIFFTAG_IMAGEDESCRIPTION) field.tag = TIFFTAG_PAGENAME;
  }
  fields.push_back(text_field(TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.11a\n" + axes));
}

/// Its record has the lengths of the axes, and the voxel's size in metres. A page holds all
/// channels.
void restate_lsm(const std::string& record, TiffDirectory& fields) {
  const auto length = [&](std::size_t at) {
    return std::max<std::uint64_t>(read_number(record, at, 4, false), 1);
  };
  const auto real = [&](std::size_t at) {
    return std::bit_cast<double>(read_number(record, at, 8, false));
  };
  const std::uint64_t planes = length(16);
  const std::uint64_t moments = length(24);
  std::string axes = fmt::format("images={}\n", planes * moments);
  if (planes > 1) axes += fmt::format("slices={}\n", planes);
  if (moments > 1) axes += fmt::format("frames={}\n", moments);
  if (moments > 1 && real(112) > 0) axes += fmt::format("finterval={:.6g}\n", real(112));
  describe_as_imagej(axes, {real(40) * 1e6, real(48) * 1e6}, planes > 1 ? real(56) * 1e6 : 0,
                     "micron", fields);
}

}  // namespace

void restate_as_imagej(InputFile& file, TiffDirectory& fields) {
  if (const TiffField* lsm = find_field(fields, lsm_tag);
      lsm != nullptr && read_number(lsm->bytes, 0, 2, false) == 0x494C)
    return restate_lsm(std::string(lsm->bytes), fields);
  const TiffField* planes = find_field(fields, stk_planes_tag);
  const TiffField* own = find_field(fields, TIFFTAG_IMAGEDESCRIPTION);
  // Prairie writes these tags too, but only its OME-XML has the true scale.
  if (planes == nullptr || planes->count() == 0 ||
      (own != nullptr && kind_of_stack(own->text()) == StackKind::ome))
    return;
  const std::uint64_t count = planes->count();
  Stk stk(file, *planes, find_field(fields, stk_settings_tag));
  const double seconds = stk.seconds_of(count - 1) - stk.seconds_of(0);
  const bool is_timed = stk.z_step() == 0 && seconds > 0;
  std::string description =
      fmt::format("images={0}\n{1}={0}\n", count, is_timed ? "frames" : "slices");
  if (is_timed)
    description += fmt::format("finterval={:.6g}\n", seconds / static_cast<double>(count - 1));
  describe_as_imagej(description, {stk.size_along(0), stk.size_along(1)}, stk.z_step(), stk.unit(),
                     fields);
}

}  // namespace fourcorner::io
