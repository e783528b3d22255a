#pragma once

#include <algorithm>
#include <cctype>
#include <string>

namespace fourcorner {

/// Changes only ASCII letters, whatever the locale.
inline char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = lower_case(letter);
  return text;
}

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// JSON, YAML and XML hold only Unicode. A name in another encoding has its upper bytes written as
/// \xNN, and so has the backslash of whatever would look like that.
std::string as_text(const std::string& bytes);
/// Undoes that.
std::string as_bytes(const std::string& text);
/// It is the same for names that a file system which ignores case takes for one.
std::u32string folded(const std::string& name);

/// Quotes the text for a shell, unless it is safe as it is.
inline std::string shell_word(const std::string& text) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("./:_-").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

/// Shortens the text and puts it on one line, for quoting in a message.
inline std::string printable(std::string text) {
  constexpr std::size_t longest = 60;
  if (text.size() > longest) text = text.substr(0, longest) + "...";
  for (char& letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') letter = '?';
  }
  return text;
}

}  // namespace fourcorner
