#include "io/image/exif.hpp"

#include <exiv2/error.hpp>
#include <exiv2/exif.hpp>
#include <exiv2/jpgimage.hpp>
#include <exiv2/version.hpp>
#include <exiv2/xmp_exiv2.hpp>
#include <utility>

#if EXIV2_TEST_VERSION(0, 28, 0)
#include <exiv2/photoshop.hpp>
#endif

#include "io/image/orientation.hpp"
#include "io/image/resolution.hpp"
#include "io/image/tiff_tags.hpp"

namespace fourcorner::io {
namespace {

/// While one lives, Exiv2 prints nothing on this thread. Exiv2 has one log for the process, so a
/// program's own messages are handed on to where they went before.
class Quiet {
 public:
  Quiet() {
    static const Hook hook;
    is_ours = true;
  }
  ~Quiet() { is_ours = false; }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  struct Hook {
    Hook() {
      // A block may hold XMP, whose parser must not be started on two threads at once.
      Exiv2::XmpParser::initialize();
      earlier = Exiv2::LogMsg::handler();
      Exiv2::LogMsg::setHandler(log);
    }
    ~Hook() {
      if (Exiv2::LogMsg::handler() == log) Exiv2::LogMsg::setHandler(earlier);
    }
  };
  static void log(int level, const char* message) {
    if (!is_ours && earlier != nullptr) earlier(level, message);
  }

