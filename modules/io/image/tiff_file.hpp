#pragma once

#include <tiffio.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <string>

#include "fourcorner/error.hpp"

namespace fourcorner::io {

/// Owns a libtiff handle for reading, and keeps its first error instead of printing it.
class TiffFile {
 public:
  /// `get()` is null if the file cannot be opened.
  explicit TiffFile(const std::filesystem::path& path) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
    // "m": a file that shrinks while it is mapped would kill the process. "c": a page of one strip
    // is read in one call.
    tiff_.reset(TIFFOpenExt(path.c_str(), "rmc", options));
    TIFFOpenOptionsFree(options);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }
  const std::string& error() const { return error_; }
  void forget_error() { error_.clear(); }
  [[noreturn]] void fail() const {
    throw InputError("the TIFF is damaged or cut short: " + error_);
  }

  /// Returns the tag's value, or else the standard's default, or else `fallback`.
  template <class Value>
  Value field(std::uint32_t tag, Value fallback = {}) const {
    TIFFGetFieldDefaulted(get(), tag, &fallback);
    return fallback;
  }

 private:
  static std::string text_of(const char* format, va_list arguments) {
    char message[256];
    std::vsnprintf(message, sizeof message, format, arguments);
    return message;
  }
  void keep_first_error(const std::string& message) {
    if (error_.empty()) error_ = message;
  }

  static int on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                      va_list arguments) {
    static_cast<TiffFile*>(self)->keep_first_error(text_of(format, arguments));
    return 1;
  }
  /// These decoders only warn of damage, and fill in what they could not read.
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                        va_list arguments) {
    const std::string_view source = module == nullptr ? "" : module;
    if (source.starts_with("Fax") || source == "PackBitsDecode")
      return on_error(tiff, self, module, format, arguments);
    if (source != "JPEGLib") return 1;
    const std::string message = text_of(format, arguments);
    if (message.starts_with("Corrupt") || message.starts_with("Premature"))
      static_cast<TiffFile*>(self)->keep_first_error(message);
    return 1;
  }

  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// Maps a TIFF's sample to a frame's channel, or back: TIFF keeps red first, and frames blue.
inline int channel_of_sample(int sample, int samples) {
  return samples >= 3 && sample >= 0 && sample < 3 ? 2 - sample : sample;
}

/// `to` has the size and type of `from`, and may be the same. It goes row by row, since OpenCV
/// would otherwise wake its threads, and copy an image that is changed in place.
inline void swap_red_and_blue(const cv::Mat& from, const cv::Mat& to) {
  const int code = from.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA;
  const std::size_t sample = to.elemSize1();
  const std::size_t pixel = to.elemSize();
  for (int y = 0; y < to.rows; ++y) {
    cv::Mat row = to.row(y);
    if (from.channels() <= 4 && from.depth() != CV_64F) {
      cv::cvtColor(from.row(y), row, code);
      continue;
    }
    from.row(y).copyTo(row);
    for (std::uint8_t* first = row.data; first != row.data + row.cols * pixel; first += pixel)
      std::swap_ranges(first, first + sample, first + 2 * sample);
  }
}

}  // namespace fourcorner::io
