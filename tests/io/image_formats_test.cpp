#include <gmock/gmock.h>

#include <tiffio.h>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <set>

#include "fourcorner/error.hpp"
#include "io/image/deflate.hpp"
#include "io/sinks.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

TEST(ImageFormats, EveryRealFileComesOutAsOpenCvReadsIt) {
  FOURCORNER_NEEDS_DATA();
  const ScratchFolder scratch;
  const Ending ending = run_batch_command(data_path("formats"), scratch / "out");
  ASSERT_EQ(ending.status, 0) << ending.err;
  const auto manifest = read_manifest(scratch / "out");
  EXPECT_GT(manifest.size(), 90U);
  for (const auto& line : manifest) {
    const std::string input = line.at("input");
    const std::string output = scratch / "out/" + line.at("outputs").at(0).get<std::string>();
    if (input.ends_with("anim.webp")) {
      EXPECT_GT(line.at("frames"), 1);
      EXPECT_EQ(line.at("frames"), cv::imcount(output));
      continue;
    }
    if (input.ends_with("cmyk.tiff")) {
      // OpenCV cannot read inks with alpha. ImageMagick gives this pixel as (0, 147, 255, 0, 198).
      EXPECT_EQ(read_frames(output).at(0).image.at<cv::Vec4b>(16, 12), cv::Vec4b(0, 108, 255, 198));
      continue;
    }
    const cv::Mat expected =
        input.ends_with(".jpg") ? cv::imread(input, cv::IMREAD_ANYCOLOR) : read_image(input);
    cv::Mat actual = read_image(output);
    // OpenCV rounds CMYK coarsely.
    const bool is_cmyk = input.ends_with("cmyk.jpg");
    EXPECT_EQ(actual.type(), expected.type()) << input;
    EXPECT_LE(max_difference(actual, expected), is_cmyk ? 2 : 0) << input;
  }
  const cv::Mat upright = read_image(scratch / "out/filtered/exif/Landscape_1.png");
  for (const char* number : {"2", "3", "6", "7"}) {
    const cv::Mat turned = read_image(scratch / "out/filtered/exif/Landscape_" + number + ".png");
    ASSERT_EQ(turned.size(), upright.size());
    EXPECT_GT(psnr(turned, upright), 15) << number;
  }
}

TEST(ImageFormats, PngsOfManyBandsReadBackByLibpng) {
  const ScratchFolder scratch;
  const std::vector<cv::Mat> images{noise({700, 600}, CV_16UC4), noise({70000, 3}, CV_8UC3),
                                    noise({1, 200000}), scene({1024, 1024}),
                                    cv::Mat1b(2000, 2000, 9)};
  for (const cv::Mat& image : images) {
    io::AtomicFile file(scratch / "a.png");
    io::make_png_sink(file)->write(image, {}, {});
    file.commit();
    EXPECT_TRUE(same_pixels(read_image(scratch / "a.png"), image)) << image.size();
  }
}

TEST(ImageFormats, APngTakesTheSmallerOfItsTwoCodings) {
  const ScratchFolder scratch;
  const auto share_kept = [&](const cv::Mat& image) {
    io::AtomicFile file(scratch / "a.png");
    io::make_png_sink(file)->write(image, {}, {});
    file.commit();
    EXPECT_TRUE(same_pixels(read_image(scratch / "a.png"), image)) << image.type();
    return static_cast<double>(std::filesystem::file_size(scratch / "a.png")) /
           static_cast<double>(image.total() * image.elemSize());
  };
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3}) {
    cv::Mat grain(701, 613, type);
    cv::RNG(1).fill(grain, cv::RNG::NORMAL, cv::Scalar::all(100), cv::Scalar::all(4));
    // These are too rare to be counted, and still need a code.
    grain({300, 300, 1, 1}) = cv::Scalar::all(255);
    // No coding of the differences from the row above can go below their entropy.
    EXPECT_LT(share_kept(grain), 4.55 / 8) << type;
  }
  // Codes alone would take a bit for each byte.
  EXPECT_LT(share_kept(cv::repeat(noise({16, 4}), 200, 40)), 1.0 / 16);
}

