#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cwctype>
#include <filesystem>
#include <optional>

namespace fourcorner {
namespace {

std::optional<std::u32string> decoded(const std::string& utf8) {
  try {
    std::u32string letters = std::filesystem::path(utf8).u32string();
    // That lets halves of UTF-16's pairs through.
    if (std::ranges::none_of(letters, [](char32_t each) { return each >> 11 == 0xD800 >> 11; }))
      return letters;
    return {};
  } catch (const std::filesystem::filesystem_error&) {
    return {};
  }
}

std::optional<char> escaped_byte(std::string_view text) {
  unsigned char byte = 0;
  if (text.size() < 4 || !text.starts_with("\\x") ||
      std::from_chars(&text[2], &text[2] + 2, byte, 16).ptr != &text[2] + 2 ||
      (byte < 0x80 && byte != '\\'))
    return {};
  return static_cast<char>(byte);
}

}  // namespace

std::string as_text(const std::string& bytes) {
  const bool is_unicode = decoded(bytes).has_value();
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const unsigned char byte = bytes[at];
    if (byte >= 0x80 ? !is_unicode : escaped_byte(std::string_view(bytes).substr(at)).has_value()) {
      text += fmt::format("\\x{:02x}", byte);
    } else {
      text += bytes[at];
    }
  }
  return text;
}

std::string as_bytes(const std::string& text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::optional<char> escaped = escaped_byte(std::string_view(text).substr(at));
    bytes += escaped.value_or(text[at]);
    if (escaped) at += 3;
  }
  return bytes;
}

std::u32string folded(const std::string& name) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::u32string letters = decoded(lower_case(as_text(name))).value_or(U"");
  for (char32_t& letter : letters)
    letter = unicode != nullptr ? towlower_l(letter, unicode) : letter;
  return letters;
}

}  // namespace fourcorner
