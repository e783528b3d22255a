#include <cerrno>
#include <optional>

#include "io/image/tiff_file.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {
namespace {

/// Uncompressed: every program reads that, and it is the fastest.
class TiffSink final : public PictureSink {
 public:
  TiffSink(AtomicFile& file, std::int64_t expected_pages)
      : file_(file), expected_pages_(expected_pages) {}

  void write(const cv::Mat& image, double /*time*/, const ImageInfo& info) override {
    errno = 0;
    if (!tiff_) open(image);
    describe(image, info);
    for (int y = 0; y < image.rows; ++y) {
      image.row(y).copyTo(row_);
      if (image.channels() >= 3) swap_red_and_blue(row_);
      check(TIFFWriteScanline(tiff_->get(), row_.data, y, 0) == 1);
    }
    check(TIFFWriteDirectory(tiff_->get()) == 1);
  }

  void finish() override { tiff_.reset(); }

 private:
  void open(const cv::Mat& first) {
    // Half of classic TIFF's 4 GB, since later pages may be larger or more than expected.
    const double bytes = static_cast<double>(first.total() * first.elemSize()) * expected_pages_;
    tiff_.emplace(file_.temporary_path(), expected_pages_ == 0 || bytes > 0x1p31 ? "w8" : "w");
    check(tiff_->get() != nullptr);
  }

  void describe(const cv::Mat& image, const ImageInfo& info) {
    const auto set = [&](std::uint32_t tag, auto... values) {
      check(TIFFSetField(tiff_->get(), tag, values...) == 1);
    };
    const bool is_float = image.depth() == CV_32F || image.depth() == CV_64F;
    set(TIFFTAG_IMAGEWIDTH, image.cols);
    set(TIFFTAG_IMAGELENGTH, image.rows);
    set(TIFFTAG_SAMPLESPERPIXEL, image.channels());
    set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * image.elemSize1()));
    set(TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PHOTOMETRIC, image.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, static_cast<int>((1 << 18) / (image.cols * image.elemSize()) + 1));
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (image.channels() % 2 == 0) set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    if (const Resolution& resolution = info.resolution; resolution.known()) {
      set(TIFFTAG_XRESOLUTION, resolution.x);
      set(TIFFTAG_YRESOLUTION, resolution.y);
      set(TIFFTAG_RESOLUTIONUNIT,
          resolution.unit == ResolutionUnit::inch ? RESUNIT_INCH : RESUNIT_CENTIMETER);
    }
  }

  void check(bool succeeded) const {
    if (!succeeded) file_.fail(errno != 0 ? system_error_text() : tiff_->error());
  }

  AtomicFile& file_;
  std::int64_t expected_pages_;
  std::optional<TiffFile> tiff_;
  cv::Mat row_;
};

}  // namespace

std::unique_ptr<PictureSink> make_tiff_sink(AtomicFile& file, std::int64_t expected_pages) {
  return std::make_unique<TiffSink>(file, expected_pages);
}

}  // namespace fourcorner::io
