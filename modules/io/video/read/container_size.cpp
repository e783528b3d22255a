#include <fmt/format.h>

#include <bit>

#include "core/input_file.hpp"
#include "io/video/read/sources.hpp"

namespace fourcorner::io {
namespace {

constexpr std::size_t head_bytes = 24;

/// A top-level element. A size of 0 means that the walk ends here, with nothing known to be
/// missing.
struct Element {
  std::uint64_t header_bytes = 0;
  std::uint64_t body_bytes = 0;
};

Element mp4_box(std::string_view head) {
  const std::string_view type = head.substr(4, 4);
  // Phones append blocks of their own, which only look like boxes.
  const std::string_view known = "ftyp moov mdat moof free skip wide uuid meta sidx styp";
  if (known.find(type) % 5 != 0 || known.find(type) == std::string_view::npos) return {};
  std::uint64_t size = read_number(head, 0, 4, true);
  if (size == 1) size = read_number(head, 8, 8, true);
  return size < 8 ? Element{} : Element{8, size - 8};
}

Element riff_chunk(std::string_view head) {
  const std::uint64_t size = read_number(head, 4, 4, false);
  // A writer that cannot seek leaves the size at 0 or at its largest.
  if (!head.starts_with("RIFF") || size == 0 || size == 0xFFFFFFFF) return {};
  return {8, size};
}

Element matroska_element(std::string_view head) {
  if (!head.starts_with("\x1A\x45\xDF\xA3") && !head.starts_with("\x18\x53\x80\x67")) return {};
  const std::size_t length = std::countl_zero(static_cast<std::uint8_t>(head[4])) + 1;
  if (length > 8) return {};
  const std::uint64_t unknown = (std::uint64_t{1} << (7 * length)) - 1;
  const std::uint64_t size = read_number(head, 4, length, true) & unknown;
  return size == unknown ? Element{} : Element{4 + length, size};
}

Element asf_object(std::string_view head) {
  // The header's and the data's names differ in their first byte.
  if (head.substr(1, 7) != "\x26\xB2\x75\x8E\x66\xCF\x11") return {};
  const std::uint64_t size = read_number(head, 16, 8, false);
  return size < head_bytes ? Element{} : Element{head_bytes, size - head_bytes};
}

/// A GIF states no length, but each of its blocks does. Many lack the final byte, which is fine.
bool ends_within_gif_block(std::uint64_t file_bytes, const ReadAt& read_at) {
  const auto byte_at = [&](std::uint64_t at) { return read_number(read_at(at, 1), 0, 1, false); };
  const auto palette_bytes = [](std::uint64_t flags) { return flags < 128 ? 0 : 6 << (flags & 7); };
  for (std::uint64_t at = 13 + palette_bytes(byte_at(10));;) {
    const std::uint64_t kind = byte_at(at);
    if (kind != '!' && kind != ',') return false;
    at += kind == '!' ? 2 : 11 + palette_bytes(byte_at(at + 9));
    for (std::uint64_t length = 1; length != 0; at += 1 + length) {
      if (at >= file_bytes) return true;
      length = byte_at(at);
    }
  }
}

}  // namespace

std::string container_shortfall(std::uint64_t file_bytes, const ReadAt& read_at) {
  if (read_at(0, 4) == "GIF8") return ends_within_gif_block(file_bytes, read_at) ? cut_short : "";
  for (const auto parse : {mp4_box, riff_chunk, matroska_element, asf_object}) {
    for (std::uint64_t at = 0; at + head_bytes <= file_bytes;) {
      const std::string head = read_at(at, head_bytes);
      const Element element = head.size() == head_bytes ? parse(head) : Element{};
      if (element.header_bytes == 0) break;
      at += element.header_bytes;
      if (element.body_bytes > file_bytes - at) {
        return fmt::format("{}: it has {} of at least {} bytes", cut_short, file_bytes,
                           at + element.body_bytes);
      }
      at += element.body_bytes;
    }
  }
  return {};
}

std::string container_shortfall(const std::filesystem::path& path) {
  InputFile file(path);
  std::error_code error;
  const std::uint64_t file_bytes = std::filesystem::file_size(path, error);
  return container_shortfall(error ? 0 : file_bytes, [&](std::uint64_t at, std::size_t count) {
    file.seek(at);
    return file.read(count);
  });
}

}  // namespace fourcorner::io
