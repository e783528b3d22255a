#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "fourcorner/core/schema.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

class Validator final : public FieldVisitor {
 public:
  void number(Key key, double& value, Limits limits) override {
    check_limits(join_keys(parent_, key), value, limits);
  }

  void integer(Key key, int& value, Limits limits) override {
    check_limits(join_keys(parent_, key), value, limits);
  }

  void flag(Key /*key*/, bool& /*value*/) override {}

  void choice_index(Key key, int& index, const Names& names) override {
    require(key, index >= 0 && index < std::ssize(names), "is none of the choices");
  }

  void value_range(Key key, ValueRange& range) override {
    const bool ascends = range.low < range.high && std::isfinite(range.high - range.low);
    require(key, range.automatic() || ascends, "must be auto, or [low, high] with low below high");
  }

  void products(Key key, std::vector<Product>& products) override {
    for (Product& product : products) choice(key, product, product_names());
  }

  void filters(Key key, std::vector<Filter>& filters) override {
    for (std::size_t i = 0; i < filters.size(); ++i) {
      section(join_keys(key, std::to_string(i)), [&] { visit_fields(filters[i], *this); });
    }
  }

  void section(Key key, const std::function<void()>& visit_members) override {
    const std::string outer = std::exchange(parent_, join_keys(parent_, key));
    visit_members();
    parent_ = outer;
  }

  void require(Key key, bool holds, std::string_view problem) override {
    if (!holds) throw SettingsError(join_keys(parent_, key), std::string(problem));
  }

 private:
  std::string parent_;
};

}  // namespace

void check_limits(const std::string& key, double value, Limits limits) {
  if (value >= limits.min && value <= limits.max) return;
  throw SettingsError(
      key, fmt::format("{} is outside {} to {}; the nearest valid value is {}", value, limits.min,
                       limits.max, value > limits.max ? limits.max : limits.min));
}

bool OutputOptions::saves(Product product) const {
  return std::find(save.begin(), save.end(), product) != save.end();
}

void validate(const Options& options) {
  Options visited = options;
  Validator validator;
  visit_fields(visited, validator);
}

}  // namespace fourcorner
