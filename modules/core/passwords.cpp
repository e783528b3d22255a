#include "core/passwords.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace fourcorner {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_host_and_port(std::string_view authority) {
  if (authority.find('@') != nowhere) return false;
  if (authority.starts_with('[')) return true;
  const std::size_t colon = authority.find(':');
  return colon == nowhere || std::ranges::all_of(authority.substr(colon + 1), is_digit);
}

/// Returns where the host starts in what follows the scheme. People leave the signs in a password
/// unescaped, so the user part runs to the last @ before any parameter.
std::size_t host_start(std::string_view rest) {
  const std::size_t first = rest.find('@');
  if (first == nowhere || is_host_and_port(rest.substr(0, rest.find_first_of("/?#")))) return 0;
  const std::size_t value = rest.find('=', rest.find_first_of("/?", first));
  return rest.rfind('@', value) + 1;
}

/// Cameras also put parameters into the path. A word of the query without a name may be a token.
std::string masked_parameters(std::string_view rest, bool is_query) {
  std::string masked;
  for (std::size_t at = 0; at < rest.size();) {
    const std::size_t end = std::min(rest.find('&', at), rest.size());
    const std::string_view each = rest.substr(at, end - at);
    const std::size_t equals = each.find('=');
    // Base64 ends in those signs.
    const bool has_value = equals != nowhere && each.find_first_not_of('=', equals) != nowhere;
    if (has_value) {
      masked.append(each.substr(0, equals)).append("=***");
    } else {
      masked.append(is_query || at > 0 ? "***" : each);
    }
    masked.append(rest.substr(end, 1));
    at = end + 1;
  }
  return masked;
}

/// Where the part after the scheme starts. People also mistype the scheme, or leave it out before a
/// login. Such a text counts unless it names a file.
std::size_t address_start(const std::string& text) {
  if (const std::size_t scheme_end = text.find("://"); scheme_end != nowhere) return scheme_end + 3;
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::size_t after = std::min(text.find_first_not_of('/', slash), text.size());
  const bool has_login = text.find(':') < text.find('@') && text.find('@') < slash;
  const bool has_scheme = slash >= 3 && (text[slash - 1] == ':' || after - slash > 1);
  std::error_code ignored;
  if ((!has_login && !has_scheme) || std::filesystem::exists(text, ignored)) return nowhere;
  return has_login ? 0 : after;
}

}  // namespace

std::string without_passwords(const std::string& text) {
  const std::size_t start = address_start(text);
  if (start == nowhere) return text;
  std::string masked = text.substr(0, start);
  std::string_view rest = std::string_view(text).substr(masked.size());
  const std::size_t host = host_start(rest);
  if (host > 0) masked += "***@";
  rest.remove_prefix(host);
  const std::size_t fragment = rest.find('#');
  rest = rest.substr(0, fragment);
  const std::size_t query = rest.find('?');
  masked += masked_parameters(rest.substr(0, query), false);
  if (query != nowhere) masked += "?" + masked_parameters(rest.substr(query + 1), true);
  return fragment == nowhere ? masked : masked + "#***";
}

}  // namespace fourcorner