TEST(ImageFormats, CompressedBytesDoNotDependOnAddresses) {
  std::string bytes;
  while (bytes.size() < 400) bytes += "abcdefg";
  std::set<std::string> results;
  // Each takes the place that the last compressor has left.
  std::vector<std::unique_ptr<isal_zstream>> spacers;
  for (int i = 0; i < 4000; ++i) {
    results.emplace(io::Deflater().add(bytes, true));
    spacers.push_back(std::make_unique_for_overwrite<isal_zstream>());
  }
  EXPECT_EQ(results.size(), 1U);
}

TEST(ImageFormats, AStackOfMixedPagesComesOutAsAStack) {
  const ScratchFolder scratch;
  const std::vector<cv::Mat> pages{noise({40, 30}, CV_16U), noise({17, 51}, CV_8UC3),
                                   noise({9, 9}, CV_32F), noise({8, 5}, CV_16UC4)};
  ASSERT_TRUE(cv::imwrite(scratch / "stack.TIFF", pages));
  ASSERT_EQ(run_batch_command(scratch / "stack.TIFF", scratch / "out").status, 0);
  std::vector<cv::Mat> written;
  cv::imreadmulti(scratch / "out/filtered/stack.tif", written, cv::IMREAD_UNCHANGED);
  ASSERT_EQ(written.size(), pages.size());
  for (std::size_t i = 0; i < pages.size(); ++i)
    EXPECT_TRUE(same_pixels(written[i], pages[i])) << i;
}

/// Reads back a TIFF of one row, 2 pixels wide, with these bytes for each plane.
cv::Mat through_tiff(const std::map<int, int>& tags, std::vector<std::string> planes) {
  const ScratchFolder scratch;
  TIFF* tiff = TIFFOpen((scratch / "a.tif").c_str(), "w");
  std::map<int, int> all = tags;
  all.insert({{TIFFTAG_IMAGEWIDTH, 2},
              {TIFFTAG_IMAGELENGTH, 1},
              {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
              {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}});
  for (const auto& [tag, value] : all) {
    const auto only = static_cast<std::uint16_t>(value);
    tag == TIFFTAG_EXTRASAMPLES ? TIFFSetField(tiff, tag, 1, &only)
                                : TIFFSetField(tiff, tag, value);
  }
  for (std::size_t i = 0; i < planes.size(); ++i)
    TIFFWriteEncodedStrip(tiff, i, planes[i].data(), std::ssize(planes[i]));
  TIFFClose(tiff);
  return read_frames(scratch / "a.tif").at(0).image;
}

TEST(ImageFormats, UnusualTiffSamplesKeepTheirValues) {
  EXPECT_TRUE(same_pixels(through_tiff({{TIFFTAG_BITSPERSAMPLE, 12}}, {"\xAB\xC1\x23"}),
                          cv::Mat1w({1, 2}, {0xABC, 0x123})));
  EXPECT_TRUE(same_pixels(
      through_tiff({{TIFFTAG_BITSPERSAMPLE, 1}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}},
                   {"\x80"}),
      cv::Mat1b({1, 2}, {0, 255})));
  EXPECT_TRUE(same_pixels(
      through_tiff({{TIFFTAG_BITSPERSAMPLE, 16}, {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT}},
                   {"\xFE\xFF\x01\x01"}),
      cv::Mat1f({1, 2}, {-2, 257})));
  EXPECT_TRUE(
      same_pixels(through_tiff({{TIFFTAG_BITSPERSAMPLE, 32}}, {"\xFF\xFF\xFF\xFF\x01\x01\x01\x01"}),
                  cv::Mat1d({1, 2}, {4294967295.0, 16843009.0})));
  EXPECT_TRUE(same_pixels(
      through_tiff({{TIFFTAG_BITSPERSAMPLE, 8}, {TIFFTAG_ORIENTATION, 8}}, {"\x01\x02"}),
      cv::Mat1b({2, 1}, {2, 1})));
  EXPECT_TRUE(same_pixels(through_tiff({{TIFFTAG_BITSPERSAMPLE, 8},
                                        {TIFFTAG_SAMPLESPERPIXEL, 3},
                                        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}},
                                       {"\x01\x02", "\x03\x04", "\x05\x06"}),
                          cv::Mat3b({1, 2}, {cv::Vec3b(5, 3, 1), cv::Vec3b(6, 4, 2)})));
}

