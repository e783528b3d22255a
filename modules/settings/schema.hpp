#pragma once

// Every settings key with its type and range, listed once. Validating, reading and printing are
// visitors over that list, so they cannot drift apart.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner {

inline constexpr int settings_version = 1;

/// The spellings of an enum's values, in their order.
using Names = std::vector<std::string_view>;

const Names& backend_names();
const Names& product_names();
const Names& stripe_model_names();
const Names& filter_names();
Filter default_filter(std::size_t index);
const Names& psf_shape_names();
Psf default_psf(int shape);
/// Its place among those names, or -1.
int shape_of(const Psf& psf);

/// Python names its arrays in place of files, as in "<array 0>".
inline constexpr std::string_view array_prefix = "<array ";

struct Limits {
  double min;
  double max;
};

inline constexpr Limits region_limits{0, 1 << 20};
inline constexpr const char* region_rule =
    "must be [], or [x, y, width, height] in pixels, with a width and a height above 0";

/// Throws SettingsError, with the nearest valid value, unless `value` is within the limits.
void check_limits(const std::string& key, double value, Limits limits);

class FieldVisitor {
 public:
  using Key = const std::string&;

  virtual ~FieldVisitor() = default;

  virtual void number(Key key, double& value, Limits limits) = 0;
  virtual void integer(Key key, int& value, Limits limits) = 0;
  virtual void flag(Key key, bool& value) = 0;
  virtual void choice_index(Key key, int& index, const Names& names) = 0;
  virtual void value_range(Key key, ValueRange& range) = 0;
  virtual void products(Key key, std::vector<Product>& products) = 0;
  virtual void filters(Key key, std::vector<Filter>& filters) = 0;
  virtual void path(Key key, std::string& path) = 0;
  virtual void psf(Key key, Psf& psf) = 0;
  virtual void section(Key key, const std::function<void()>& visit_members) = 0;
  /// The key `cutoff`, which a reader also takes as a `period`.
  virtual void cutoff(double& value, Limits limits) { number("cutoff", value, limits); }
  /// A number, or one of `words` in its place. `word` is the size of `words` for a number.
  virtual void number_or_word(Key key, double& value, Limits limits, int& word,
                              const Names& words) {
    if (word == std::ssize(words)) number(key, value, limits);
  }
  virtual void region(Key /*key*/, Region& /*region*/) {}
  /// Text that means something to another library: one value, or any keys with their values.
  virtual void text(Key /*key*/, std::string& /*text*/) {}
  virtual void texts(Key /*key*/, std::map<std::string, std::string>& /*texts*/) {}
  /// A condition that spans keys; only the validator looks at it.
  virtual void require(Key /*key*/, bool /*holds*/, std::string_view /*problem*/) {}
  /// A key that text must not leave at its default by omission; only the reader looks at it.
  virtual void require_given(Key /*key*/, std::string_view /*problem*/) {}

  template <class Enum>
  void choice(Key key, Enum& value, const Names& names) {
    int index = static_cast<int>(value);
    choice_index(key, index, names);
    value = static_cast<Enum>(index);
  }
};

void visit_fields(Options& options, FieldVisitor& visitor);
/// Visits all of a filter's keys but `type`.
void visit_fields(Filter& filter, FieldVisitor& visitor);

/// Visits all of a PSF's keys but `shape`. A Kernel has none.
void visit_fields(Psf& psf, FieldVisitor& visitor);

/// The values of all keys that name a file, in the order of the keys.
std::vector<std::string> files_named_by(Options options);

inline std::string join_keys(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : parent + "." + key;
}

}  // namespace fourcorner
