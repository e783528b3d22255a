// PNG through libpng: OpenCV turns grey with alpha into colour, and prints its errors.

#include <png.h>

#include <bit>
#include <charconv>
#include <cstring>
#include <span>
#include <sstream>

#include "core/frame_rules.hpp"
#include "core/input_file.hpp"
#include "io/image/readers.hpp"
#include "io/image/resolution.hpp"
#include "io/image/still.hpp"

namespace fourcorner::io {
namespace {

/// A few kilobytes of compressed text can stand for gigabytes.
constexpr std::size_t max_text_bytes = 16 << 20;

/// Owns an open file and libpng's decoder for it, whose errors are exceptions.
struct PngDecoder {
  InputFile file;
  bool has_bad_profile = false;
  bool has_bad_text = false;
  int counted_texts = 0;
  std::size_t text_bytes = 0;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, on_warning);
  png_infop info = png_create_info_struct(png);

  explicit PngDecoder(const std::filesystem::path& path) : file(path) {}
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  static PngDecoder& of(png_structp png) {
    return *static_cast<PngDecoder*>(png_get_error_ptr(png));
  }

  static void on_warning(png_structp png, png_const_charp message) {
    if (std::string_view(message).starts_with("iCCP")) of(png).has_bad_profile = true;
    if (std::string_view(message).find("Xt") == 2) of(png).has_bad_text = true;
  }

  /// Stops as soon as the texts so far are too long.
  static void read(png_structp png, png_bytep bytes, std::size_t count) {
    PngDecoder& self = of(png);
    png_textp texts = nullptr;
    for (const int all = png_get_text(png, self.info, &texts, nullptr); self.counted_texts < all;
         ++self.counted_texts)
      self.text_bytes += std::strlen(texts[self.counted_texts].text);
    if (self.text_bytes > max_text_bytes) throw InputError("the PNG has more than 16 MiB of text");
    if (std::fread(bytes, 1, count, self.file.get()) != count) png_error(png, "it cannot be read");
  }

  [[noreturn]] static void fail(png_structp png, png_const_charp message) {
    if (std::feof(of(png).file.get()) != 0) throw InputError(cut_short);
    throw InputError(std::string("damaged PNG: ") + message);
  }
};

/// Reads bytes as ImageMagick puts them in a text: a name, their number, and then each in hex.
std::string from_raw_profile(const std::string& text) {
  std::istringstream words(text);
  std::string hex;
  words >> hex >> hex;
  std::string bytes;
  while (words >> hex) {
    for (std::size_t at = 0; at + 2 <= hex.size(); at += 2) {
      unsigned char byte = 0;
      std::from_chars(&hex[at], &hex[at] + 2, byte, 16);
      bytes += static_cast<char>(byte);
    }
  }
  return bytes;
}

void take_texts(png_structp png, png_infop info, StillHeader& header) {
  FileTags& tags = header.tags;
  png_textp texts = nullptr;
  const int count = png_get_text(png, info, &texts, nullptr);
  for (const png_text& text : std::span(texts, count)) {
    const std::string_view key = text.key;
    if (key == "XML:com.adobe.xmp") {
      tags.xmp = text.text;
    } else if (key == "Raw profile type exif" || key == "Raw profile type APP1") {
      if (tags.exif.empty()) header.exif = take_exif(from_raw_profile(text.text), tags);
    } else if (key == "Raw profile type xmp") {
      if (tags.xmp.empty()) tags.xmp = from_raw_profile(text.text);
    } else if (key == "Raw profile type 8bim") {
      // The rest of Photoshop's resources includes a thumbnail.
      if (tags.iptc.empty()) tags.iptc = iptc_within(from_raw_profile(text.text));
    } else if (key == "Raw profile type iptc") {
      tags.iptc = from_raw_profile(text.text);
      if (tags.iptc.starts_with("8BIM")) tags.iptc = iptc_within(tags.iptc);
    } else {
      tags.texts.push_back({text.key, text.text, text.compression >= PNG_ITXT_COMPRESSION_NONE});
    }
  }
}

StillHeader header_of(png_structp png, png_infop info) {
  StillHeader header;
  FileTags& tags = header.tags;
  png_uint_32 x = 0;
  png_uint_32 y = 0;
  int unit = PNG_RESOLUTION_METER;
  png_get_pHYs(png, info, &x, &y, &unit);
  if (unit == PNG_RESOLUTION_METER) {
    header.info.resolution = from_pixels_a_metre(x, y);
  } else if (std::max(x, y) <= PNG_UINT_31_MAX) {
    header.set_aspect(x, y);
  }
  png_uint_32 size = 0;
  png_bytep bytes = nullptr;
  if (png_get_eXIf_1(png, info, &size, &bytes) != 0)
    header.exif = take_exif({reinterpret_cast<char*>(bytes), size}, tags);
  png_charp name = nullptr;
  if (int compression = 0; png_get_iCCP(png, info, &name, &compression, &bytes, &size) != 0) {
    tags.icc_profile.assign(reinterpret_cast<char*>(bytes), size);
  } else if (PngDecoder::of(png).has_bad_profile) {
    tags.warnings.left_behind("the colour profile, which is damaged");
  }
  take_texts(png, info, header);
  if (PngDecoder::of(png).has_bad_text)
    tags.warnings.left_behind("text that is damaged or over 16 MiB");
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    tags.png_chunks[reinterpret_cast<const char*>(chunk.name)].assign(chunk.data,
                                                                      chunk.data + chunk.size);
  }
  return header;
}

}  // namespace

Frame read_png(const std::filesystem::path& path, ImageAllocator& allocator) {
  PngDecoder decoder(path);
  if (decoder.info == nullptr) throw std::bad_alloc();
  png_structp png = decoder.png;
  png_infop info = decoder.info;
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // These are passed on as they are, so libpng need not understand them.
  constexpr png_byte kept_chunks[] = "gAMA\0cHRM\0sRGB\0cICP\0mDCV\0cLLI\0oFFs\0pCAL\0sCAL";
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, kept_chunks, sizeof kept_chunks / 5);
  png_set_chunk_malloc_max(png, max_text_bytes);
  png_set_read_fn(png, nullptr, PngDecoder::read);
  png_read_info(png, info);
  const cv::Size size(static_cast<int>(png_get_image_width(png, info)),
                      static_cast<int>(png_get_image_height(png, info)));
  check_frame_size(size.width, size.height);

  png_set_expand(png);
  png_set_bgr(png);
  if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
  cv::Mat image = allocator.allocate(size, CV_MAKETYPE(depth, png_get_channels(png, info)));
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < size.height; ++y) png_read_row(png, image.ptr(y), nullptr);
  }
  png_read_end(png, info);
  return header_of(png, info).upright_frame(image, allocator);
}

}  // namespace fourcorner::io