TEST(ImageFormats, PremultipliedTiffComesOutWithStraightAlpha) {
  const auto read = [](int alpha) {
    return through_tiff({{TIFFTAG_BITSPERSAMPLE, 8},
                         {TIFFTAG_SAMPLESPERPIXEL, 4},
                         {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                         {TIFFTAG_EXTRASAMPLES, alpha}},
                        {{10, 20, 51, 51, 7, 0, 0, 0}});
  };
  EXPECT_TRUE(same_pixels(read(EXTRASAMPLE_ASSOCALPHA),
                          cv::Mat4b({1, 2}, {cv::Vec4b(255, 100, 50, 51), cv::Vec4b(0, 0, 7, 0)})));
  EXPECT_TRUE(same_pixels(read(EXTRASAMPLE_UNASSALPHA),
                          cv::Mat4b({1, 2}, {cv::Vec4b(51, 20, 10, 51), cv::Vec4b(0, 0, 7, 0)})));
}

TEST(ImageFormats, AFileCutInHalfFailsAloneWithItsCause) {
  const ScratchFolder scratch;
  const std::vector<std::string> names{"a.jpg", "b.png", "c.tif",          "d.webp",
                                       "e.bmp", "f.ppm", "progressive.jpg"};
  for (const std::string& name : names) {
    cv::imwrite(scratch / name, noise({200, 150}, CV_8UC3),
                name == names.back() ? std::vector<int>{cv::IMWRITE_JPEG_PROGRESSIVE, 1}
                                     : std::vector<int>{});
    const std::string bytes = read_text(scratch / name);
    write_text(scratch / "in/" + name, bytes.substr(0, bytes.size() / 2));
  }
  // Some cameras leave out the end marker, and no pixel suffers.
  const std::string jpeg = read_text(scratch / "a.jpg");
  write_text(scratch / "in/whole.png", jpeg.substr(0, jpeg.size() - 2));
  const Ending ending = run_batch_command(scratch / "in", scratch / "out");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, testing::MatchesRegex("(error: [^\n]*\n){7}1 done.*"))
      << "no library prints";
  const auto manifest = read_manifest(scratch / "out");
  for (std::size_t i = 0; i < names.size(); ++i)
    EXPECT_THAT(manifest.at(i).at("error").dump(), HasSubstr("cut short")) << names[i];
  EXPECT_THAT(read_tree(scratch / "out/filtered"), testing::ElementsAre(testing::Key("whole.png")));
  EXPECT_TRUE(
      same_pixels(read_image(scratch / "out/filtered/whole.png"), read_image(scratch / "a.jpg")));
}

