#include "viewer/edit/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "fourcorner/settings.hpp"

namespace fourcorner::app::viewer {
namespace {

using Kind = Field::Kind;

/// Lists and maps are typed as in a settings file.
Options parsed(const std::string& key, const std::string& yaml) {
  return parse_options("", {"filters=[{type: convolve}]", key + "=" + yaml});
}

/// The value of a key of `output`, as a settings file has it.
std::string printed(const OutputOptions& output, const std::string& key) {
  Options options;
  options.output = output;
  const std::string yaml = to_yaml(options);
  const std::size_t start = yaml.find(" " + key + ": ") + key.size() + 3;
  return yaml.substr(start, yaml.find('\n', start) - start);
}

/// Shows each key to a function as a Field, and takes back what that changes.
class Flattener final : public FieldVisitor {
 public:
  explicit Flattener(std::function<void(Field&)> visit) : visit_(std::move(visit)) {}

  void number(const Key& key, double& value, Limits limits) override {
    value = show(key, {.kind = Kind::number, .limits = limits, .number = value}).number;
  }
  void integer(const Key& key, int& value, Limits limits) override {
    value = static_cast<int>(
        show(key, {.kind = Kind::integer, .limits = limits, .number = 1.0 * value}).number);
  }
  void flag(const Key& key, bool& value) override {
    value = show(key, {.kind = Kind::flag, .choice = value ? 1 : 0}).choice != 0;
  }
  void choice_index(const Key& key, int& index, const Names& names) override {
    index = show(key, {.kind = Kind::choice, .names = names, .choice = index}).choice;
  }
  void number_or_word(const Key& key, double& value, Limits limits, int& word,
                      const Names& words) override {
    const Field field = show(key, {.kind = Kind::number_or_word,
                                   .names = words,
                                   .limits = limits,
                                   .choice = word,
                                   .number = value});
    word = field.choice;
    value = field.number;
  }
  void path(const Key& key, std::string& path) override { show_text(key, Kind::path, path); }
  void text(const Key& key, std::string& text) override { show_text(key, Kind::text, text); }

  void value_range(const Key& key, ValueRange& range) override {
    const std::string now =
        range.automatic() ? "auto" : fmt::format("[{}, {}]", range.low, range.high);
    if (const auto typed = retyped(key, now))
      range = parsed("features.range", *typed).features.range;
  }
  void region(const Key& key, Region& region) override {
    const std::string now = region.whole() ? "[]"
                                           : fmt::format("[{}, {}, {}, {}]", region.x, region.y,
                                                         region.width, region.height);
    if (const auto typed = retyped(key, now)) region = parsed("region", *typed).region;
  }
  void texts(const Key& key, std::map<std::string, std::string>& texts) override {
    if (const auto typed = retyped(key, printed({.codec_options = texts}, "codec_options")))
      texts = parsed("output.codec_options", *typed).output.codec_options;
  }

  void products(const Key& key, std::vector<Product>& products) override {
    int before = 0;
    for (const Product product : products) before |= 1 << static_cast<int>(product);
    const int now =
        show(key, {.kind = Kind::several, .names = product_names(), .choice = before}).choice;
    if (now == before) return;
    products.clear();
    for (int each = 0; each < std::ssize(product_names()); ++each) {
      if ((now >> each & 1) != 0) products.push_back(Product{each});
    }
  }

  void psf(const Key& key, Psf& psf) override {
    Names shapes = psf_shape_names();
    const auto file = static_cast<int>(shapes.size());
    shapes.insert(shapes.end(), {"file", "numbers"});
    const int before =
        shape_of(psf) >= 0 ? shape_of(psf) : file + (std::holds_alternative<Kernel>(psf) ? 1 : 0);
    int shape = before;
    choice_index(key, shape, shapes);
    if (shape != before)
      psf = shape < file ? default_psf(shape) : shape == file ? Psf(PsfFile{}) : Kernel{{{1}}};
    within(key, [&] {
      visit_fields(psf, *this);
      if (const Kernel* kernel = std::get_if<Kernel>(&psf)) {
        if (const auto typed =
                retyped({"rows", "Rows of numbers, as in [[1, 2, 1], [2, 4, 2], [1, 2, 1]]."},
                        fmt::format("{}", kernel->rows)))
          psf = parsed("filters.0.kernel", *typed).filters[0].as<Convolve>()->kernel;
      }
    });
  }

  void section(const Key& key, const std::function<void()>& visit_members) override {
    show(key, {.kind = Kind::heading});
    within(key, visit_members);
  }

 private:
  Field show(const Key& key, Field field) {
    std::tie(field.key, field.help, field.unit, field.useful) =
        std::tuple(join_keys(parent_, key.name), key.help, key.unit, key.useful);
    visit_(field);
    return field;
  }
  void show_text(const Key& key, Kind kind, std::string& text) {
    text = show(key, {.kind = kind, .text = text}).text;
  }
  /// Nothing if it is left as it is.
  std::optional<std::string> retyped(const Key& key, const std::string& now) {
    std::string typed = now;
    text(key, typed);
    return typed == now ? std::nullopt : std::optional(typed);
  }
  void within(const Key& key, const std::function<void()>& visit_members) {
    const std::string outer = std::exchange(parent_, join_keys(parent_, key.name));
    visit_members();
    parent_ = outer;
  }

  std::function<void(Field&)> visit_;
  std::string parent_;
};

void for_each_field(Options& options, Subject subject, std::function<void(Field&)> visit) {
  Flattener flattener(std::move(visit));
  subject ? visit_fields(options.filters.at(*subject), flattener)
          : visit_fields(options, flattener);
}

}  // namespace

std::optional<Knob> Field::knob() const {
  if (!useful || (kind == Kind::number_or_word && choice < std::ssize(names))) return {};
  return Knob{number, std::max(useful->min, limits.min), std::min(useful->max, limits.max),
              kind == Kind::integer};
}

std::vector<Field> fields_of(Options options, Subject subject) {
  std::vector<Field> fields;
  for_each_field(options, subject, [&](const Field& field) { fields.push_back(field); });
  if (subject) return fields;
  // A key at the top that came after a section would seem to be in it.
  std::ranges::stable_partition(fields, [](const Field& field) {
    return field.kind != Kind::heading && field.key.find('.') == std::string::npos;
  });
  return fields;
}

void set_field(Options& options, Subject subject, const Field& field) {
  for_each_field(options, subject, [&](Field& each) {
    if (each.key == field.key) each = field;
  });
}

}  // namespace fourcorner::app::viewer
