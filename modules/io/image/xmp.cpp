#include "io/image/xmp.hpp"

#include <pugixml.hpp>
#include <sstream>

namespace fourcorner::io {
namespace {

/// XMP writes a simple property as an element or as an attribute, and under any prefix.
pugi::xpath_node_set properties(const pugi::xml_node& within, const std::string& condition) {
  return within.select_nodes(("(.//* | .//@*)[" + condition + "]").c_str());
}

std::string named(const std::string& name) { return "local-name()='" + name + "'"; }

/// Returns whether there were any.
bool remove_all(const pugi::xml_node& within, const std::string& condition) {
  pugi::xpath_node_set all = properties(within, condition);
  // The inner ones go first, since the outer take theirs along.
  all.sort(true);
  for (const pugi::xpath_node& found : all) {
    found.parent().remove_attribute(found.attribute());
    found.parent().remove_child(found.node());
  }
  return !all.empty();
}

double number_of(const pugi::xml_node& within, const std::string& name) {
  const pugi::xpath_node found = properties(within, named(name)).first();
  return found.attribute().as_double(found.node().text().as_double());
}

void set_all(const pugi::xml_node& within, const std::string& condition, double value) {
  for (const pugi::xpath_node& found : properties(within, condition)) {
    found.attribute().set_value(value, 7);
    found.node().text().set(value, 7);
  }
}

/// The Metadata Working Group's regions, such as faces, are shares of the stored picture.
void move_regions(const pugi::xml_document& xmp, const Relocation& moved) {
  const cv::Size2d from = moved.stored();
  const cv::Size2d to = moved.shown;
  for (const pugi::xpath_node& found : properties(xmp, named("Area"))) {
    const pugi::xml_node area = found.node();
    const cv::Point2d centre = moved.place(
        {number_of(area, "x") * from.width - 0.5, number_of(area, "y") * from.height - 0.5});
    const cv::Size2d size =
        moved.extent({number_of(area, "w") * from.width, number_of(area, "h") * from.height});
    set_all(area, named("x"), (centre.x + 0.5) / to.width);
    set_all(area, named("y"), (centre.y + 0.5) / to.height);
    set_all(area, named("w"), size.width / to.width);
    set_all(area, named("h"), size.height / to.height);
  }
  for (const pugi::xpath_node& found : properties(xmp, named("AppliedToDimensions"))) {
    set_all(found.node(), named("w"), to.width);
    set_all(found.node(), named("h"), to.height);
  }
}

}  // namespace

std::string restated_xmp(const Relocation& moved, Warnings& warnings) {
  const std::string& xmp = tags_of(moved.info).xmp;
  pugi::xml_document document;
  if (xmp.empty() || !document.load_string(xmp.c_str(), pugi::parse_full | pugi::parse_ws_pcdata))
    return xmp;
  const bool had_pictures =
      remove_all(document, named("Thumbnails") + " or " + named("PageInfo") +
                               " or starts-with(name(), 'xmpGImg:') or starts-with(name(), "
                               "'xapGImg:') or starts-with(name(), 'GImage:')");
  if (!had_pictures && !moved.moves()) return xmp;
  if (moved.info.orientation != 1) set_all(document, "name()='tiff:Orientation'", 1);
  // These only repeat the file's own tags, so they can go.
  if (moved.info.zoom != 1 || transposes(moved.info.orientation)) {
    remove_all(document,
               "name()='tiff:XResolution' or name()='tiff:YResolution' or "
               "name()='exif:FocalPlaneXResolution' or name()='exif:FocalPlaneYResolution'");
  }
  if (moved.moves()) {
    move_regions(document, moved);
    set_all(document, "name()='exif:PixelXDimension' or name()='tiff:ImageWidth'",
            moved.shown.width);
    set_all(document, "name()='exif:PixelYDimension' or name()='tiff:ImageLength'",
            moved.shown.height);
    remove_all(document, "name()='exif:SubjectArea' or name()='exif:SubjectLocation'");
    if (remove_all(document, named("RegionInfo") + " or " + named("ImageRegion")))
      warnings.left_behind("the regions of Windows and of IPTC, since the picture has moved");
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace fourcorner::io
