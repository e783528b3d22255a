#include "io/image/orientation.hpp"

#include <opencv2/core.hpp>
#include <pugixml.hpp>
#include <sstream>

namespace fourcorner::io {
namespace {

void reset_orientation(const pugi::xml_document& xmp) {
  for (const pugi::xpath_node& found :
       xmp.select_nodes("//tiff:Orientation | //@tiff:Orientation")) {
    found.attribute().set_value(1);
    found.node().text().set(1);
  }
}

/// XMP's resolutions only repeat the file's own tags, so they can go.
void drop_resolutions(const pugi::xml_document& xmp) {
  for (const pugi::xpath_node& found : xmp.select_nodes(
           "(//* | //@*)[name()='tiff:XResolution' or name()='tiff:YResolution' or "
           "name()='exif:FocalPlaneXResolution' or name()='exif:FocalPlaneYResolution']")) {
    found.parent().remove_attribute(found.attribute());
    found.parent().remove_child(found.node());
  }
}

}  // namespace

void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator) {
  if (orientation < 2 || orientation > 8) return;
  const cv::Mat stored = frame.image;
  const bool transposed = transposes(orientation);
  cv::Mat shown = allocator.allocate(
      transposed ? cv::Size(stored.rows, stored.cols) : stored.size(), stored.type());
  if (transposed) cv::transpose(stored, shown);
  // The flips that follow any transposing are none, left to right, both ways and top to bottom.
  const int flip = (orientation - 1) % 4;
  constexpr int flip_codes[] = {0, 1, -1, 0};
  if (flip != 0) cv::flip(transposed ? shown : stored, shown, flip_codes[flip]);
  frame.image = shown;

  ImageInfo& info = frame.info;
  info.orientation = orientation;
  if (transposed) {
    std::swap(info.resolution.x, info.resolution.y);
    if (info.pixel_aspect.width > 0) std::swap(info.pixel_aspect.width, info.pixel_aspect.height);
    // Its fields are columns now.
    info.field_order = FieldOrder::progressive;
  } else if (flip >= 2 && shown.rows % 2 == 0 && info.field_order != FieldOrder::progressive) {
    const bool was_top = info.field_order == FieldOrder::top_first;
    info.field_order = was_top ? FieldOrder::bottom_first : FieldOrder::top_first;
  }
}

std::string upright_xmp(const ImageInfo& info) {
  const std::string& xmp = tags_of(info).xmp;
  pugi::xml_document document;
  if ((info.orientation == 1 && info.zoom == 1) ||
      !document.load_string(xmp.c_str(), pugi::parse_full | pugi::parse_ws_pcdata))
    return xmp;
  if (info.orientation != 1) reset_orientation(document);
  if (info.zoom != 1) drop_resolutions(document);
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace fourcorner::io
