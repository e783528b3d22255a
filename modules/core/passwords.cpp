#include "core/passwords.hpp"

#include <regex>

namespace fourcorner {

std::string without_passwords(const std::string& text) {
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos) return text;
  // A password runs to the last @, since people leave its signs unescaped. A port is no password.
  static const std::regex after_user(R"((://[^:/\[]*:)(?!\d*(?:/|\s|$)).*@)");
  // Many cameras, and SRT, take the password as a parameter.
  static const std::regex parameter(R"(((?:pass(?:word|wd|phrase)?|pwd)=)[^&\s]*?(?=&|:?\s|$))",
                                    std::regex::icase);
  const std::string rest = std::regex_replace(text.substr(scheme_end), after_user, "$1***@");
  return text.substr(0, scheme_end) + std::regex_replace(rest, parameter, "$1***");
}

}  // namespace fourcorner
