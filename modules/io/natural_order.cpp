#include "io/natural_order.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace fourcorner::io {
namespace {

/// A name as runs of digits, and the single characters between them.
class Pieces {
 public:
  explicit Pieces(std::string_view name) {
    for (std::size_t at = 0, end = 1; at < name.size(); at = end++) {
      while (is_digit(name[at]) && end < name.size() && is_digit(name[end])) ++end;
      pieces_.push_back(name.substr(at, end - at));
    }
  }

  int size() const { return static_cast<int>(pieces_.size()); }
  std::string_view operator[](int i) const { return i >= 0 && i < size() ? pieces_[i] : " "; }
  bool is_number(int i) const { return is_digit((*this)[i].front()); }
  bool may_be_fraction(int i) const {
    return continues_number(i) && !continues_number(i - 2) && !continues_number(i + 2);
  }
  /// Returns a key for the number at `place`, shared by all names that differ only in numbers.
  std::pair<std::string, int> family(int place) const {
    std::string text;
    for (int i = 0; i < size(); ++i) text += is_number(i) ? '0' : lower_case(pieces_[i].front());
    return {text, place};
  }

 private:
  bool continues_number(int i) const {
    return is_number(i) && (*this)[i - 1] == "." && is_number(i - 2);
  }

  std::vector<std::string_view> pieces_;
};

/// A fraction of varying length is not written with a zero at its end, nor a count at its start.
struct Signs {
  bool ends_in_zero = false;
  bool starts_with_zero = false;
  bool counts() const { return ends_in_zero && !starts_with_zero; }
};
using SignsByFamily = std::map<std::pair<std::string, int>, Signs>;

/// Sorts as plain text. A whole number is a '0', its length and its digits. A fraction's digits
/// stand after a sign that is above the point, so that "t1.png" is before "t1.5.png".
std::string sort_key(const Pieces& pieces, SignsByFamily& signs) {
  std::string key;
  for (int i = 0; i < pieces.size(); ++i) {
    const std::string_view piece = pieces[i];
    if (!pieces.is_number(i)) {
      key += lower_case(piece.front());
    } else if (pieces.may_be_fraction(i) && !signs[pieces.family(i)].counts()) {
      key.back() = '\xff';
      key.append(piece.substr(0, piece.find_last_not_of('0') + 1)) += '\0';
    } else {
      const std::string_view digits =
          piece.substr(std::min(piece.find_first_not_of('0'), piece.size()));
      key.append({'0', static_cast<char>(digits.size())}).append(digits);
    }
  }
  return key;
}

}  // namespace

std::vector<std::string> in_natural_order(const std::vector<std::string>& names) {
  SignsByFamily signs;
  for (const std::string& name : names) {
    const Pieces pieces(name);
    for (int i = 0; i < pieces.size(); ++i) {
      if (!pieces.may_be_fraction(i) || pieces[i].size() < 2) continue;
      Signs& seen = signs[pieces.family(i)];
      seen.ends_in_zero = seen.ends_in_zero || pieces[i].ends_with('0');
      seen.starts_with_zero = seen.starts_with_zero || pieces[i].starts_with('0');
    }
  }
  std::vector<std::pair<std::string, std::string>> keyed;
  keyed.reserve(names.size());
  for (const std::string& name : names) keyed.emplace_back(sort_key(Pieces(name), signs), name);
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::string> sorted;
  sorted.reserve(names.size());
  for (auto& [key, name] : keyed) sorted.push_back(std::move(name));
  return sorted;
}

}  // namespace fourcorner::io
