#include "io/file_format.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "core/input_file.hpp"
#include "core/plugin.hpp"
#include "core/text.hpp"
#include "io/image/readers.hpp"
#include "io/plugins.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Head = std::string_view;
using Content = FileFormat::Content;

class StillSource final : public Source {
 public:
  using Decode = std::function<Frame(ImageAllocator&)>;

  explicit StillSource(Decode decode) : decode_(std::move(decode)) {}

  SourceInfo info() const override { return {.frame_count = 1}; }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (std::exchange(done_, true)) return false;
    frame = decode_(allocator);
    return true;
  }

 private:
  Decode decode_;
  bool done_ = false;
};

template <Frame (*Read)(const fs::path&, ImageAllocator&)>
std::unique_ptr<Source> open_still(const fs::path& path, const Decoding& /*decoding*/) {
  return std::make_unique<StillSource>(std::bind_front(Read, path));
}

template <std::unique_ptr<Source> (*Open)(const fs::path&)>
std::unique_ptr<Source> open_pages(const fs::path& path, const Decoding& /*decoding*/) {
  return Open(path);
}

std::unique_ptr<Source> open_jpeg(const fs::path& path, const Decoding& decoding) {
  const auto gpu = decoding.options.decoder == Decoder::gpu ? decoding.on_gpu : nullptr;
  return std::make_unique<StillSource>([path, gpu](ImageAllocator& allocator) {
    if (auto frame = gpu ? read_jpeg_on_gpu(path, *gpu) : std::nullopt) return std::move(*frame);
    return read_jpeg(path, allocator);
  });
}

/// CFITSIO brings libraries for the network along, which other jobs need not wait for.
std::unique_ptr<Source> open_fits(const fs::path& path) {
  static const void* const plugin = load_plugin(FOURCORNER_FITS_PLUGIN, "fourcorner_fits_plugin");
  if (plugin == nullptr)
    throw InputError("the reader of FITS, " FOURCORNER_FITS_PLUGIN ", cannot be loaded");
  return (*static_cast<const OpenFile*>(plugin))(path);
}

std::unique_ptr<Source> open_video(const fs::path& path, const Decoding& decoding) {
  return video_plugin().open_video(path, decoding);
}

std::unique_ptr<Source> open_other(const fs::path& path, const Decoding& decoding) {
  return (opencv_plugin().reads_image(path) ? open_still<read_with_opencv> : open_video)(path,
                                                                                         decoding);
}

bool has_extension_in(const fs::path& path, std::string_view extensions) {
  return path.has_extension() &&
         extensions.find(lower_case(path.extension()) + ' ') != std::string::npos;
}

bool is_animated_png(const fs::path& path) {
  InputFile file(path);
  for (std::uint64_t at = 8;;) {
    file.seek(at);
    const std::string chunk = file.read(8);
    if (chunk.size() < 8 || chunk.ends_with("IDAT")) return false;
    if (chunk.ends_with("acTL")) return true;
    at += 12 + read_number(chunk, 0, 4, true);
  }
}

/// Whether a file that has MP4's boxes lists one of those brands.
bool has_brand(Head head, std::initializer_list<std::string_view> wanted) {
  const Head brands =
      head.find("ftyp") == 4 ? head.substr(8, read_number(head, 0, 4, true) - 8) : "";
  return std::ranges::any_of(wanted, [&](auto brand) { return brands.find(brand) != Head::npos; });
}

bool is_tiff(Head head, const fs::path& /*path*/) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            head.substr(0, 4)) > 0;
}

/// A stereo photo has two pictures in a row, so it takes a third to make a video.
bool is_mjpeg(const fs::path& path) {
  if (has_media_extension(path)) return has_video_extension(path);
  const std::string bytes = InputFile(path).read(1 << 24);
  const std::size_t second = bytes.find("\xFF\xD9\xFF\xD8\xFF");
  return second != Head::npos && bytes.find("\xFF\xD9\xFF\xD8\xFF", second + 1) != Head::npos;
}

bool is_video(Head head, const fs::path& path) {
  return head.starts_with("\x89PNG") || head.starts_with("GIF8") ||
         head.starts_with("\xFF\xD8\xFF") || has_brand(head, {"msf1", "avis"}) ||
         has_video_extension(path);
}

/// These are Zeiss's CZI, Nikon's ND2, Leica's LIF, Gatan's DM3 and DM4, MRC, and HDF5.
bool is_makers(Head head, const fs::path& path) {
  const auto has_at = [&](std::size_t at, std::string_view mark) {
    return head.size() > at && head.substr(at).starts_with(mark);
  };
  // Gatan's header has a version, the length of the rest, and a byte order of 1.
  const auto is_gatan = [&](std::uint64_t version, int width) {
    std::error_code ignored;
    return head.size() > 16 && read_number(head, 0, 4, true) == version &&
           read_number(head, 4 + width, 4, true) == 1 &&
           fs::file_size(path, ignored) - read_number(head, 4, width, true) <= 32;
  };
  return has_at(0, "ZISRAWFILE") || has_at(16, "ND2 FILE SIGNATURE") ||
         (has_at(0, "p\0\0\0"sv) && has_at(8, "*") && has_at(13, "<\0"sv)) || is_gatan(3, 4) ||
         is_gatan(4, 8) || (has_at(208, "MAP ") && has_at(214, "\0\0"sv)) ||
         has_at(0, "\x89HDF\r\n\x1a\n");
}

