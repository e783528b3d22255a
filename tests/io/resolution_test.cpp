// ExifTool writes the inputs' tags, and reads those of the results.

#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>

#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

class Resolutions : public testing::Test {
 protected:
  static std::string exiftool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"exiftool", "-n", "-q"});
    const Ending ending = Process(std::move(arguments)).wait();
    EXPECT_EQ(ending.status, 0) << ending.err;
    return ending.out;
  }

  void tag(const std::string& name, std::vector<std::string> tags) const {
    const std::string path = scratch / ("in/" + name);
    if (!fs::exists(path)) write_image(path, noise({40, 30}, CV_8UC3));
    tags.insert(tags.end(), {"-overwrite_original", path});
    exiftool(std::move(tags));
  }

  void run(const std::vector<std::string>& more = {}) const {
    const Ending ending = run_batch_command(scratch / "in", scratch / "out", more);
    EXPECT_EQ(ending.status, 0) << ending.err;
  }

  /// X, Y and the unit's code, for each page. PNG counts in metres (1), and TIFF in inches (2) or
  /// centimetres (3).
  std::string stated_by(const std::string& result) const {
    std::string text = exiftool({"-a", "-s3", "-PixelsPerUnit?", "-PixelUnits", "-?Resolution",
                                 "-ResolutionUnit", scratch / ("out/" + result)});
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
  }

  const ScratchFolder scratch;
};

TEST_F(Resolutions, ComeOutOfEveryFormatThatStatesOne) {
  const std::vector<std::string> in_exif{"-EXIF:XResolution=600", "-EXIF:YResolution=300",
                                         "-EXIF:ResolutionUnit=2"};
  tag("jfif.jpg", {"-JFIF:XResolution=600", "-JFIF:YResolution=300", "-JFIF:ResolutionUnit=1"});
  tag("exif.jpg", in_exif);
  tag("exif_in.png", in_exif);
  tag("phys.png", {"-PixelsPerUnitX=23622", "-PixelsPerUnitY=11811", "-PixelUnits=1"});
  tag("web.webp", in_exif);
  tag("scan.tif", in_exif);
  write_image(scratch / "in/bitmap.bmp", noise({40, 30}, CV_8UC3));
  write_text(scratch / "in/bitmap.bmp",
             read_text(scratch / "in/bitmap.bmp").replace(38, 8, "\x46\x5c\0\0\x23\x2e\0\0", 8));
  run({"--set", "filters=blur", "--set", "output.save=[filtered, overlay, spectrum]"});
  for (const std::string name : {"jfif", "exif", "exif_in", "phys", "web", "bitmap"}) {
    EXPECT_EQ(stated_by("filtered/" + name + ".png"), "23622 11811 1 ") << name;
  }
  EXPECT_EQ(stated_by("filtered/scan.tif"), "600 300 2 ");
  EXPECT_EQ(stated_by("overlay/scan.png"), "23622 11811 1 ");
  EXPECT_EQ(stated_by("spectrum/scan.png"), "");
}

TEST_F(Resolutions, KeepTheirUnitAndTheirDigits) {
  tag("metric.tif", {"-XResolution=1234.5", "-YResolution=1234.5", "-ResolutionUnit=3"});
  tag("metric_jfif.jpg",
      {"-JFIF:XResolution=40", "-JFIF:YResolution=40", "-JFIF:ResolutionUnit=2"});
  tag("whole_dpi.png", {"-PixelsPerUnitX=11811", "-PixelsPerUnitY=2835", "-PixelUnits=1"});
  tag("odd.png", {"-PixelsPerUnitX=12350", "-PixelsPerUnitY=12350", "-PixelUnits=1"});
  run({"--set", "output.depth=float"});
  EXPECT_EQ(stated_by("filtered/metric.tif"), "1234.5 1234.5 3 ");
  EXPECT_EQ(stated_by("filtered/metric_jfif.tif"), "40 40 3 ");
  EXPECT_EQ(stated_by("filtered/whole_dpi.tif"), "300 72 2 ");
  EXPECT_EQ(stated_by("filtered/odd.tif"), "123.5 123.5 3 ");
}

TEST_F(Resolutions, TurnWithThePixels) {
  for (const char* name : {"fax.tif", "photo.jpg"}) {
    tag(name, {"-EXIF:XResolution=200", "-EXIF:YResolution=100", "-EXIF:ResolutionUnit=2",
               "-EXIF:Orientation=6"});
  }
  run();
  EXPECT_EQ(read_image(scratch / "out/filtered/fax.tif").size(), cv::Size(30, 40));
  EXPECT_EQ(stated_by("filtered/fax.tif"), "100 200 2 ");
  EXPECT_EQ(stated_by("filtered/photo.png"), "3937 7874 1 ");
}

TEST_F(Resolutions, AreEachPagesOwn) {
  fs::create_directories(scratch / "in");
  cv::imwritemulti(scratch / "in/a.tif", std::vector(2, noise({40, 30})),
                   {cv::IMWRITE_TIFF_XDPI, 150, cv::IMWRITE_TIFF_YDPI, 150});
  tag("a.tif", {"-IFD1:XResolution=400", "-IFD1:YResolution=400"});
  run();
  EXPECT_EQ(stated_by("filtered/a.tif"), "150 150 400 400 2 2 ");
}

TEST_F(Resolutions, AreNeverMadeUp) {
  for (const char* name : {"a.jpg", "b.png", "c.bmp", "d.tif"})
    write_image(scratch / "in/" + name, noise({40, 30}));
  tag("zero.tif", {"-XResolution=0", "-YResolution=0", "-ResolutionUnit=2"});
  tag("huge.tif", {"-XResolution=4294967295", "-YResolution=4294967295", "-ResolutionUnit=2"});
  tag("ratio.tif", {"-XResolution=1", "-YResolution=1", "-ResolutionUnit=1"});
  run();
  for (const std::string name :
       {"a.png", "b.png", "c.png", "d.tif", "zero.tif", "huge.tif", "ratio.tif"})
    EXPECT_EQ(stated_by("filtered/" + name), "") << name;
}

}  // namespace
}  // namespace fourcorner::test
