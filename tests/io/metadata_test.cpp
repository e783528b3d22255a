// ExifTool writes the inputs' tags, and reads those of the results.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "support/footage.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class WithTags : public testing::Test {
 protected:
  static std::string exiftool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"exiftool", "-n", "-q"});
    return output_of(std::move(arguments));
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
    if (result.ends_with(".png"))
      return values({"-PixelsPerUnit?", "-PixelUnits"}, "out/" + result);
    return values({"-?Resolution", "-ResolutionUnit"}, "out/" + result);
  }

  /// Each is followed by a space.
  std::string values(std::vector<std::string> tags, const std::string& file) const {
    tags.insert(tags.end(), {"-a", "-s3", scratch / file});
    std::string text = exiftool(std::move(tags));
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
  }

  const ScratchFolder scratch;
};

class Resolutions : public WithTags {};
class Metadata : public WithTags {};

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

TEST_F(Resolutions, GrowWithTheZoomThatSteadyingAdds) {
  for (int i = 0; i < 6; ++i) {
    const std::string name = std::to_string(i) + ".jpg";
    write_image(scratch / ("in/" + name), filmed(movement(i % 2 * 12, 0)));
    tag(name, {"-EXIF:XResolution=100", "-EXIF:YResolution=100", "-EXIF:ResolutionUnit=2",
               "-EXIF:FocalPlaneXResolution=1000", "-XMP-tiff:XResolution=100", "-XMP:Title=kept"});
  }
  run({"-c", "stabilize"});
  const auto stated = [&](const std::string& tag) { return values({tag}, "out/filtered/2.png"); };
  const double zoom = std::stod(stated("-PixelsPerUnitX")) * 0.0254 / 100;
  // Each frame is moved by about 6 of the 128 pixels from its middle to its edge.
  EXPECT_NEAR(zoom, 1.05, 0.02);
  EXPECT_NEAR(std::stod(stated("-EXIF:XResolution")), 100 * zoom, 0.02);
  EXPECT_NEAR(std::stod(stated("-EXIF:FocalPlaneXResolution")), 1000 * zoom, 0.2);
  EXPECT_EQ(stated("-XMP:XResolution"), "");
  EXPECT_EQ(stated("-XMP:Title"), "kept ");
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

/// The least that libpng takes for a profile, and then filling that is too long for one JPEG
/// segment.
std::string profile_for(const std::string& space) {
  const cv::Mat filling = noise({70000, 1});
  std::string profile(filling.datastart, filling.dataend);
  std::fill_n(profile.begin(), 132, '\0');
  profile.replace(0, 4, "\0\1\x11\x70", 4)
      .replace(8, 1, "\2")
      .replace(12, 12, "mntr" + space + "XYZ ");
  return profile.replace(36, 4, "acsp").replace(68, 12, "\0\0\xf6\xd6\0\1\0\0\0\0\xd3\x2d", 12);
}

TEST_F(Metadata, PassesFromEveryFormatToEveryOther) {
  write_text(scratch / "a.icc", profile_for("RGB "));
  const std::vector<std::string> names{"a.jpg", "b.png", "c.tif", "d.webp"};
  for (const std::string& name : names) {
    tag(name, {"-ICC_Profile<=" + scratch / "a.icc", "-ExifByteOrder=MM", "-EXIF:Make=Acme",
               "-EXIF:Copyright=\"Free\"", "-EXIF:DateTimeOriginal=2021:03:04 05:06:07",
               "-EXIF:ExposureTime=1/250", "-EXIF:GPSLatitude=48.858222", "-XMP-dc:Title=a<b & c"});
  }
  tag("a.jpg", {"-IPTC:Keywords=moth", "-Comment=wet"});
  for (const auto& [format, extension] :
       {std::pair("png", ".png"), {"tiff", ".tif"}, {"jpeg", ".jpg"}}) {
    run({"--overwrite", "--set", "filters=blur", "--set", std::string("output.image=") + format});
    EXPECT_THAT(warnings_in(scratch / "out"), testing::IsEmpty());
    for (const std::string& name : names) {
      const std::string result = "out/filtered/" + name.substr(0, 1) + extension;
      EXPECT_EQ(values({"-EXIF:Make", "-EXIF:Copyright", "-EXIF:DateTimeOriginal",
                        "-EXIF:ExposureTime", "-EXIF:GPSLatitude", "-XMP:Title"},
                       result),
                "Acme \"Free\" 2021:03:04 05:06:07 0.004 48.858222 a<b & c ")
          << name << result;
      EXPECT_TRUE(exiftool({"-b", "-ICC_Profile", scratch / result}) == profile_for("RGB "))
          << name << result;
    }
    EXPECT_EQ(values({"-IPTC:Keywords", "-Comment", "-ImageDescription"},
                     std::string("out/filtered/a") + extension),
              "moth wet ");
  }
  run({"--overwrite", "--set", "color=gray"});
  EXPECT_THAT(warnings_in(scratch / "out"),
              testing::AllOf(testing::SizeIs(4),
                             testing::Each(HasSubstr("left behind: the colour profile"))));
  EXPECT_EQ(values({"-ICC_Profile"}, "out/filtered/b.png"), "");
}

TEST_F(Metadata, OrientationIsResetAndRecordedWherePixelsAreTurned) {
  write_image(scratch / "thumbnail.jpg", noise({8, 8}));
  for (const char* name : {"a.jpg", "b.png", "c.tif"}) {
    tag(name, {"-EXIF:Orientation=6", "-XMP-tiff:Orientation=6", "-ExifImageWidth=40",
               "-ExifImageHeight=30"});
  }
  tag("a.jpg", {"-ThumbnailImage<=" + scratch / "thumbnail.jpg"});
  run({"--set", "output.image=same"});
  for (const std::string name : {"a.jpg", "b.png", "c.tif"}) {
    EXPECT_EQ(values({"-Orientation", "-ExifImageWidth", "-ExifImageHeight", "-ImageSize",
                      "-ThumbnailLength"},
                     "out/filtered/" + name),
              "1 1 30 40 30 40 ")
        << name;
  }
  for (const auto& line : read_manifest(scratch / "out")) EXPECT_EQ(line.at("orientation"), 6);
}

TEST_F(Metadata, DamagedExifIsWarnedOfAndNothingIsPrinted) {
  tag("a.jpg", {"-EXIF:Make=Acme", "-EXIF:ExposureTime=2"});
  std::string bytes = read_text(scratch / "in/a.jpg");
  const std::size_t block = bytes.find("Exif") + 6;
  write_text(scratch / "in/b.jpg", std::string(bytes).replace(block + 18, 4, "\x7f\x7f\x7f\x7f"));
  write_text(scratch / "in/a.jpg", bytes.replace(block, 2, "??"));
  EXPECT_THAT(run_batch_command(scratch / "in", scratch / "out").err,
              testing::MatchesRegex(
                  "warning: [^\n]*a.jpg: left behind: EXIF, which is damaged[^\n]*\n2 done.*"));
}

TEST_F(Metadata, PngsOwnTagsStayOrAreNamed) {
  tag("a.png", {"-Gamma=1.8", "-PNG:Author=Zo\xC3\xAB"});
  run();
  const std::vector<std::string> tags{"-Gamma", "-Author"};
  EXPECT_EQ(values(tags, "out/filtered/a.png"), values(tags, "in/a.png"));
  run({"--overwrite", "--set", "output.image=tiff"});
  EXPECT_THAT(warnings_in(scratch / "out"), ElementsAre(HasSubstr("gAMA")));
}

TEST_F(Metadata, AJpegsOtherSegmentsAreNamed) {
  write_image(scratch / "in/a.jpg", noise({8, 8}));
  write_text(scratch / "in/a.jpg",
             read_text(scratch / "in/a.jpg").insert(2, "\xff\xe1\0\7FLIR\0\xff\xe2\0\6MPF\0", 17));
  run();
  EXPECT_THAT(warnings_in(scratch / "out"),
              ElementsAre(HasSubstr("attached to the photo"), HasSubstr("a maker's own data")));
}

TEST_F(Metadata, HeicAndAvifAreReadWithTheirs) {
  if (!is_installed("heif-enc")) GTEST_SKIP() << "libheif's programs are not installed";
  cv::Mat picture;
  cv::merge(std::vector<cv::Mat>{scene({96, 64}), scene({96, 64}) / 2, cv::Mat(64, 96, CV_8U, 30)},
            picture);
  write_image(scratch / "a.png", picture);
  write_image(scratch / "deep.png", as_depth(picture, CV_16U) * 257);
  write_text(scratch / "a.icc", profile_for("RGB "));
  exiftool({"-ICC_Profile<=" + scratch / "a.icc", scratch / "a.png"});
  fs::create_directory(scratch / "in");
  tool("heif-enc -q 95 " + scratch / "a.png -o " + scratch / "in/a.heic");
  tool("heif-enc -A -q 95 -b 12 " + scratch / "deep.png -o " + scratch / "in/b.avif");
  for (const char* name : {"a.heic", "b.avif"})
    tag(name, {"-EXIF:Make=Acme", "-XMP-dc:Title=Moth"});
  run();
  tool("heif-convert " + scratch / "in/a.heic " + scratch / "decoded.png");
  EXPECT_TRUE(
      same_pixels(read_image(scratch / "out/filtered/a.png"), read_image(scratch / "decoded.png")));
  EXPECT_TRUE(exiftool({"-b", "-ICC_Profile", scratch / "out/filtered/a.png"}) ==
              profile_for("RGB "));
  const cv::Mat deep = read_image(scratch / "out/filtered/b.png");
  ASSERT_EQ(deep.type(), CV_16UC3);
  EXPECT_GT(psnr(as_depth(deep / 257, CV_8U), picture), 30);
  for (const std::string name : {"a", "b"})
    EXPECT_EQ(values({"-Make", "-Title"}, "out/filtered/" + name + ".png"), "Acme Moth ");
  fs::resize_file(scratch / "in/a.heic", fs::file_size(scratch / "in/a.heic") - 300);
  EXPECT_EQ(run_batch_command(scratch / "in/a.heic", scratch / "cut").status, 1);
}

TEST_F(Metadata, TheFormatIsTheOneAskedForOrAWarningSaysWhyNot) {
  write_image(scratch / "in/a.png", scene({200, 100}));
  write_image(scratch / "in/b.png", noise({20, 10}, CV_16UC4));
  write_image(scratch / "in/c.tif", noise({20, 10}, CV_32F));
  run({"--set", "output.image=jpeg", "--set", "output.quality=60", "--save", "filtered,spectrum"});
  EXPECT_THAT(read_tree(scratch / "out"),
              testing::IsSupersetOf({testing::Key("filtered/b.jpg"), testing::Key("filtered/c.tif"),
                                     testing::Key("spectrum/c.jpg")}));
  EXPECT_FALSE(fs::exists(scratch / "out/keypoints"));
  std::vector<std::uint8_t> by_opencv;
  cv::imencode(".jpg", scene({200, 100}), by_opencv, {cv::IMWRITE_JPEG_QUALITY, 60});
  EXPECT_TRUE(same_pixels(read_image(scratch / "out/filtered/a.jpg"),
                          cv::imdecode(by_opencv, cv::IMREAD_UNCHANGED)));
  EXPECT_THAT(warnings_in(scratch / "out"),
              ElementsAre(HasSubstr("alpha"), HasSubstr("16 bits"), HasSubstr("is a TIFF")));
}

}  // namespace
}  // namespace fourcorner::test