TEST(ImageFormats, DamageThatLibtiffOnlyWarnsOfFailsTheFile) {
  const ScratchFolder scratch;
  const std::string path = scratch / "a.tif";
  cv::Mat rows = scene({256, 256});
  for (const int compression : {COMPRESSION_JPEG, COMPRESSION_CCITTFAX4}) {
    const int bits = compression == COMPRESSION_JPEG ? 8 : 1;
    TIFF* const tiff = TIFFOpen(path.c_str(), "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, rows.cols * 8 / bits);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows.rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
    for (int y = 0; y < rows.rows; ++y) TIFFWriteScanline(tiff, rows.ptr(y), y, 0);
    TIFFClose(tiff);
    EXPECT_EQ(read_frames(path).size(), 1U);
    std::string bytes = read_text(path);
    write_text(path, bytes.replace(bytes.size() / 2, 4, "\xff\xd9\0\0", 4));
    EXPECT_THAT([&] { read_frames(path); },
                testing::ThrowsMessage<InputError>(HasSubstr("damaged")))
        << compression;
  }
}

TEST(ImageFormats, RawFilesAndPdfsAreRefusedWithAdvice) {
  const ScratchFolder scratch;
  write_image(scratch / "in/a.tif", noise({16, 16}));
  fs::copy(scratch / "in/a.tif", scratch / "in/b.NEF");
  ASSERT_EQ(
      Process({"exiftool", "-DNGVersion=1.4.0.0", "-overwrite_original", scratch / "in/a.tif"})
          .wait()
          .status,
      0);
  write_image(scratch / "c.jpg", noise({64, 64}));
  write_text(scratch / "in/c.pdf", "%PDF-1.4\nstream\n" + read_text(scratch / "c.jpg"));
  EXPECT_THAT(run_batch_command(scratch / "in", scratch / "out").err,
              HasSubstr("0 done, 2 failed, 1 skipped"));
  const auto manifest = read_manifest(scratch / "out");
  for (const int raw : {0, 1})
    EXPECT_THAT(manifest.at(raw).dump(), HasSubstr("develop it to TIFF"));
  EXPECT_THAT(manifest.at(2).dump(), HasSubstr("pdfimages"));
  EXPECT_THAT([&] { read_frames(scratch / "in/c.pdf"); },
              testing::ThrowsMessage<InputError>(HasSubstr("pdfimages")));
}

TEST(ImageFormats, APnmCommentEndsWithEitherKindOfLine) {
  const ScratchFolder scratch;
  for (const char* file : {"P2\r# c\r2 1\r255\n100 200 ", "P5\n# c\r2 1\r255\n\x64\xc8"}) {
    write_text(scratch / "a.pgm", file);
    EXPECT_TRUE(
        same_pixels(read_frames(scratch / "a.pgm").at(0).image, cv::Mat1b({1, 2}, {100, 200})));
  }
}

TEST(ImageFormats, MaxvalIsWhite) {
  const ScratchFolder scratch;
  const auto read = [&](const std::string& file) {
    write_text(scratch / "a.pnm", file);
    return read_frames(scratch / "a.pnm").at(0).image;
  };
  for (const char* file :
       {"P5 2 1 15\n\5\17", "P2 2 1 #255\n15 5 15 ",
        "P7\nWIDTH 2\nHEIGHT 1\nDEPTH 1\nMAXVAL 15\nTUPLTYPE GRAYSCALE\nENDHDR\n\5\17"})
    EXPECT_TRUE(same_pixels(read(file), cv::Mat1b({1, 2}, {85, 255}))) << file;
  for (const char* file : {"P5 2 1 4095\n\5\x55\17\xff", "P2 2 1 4095 1365 4095 "})
    EXPECT_TRUE(same_pixels(read(file), cv::Mat1w({1, 2}, {21845, 65535}))) << file;
  for (const char* file :
       {"P6 1 1 3\n\1\2\3",
        "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 3\nMAXVAL 3\nTUPLTYPE RGB\nENDHDR\n\1\2\3"})
    EXPECT_TRUE(same_pixels(read(file), cv::Mat3b(1, 1, {255, 170, 85}))) << file;
}

TEST(ImageFormats, AJpegWithAZeroedSectorFailsWhereverLibjpegNotices) {
  const ScratchFolder scratch;
  const std::string path = scratch / "a.jpg";
  cv::imwrite(path, scene({640, 480}), {cv::IMWRITE_JPEG_OPTIMIZE, 1});
  const std::string whole = read_text(path);
  int noticed = 0;
  for (std::size_t at = 1024; at + 1024 < whole.size(); at += 1024) {
    write_text(path, std::string(whole).replace(at, 512, 512, '\0'));
    // OpenCV lets libjpeg print its complaints.
    testing::internal::CaptureStderr();
    cv::imread(path);
    if (testing::internal::GetCapturedStderr().empty()) continue;
    ++noticed;
    EXPECT_THROW(read_frames(path), InputError) << at;
  }
  EXPECT_GT(noticed, 30);
  write_text(path, whole);
  const cv::Mat clean = read_image(path);
  for (const std::string& padding : {std::string(999, '\0'), std::string(40, 'x')}) {
    write_text(path,
               std::string(whole).insert(whole.size() - 2, padding) + std::string(999, '\0') + "x");
    EXPECT_TRUE(same_pixels(read_frames(path).at(0).image, clean));
  }
}

TEST(ImageFormats, AHugeSizeIsRefusedFromItsHeader) {
  const ScratchFolder scratch;
  write_text(scratch / "a.pgm", "P5\n# a comment\n20000 20000\n255\n");
  write_image(scratch / "b.jpg", noise({16, 16}));
  std::string jpeg = read_text(scratch / "b.jpg");
  write_text(scratch / "b.jpg", jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "N N "));
  for (const char* name : {"a.pgm", "b.jpg"}) {
    EXPECT_THAT([&] { read_frames(scratch / name); },
                testing::ThrowsMessage<InputError>(HasSubstr("20000x20000 is too large")));
  }
}

}  // namespace
}  // namespace fourcorner::test