  static inline thread_local bool is_ours = false;
  static inline Exiv2::LogMsg::Handler earlier = nullptr;
};

/// Throws if the block is not EXIF.
Exiv2::ByteOrder decode(std::string_view block, Exiv2::ExifData& data) {
  return Exiv2::ExifParser::decode(data, reinterpret_cast<const Exiv2::byte*>(block.data()),
                                   static_cast<std::uint32_t>(block.size()));
}

Exiv2::Exifdatum* find(Exiv2::ExifData& data, const char* key) {
  const auto found = data.findKey(Exiv2::ExifKey(key));
  return found == data.end() || found->count() == 0 ? nullptr : &*found;
}

double number(Exiv2::ExifData& data, const char* key, double fallback) {
  const Exiv2::Exifdatum* datum = find(data, key);
  if (datum == nullptr) return fallback;
  const auto [above, below] = datum->toRational();
  return below == 0 ? fallback : static_cast<double>(above) / below;
}

void swap_values(Exiv2::ExifData& data, const char* x_key, const char* y_key) {
  Exiv2::Exifdatum* const x = find(data, x_key);
  Exiv2::Exifdatum* const y = find(data, y_key);
  if (x == nullptr || y == nullptr) return;
  const Exiv2::Exifdatum old_x = *x;
  x->setValue(&y->value());
  y->setValue(&old_x.value());
}

void zoom_resolutions(Exiv2::ExifData& data, double zoom) {
  for (const char* const key :
       {"Exif.Image.XResolution", "Exif.Image.YResolution", "Exif.Photo.FocalPlaneXResolution",
        "Exif.Photo.FocalPlaneYResolution"}) {
    const double stated = number(data, key, 0);
    if (stated <= 0) continue;
    const auto [above, below] = Exiv2::floatToRationalCast(static_cast<float>(stated * zoom));
    data[key] = Exiv2::URational(above, below);
  }
}

/// Cameras' makers keep previews of their own in their notes.
void erase_thumbnails(Exiv2::ExifData& data) {
  Exiv2::ExifThumb(data).erase();
  for (auto next = data.begin(); next != data.end();) {
    const std::string key = next->key();
    const bool is_picture =
        key.find("Preview") != std::string::npos || key.find(".Thumbnail") != std::string::npos;
    next = is_picture ? data.erase(next) : std::next(next);
  }
}

void move_subject(Exiv2::ExifData& data, const Relocation& moved) {
  for (const char* const key : {"Exif.Photo.SubjectArea", "Exif.Photo.SubjectLocation"}) {
    Exiv2::Exifdatum* const stated = find(data, key);
    if (stated == nullptr) continue;
    std::vector<std::uint64_t> numbers(stated->count());
    for (int i = 0; i < std::ssize(numbers); ++i) numbers[i] = stated->toRational(i).first;
    Exiv2::UShortValue value;
    for (const std::uint64_t each : moved.subject(numbers)) value.value_.push_back(each);
    stated->setValue(&value);
  }
}

/// Makes the EXIF describe the pixels as they are now. Returns whether anything changed.
bool restate(Exiv2::ExifData& data, const Relocation& moved) {
  const ImageInfo& info = moved.info;
  const auto fields = data.count();
  erase_thumbnails(data);
  if (info.zoom != 1) zoom_resolutions(data, info.zoom);
  if (moved.moves()) move_subject(data, moved);
  const bool was_turned = transposes(info.orientation);
  for (const auto& [key, is_width] : {std::pair("Exif.Photo.PixelXDimension", true),
                                      {"Exif.Photo.PixelYDimension", false},
                                      {"Exif.Image.ImageWidth", true},
                                      {"Exif.Image.ImageLength", false}}) {
    // They are swapped below.
    if (!info.uncropped.empty() && find(data, key) != nullptr)
      data[key] = static_cast<std::uint32_t>(is_width != was_turned ? moved.shown.width
                                                                    : moved.shown.height);
  }
  if (number(data, "Exif.Image.Orientation", 1) == 1)
    return moved.moves() || data.count() != fields;
  data["Exif.Image.Orientation"] = std::uint16_t{1};
  if (transposes(info.orientation)) {
    swap_values(data, "Exif.Image.XResolution", "Exif.Image.YResolution");
    swap_values(data, "Exif.Image.ImageWidth", "Exif.Image.ImageLength");
    swap_values(data, "Exif.Photo.PixelXDimension", "Exif.Photo.PixelYDimension");
    swap_values(data, "Exif.Photo.FocalPlaneXResolution", "Exif.Photo.FocalPlaneYResolution");
  }
  return true;
}

TiffDirectory fields_of(const Exiv2::ExifData& data, const std::string& group) {
  static const std::map<std::uint16_t, std::pair<std::string, std::string>> groups_below{
      {TIFFTAG_EXIFIFD, {"Image", "Photo"}},
      {TIFFTAG_GPSIFD, {"Image", "GPSInfo"}},
      {TIFFTAG_INTEROPERABILITYIFD, {"Photo", "Iop"}}};
  TiffDirectory fields;
  for (const Exiv2::Exifdatum& datum : data) {
    if (datum.groupName() != group) continue;
    TiffField& field = fields.emplace_back();
    field.tag = datum.tag();
    if (const auto below = groups_below.find(field.tag); below != groups_below.end()) {
      if (below->second.first == group) field.directory = fields_of(data, below->second.second);
      continue;
    }
    if (datum.typeId() <= Exiv2::tiffDouble) field.type = datum.typeId();
    field.bytes.resize(datum.size());
    datum.copy(reinterpret_cast<Exiv2::byte*>(field.bytes.data()), Exiv2::littleEndian);
  }
  return fields;
}

/// Returns what `action` makes of the block's data. A damaged block gives nothing, and a warning.
template <class Action>
auto with_decoded(std::string_view block, Warnings& warnings, Action action) {
  Exiv2::ExifData data;
  using Made = decltype(action(data, Exiv2::littleEndian));
  if (block.empty()) return Made();
  const Quiet quiet;
  try {
    return action(data, decode(block, data));
  } catch (const std::exception& error) {
    warnings.left_behind(std::string("EXIF, which is damaged: ") + error.what());
    return Made();
  }
}

}  // namespace

Exif take_exif(std::string_view block, FileTags& tags) {
  if (block.starts_with("Exif") && block.size() >= 6) block.remove_prefix(6);
  return with_decoded(block, tags.warnings, [&](Exiv2::ExifData& data, Exiv2::ByteOrder /*order*/) {
    tags.exif = block;
    const auto orientation = static_cast<int>(number(data, "Exif.Image.Orientation", 1));
    return Exif{
        orientation >= 1 && orientation <= 8 ? orientation : 1,
        resolution_from_tags(
            number(data, "Exif.Image.XResolution", 0), number(data, "Exif.Image.YResolution", 0),
            static_cast<int>(number(data, "Exif.Image.ResolutionUnit", RESUNIT_INCH)))};
  });
}

std::string upright_exif(const Relocation& moved, Warnings& warnings) {
  std::string block = tags_of(moved.info).exif;
  return with_decoded(block, warnings, [&](Exiv2::ExifData& data, Exiv2::ByteOrder order) {
    if (!restate(data, moved)) return block;
    // Exiv2 edits the block in place if it can, and fills the blob if not.
    Exiv2::Blob rewritten;
    Exiv2::ExifParser::encode(rewritten, reinterpret_cast<Exiv2::byte*>(block.data()),
                              static_cast<std::uint32_t>(block.size()), order, data);
    return rewritten.empty() ? block : std::string(rewritten.begin(), rewritten.end());
  });
}

TiffDirectory upright_exif_fields(const Relocation& moved, Warnings& warnings) {
  return with_decoded(tags_of(moved.info).exif, warnings,
                      [&](Exiv2::ExifData& data, Exiv2::ByteOrder /*order*/) {
                        restate(data, moved);
                        return movable_fields(fields_of(data, "Image"), warnings);
                      });
}

std::string iptc_within(std::string_view resources) {
  const Quiet quiet;
  const Exiv2::byte* record = nullptr;
  std::uint32_t header_bytes = 0;
  std::uint32_t bytes = 0;
  const auto* const start = reinterpret_cast<const Exiv2::byte*>(resources.data());
#if EXIV2_TEST_VERSION(0, 28, 0)
  const int status =
      Exiv2::Photoshop::locateIptcIrb(start, resources.size(), &record, header_bytes, bytes);
#else
  const int status =
      Exiv2::Photoshop::locateIptcIrb(start, std::ssize(resources), &record, &header_bytes, &bytes);
#endif
  return status == 0 ? std::string(resources.substr(record - start + header_bytes, bytes)) : "";
}

}  // namespace fourcorner::io