std::unique_ptr<Source> refuse_makers(const fs::path& path, const Decoding& /*decoding*/) {
  throw InputError(makers_advice(path));
}

/// Notes and tables lie in many folders, and need not wait for the libraries that know the rest.
bool is_text(Head head) {
  const bool is_netpbm = head.size() > 1 && head[0] == 'P' && is_digit(head[1]);
  return !is_netpbm && !head.starts_with("YUV4MPEG2") &&
         std::ranges::none_of(head, [](unsigned char byte) { return byte < '\t'; });
}

constexpr std::string_view video_extensions =
    ".3gp .264 .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov "
    ".mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m ";

constexpr FileFormat formats[]{
    // Decoders would take a PDF or a raw file, but give a fragment or a preview.
    {Content::other, "", [](Head head, auto&) { return head.starts_with("%PDF-"); }, nullptr,
     "a PDF cannot be read; take its pictures out first, as with `pdfimages -all`"},
    {Content::pages, "", is_makers, refuse_makers},
    // A raw MJPEG stream starts as a JPEG does.
    {Content::still, ".jfif .jpe .jpeg .jpg ",
     [](Head head, auto& path) { return head.starts_with("\xFF\xD8\xFF") && !is_mjpeg(path); },
     open_jpeg, nullptr, ImageFormat::jpeg},
    {Content::still, ".png ",
     [](Head head, auto& path) { return head.starts_with("\x89PNG") && !is_animated_png(path); },
     open_still<read_png>, nullptr, ImageFormat::png},
    {Content::still, "",
     [](Head, auto& path) {
       return has_extension_in(path,
                               ".3fr .arw .cr2 .cr3 .dng .iiq .nef .nrw .orf .pef .raf .rw2 .srw ");
     },
     nullptr, camera_raw_advice},
    {Content::pages, ".btf .lsm .stk .tif .tiff ", is_tiff, open_pages<open_tiff>, nullptr,
     ImageFormat::tiff},
    {Content::pages, ".webp ",
     [](Head head, auto&) { return head.starts_with("RIFF") && head.find("WEBP") == 8; },
     open_pages<open_webp>},
    {Content::pages, ".fits ", [](Head head, auto&) { return head.starts_with("SIMPLE  ="); },
     open_pages<open_fits>},
    {Content::pages, ".avif .heic .heif .hif ",
     [](Head head, auto&) {
       return has_brand(head, {"mif1", "heic", "avif"}) && !has_brand(head, {"msf1", "avis"});
     },
     open_pages<open_heif>},
    {Content::video, video_extensions, is_video, open_video},
    // OpenCV reads these up to .ras, and FFmpeg the rest.
    {Content::still,
     ".bmp .dib .exr .hdr .jp2 .pam .pbm .pfm .pgm .pnm .ppm .ras .dds .dpx .j2k .jls .jxl .pcx "
     ".psd .qoi .sgi .tga ",
     [](Head head, auto& path) {
       return has_media_extension(path) || (!is_text(head) && opencv_plugin().reads_image(path));
     },
     open_other},
    {Content::video, "",
     [](Head head, auto& path) { return !is_text(head) && video_plugin().holds_video(path); },
     open_video},
    {Content::other, "", [](Head, auto&) { return true; }, open_other}};

}  // namespace

std::string makers_advice(const fs::path& path) {
  const auto word = [](const std::string& name) {
    return shell_word(name.starts_with('-') ? "./" + name : name);
  };
  const fs::path stem = (path.has_filename() ? path : path.parent_path()).stem().stem();
  return "the Python package reads this format; install fourcorner[microscopy], and run: "
         "python -m fourcorner " +
         word(path) + " -o " + word(stem.string() + ".ome.tif") + " -c SETTINGS";
}

const FileFormat& format_of(const fs::path& path) {
  const std::string head = InputFile(path).read(4096);
  if (head.empty()) throw InputError("the file is empty");
  return *std::ranges::find_if(formats,
                               [&](const FileFormat& each) { return each.holds(head, path); });
}

bool has_video_extension(const fs::path& path) { return has_extension_in(path, video_extensions); }

bool has_media_extension(const fs::path& path) {
  return std::ranges::any_of(
      formats, [&](const FileFormat& each) { return has_extension_in(path, each.extensions); });
}

}  // namespace fourcorner::io
