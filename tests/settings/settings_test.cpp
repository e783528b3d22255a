#include "fourcorner/settings.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "fourcorner/error.hpp"
#include "settings/presets.hpp"
#include "settings/schema.hpp"
#include "support/files.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;

std::string error_of(const std::string& yaml, const std::vector<std::string>& overrides = {}) {
  try {
    parse_options(yaml, overrides);
  } catch (const SettingsError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Settings, NothingMeansTheDefaults) {
  for (const char* yaml :
       {"", "\n\n", "# only a comment", "---\n", "{}", "filters:\nfeatures:\n"}) {
    EXPECT_EQ(parse_options(yaml), Options{}) << yaml;
  }
  EXPECT_EQ(load_options("default"), Options{});
}

TEST(Settings, DefaultFileSpellsOutEveryKey) {
  const auto settings_in = [](std::string_view yaml) {
    std::vector<std::string> lines;
    std::istringstream text{std::string(yaml)};
    for (std::string line; std::getline(text, line);) {
      const std::size_t start = line.find_first_not_of(' ');
      if (start != std::string::npos && line[start] != '#') lines.push_back(line);
    }
    return lines;
  };
  const auto file =
      std::find_if(settings::presets().begin(), settings::presets().end(),
                   [](const settings::Preset& each) { return each.name == "default"; });
  EXPECT_EQ(settings_in(file->yaml), settings_in(to_yaml({})));
}

TEST(Settings, ReadsEveryKindOfValue) {
  const Options expected{
      .backend = BackendChoice::cpu,
      .color = Color::gray,
      .precision = Precision::float64,
      .border = Border::wrap,
      .filters = {Highpass{Shape::butterworth, 0.125, 3, false}, Blur{}, Notch{0.1, -0.2}},
      .features = {.threshold = 7, .nonmax = false, .range = {-1, 4095}},
      .output = {.save = {Product::overlay}, .depth = OutputDepth::float32}};
  EXPECT_EQ(parse_options(R"(
version: 1
backend: cpu
color: gray
precision: double
border: wrap
filters:
  - {type: highpass, shape: butterworth, period: 8, order: 3, keep_mean: false}
  - blur
  - type: notch
    fx: 0.1
    fy: -0.2
features: {threshold: 7, nonmax: false, range: [-1, 4095]}
output: {save: overlay, depth: float}
)"),
            expected);
  EXPECT_EQ(parse_options(to_yaml(expected)), expected);
}

TEST(Settings, AnEncodersOptionsStayText) {
  const Options options =
      parse_options(R"(output: {codec: libx264, codec_options: {crf: 07, "a: b": 'x="1", #2'}})",
                    {"output.codec_options.fastfirstpass=no"});
  EXPECT_EQ(options.output.codec_options,
            (std::map<std::string, std::string>{
                {"crf", "07"}, {"a: b", R"(x="1", #2)"}, {"fastfirstpass", "no"}}));
  EXPECT_EQ(parse_options(to_yaml(options)), options);
  EXPECT_THROW(parse_options("output: {codec_options: {crf: [1]}}"), SettingsError);
}

TEST(Settings, EveryPresetLoadsAndSurvivesPrinting) {
  for (const settings::Preset& preset : settings::presets()) {
    const Options options = load_options(std::string(preset.name));
    EXPECT_EQ(parse_options(to_yaml(options)), options) << preset.name;
  }
}

TEST(Settings, TakesFilesAsPeopleSaveThem) {
  const Options expected =
      parse_options("border: zero\nfeatures:\n  threshold: 30\n  nonmax: false\n");
  for (const char* yaml : {
           "\uFEFFborder: zero\r\nfeatures:\r\n  threshold: 30\r\n  nonmax: false\r\n",
           "border: zero\rfeatures:\r  threshold: 30\r  nonmax: false\r",
           "%YAML:1.0\n---\nborder: zero\nfeatures:\n   threshold: 30.\n   nonmax: 0\n",
           "%YAML:1.0\nborder: zero\nfeatures: {threshold: 3e1, nonmax: off}",
           "%YAML 1.2\n---\nborder: ZERO\nfeatures: {threshold: '30', nonmax: No}\n...\n",
           R"({"border": "Zero", "features": {"threshold": "+30", "nonmax": "False"}})",
       }) {
    EXPECT_EQ(parse_options(yaml), expected) << yaml;
  }
}

TEST(Settings, ErrorsGiveTheLineTheKeyAndTheNearestChoice) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\nfeatures:\n  treshold: 3",
       "line 3: features.treshold: unknown key; did you mean 'threshold'?"},
      {"border: reflct", "line 1: border: 'reflct' is not a choice; did you mean 'reflect'?"},
      {"filters:\n- type: lowpass\n  cutoff: 0.7",
       "line 3: filters.0.cutoff: 0.7 is outside 1e-06 to 0.5; the nearest valid value is 0.5"},
      {"filters: [blur, {type: lowpas}]",
       "filters.1.type: 'lowpas' is not a choice; did you mean 'lowpass'?"},
      {"filters: [{type: blur, cutoff: 0.1}]", "filters.0.cutoff: unknown key"},
      {"filters: [{sigma: 1}]", "filters.0: needs a type"},
      {"filters: [{type: lowpass, period: 1}]", "filters.0.period: 1 is outside 2 to"},
      {"filters: [{type: lowpass, period: 4, cutoff: 0.1}]", "not both"},
      {"\nfilters: [{type: bandpass, high: 0.01}]", "line 2: filters.0.low: must be below high"},
      {"filters: [notch]", "needs fx or fy"},
      {"filters: [{type: blur, sigma: .nan}]", "expected a number"},
      {"filters: [{type: blur, sigma: inf}]", "expected a number"},
      {"filters: [{type: blur, sigma: 1,5}]",
       "filters.0.sigma: '1,5' has a decimal comma; write 1.5"},
      {"filters:\n- type: blur\n  sigma: 1,5",
       "line 3: filters.0.sigma: '1,5' has a decimal comma"},
      {"features: {threshold: -1}", "nearest valid value is 0"},
      {"features: {threshold: 1e30}", "nearest valid value is 255"},
      {"features: {threshold: 2.5}", "not a whole number"},
      {"features: {threshold: [1]}", "expected a number, but found a list"},
      {"features: {nonmax: maybe}", "expected true or false"},
      {"features: {range: [9, 1]}", "low below high"},
      {"features: 3", "features: expected 'key: value' pairs"},
      {"color: gray\ncolor: keep", "line 2: color: duplicate key; it is also on line 1"},
      {"version: 3", "this release reads versions 1 to 2"},
      {"color: gray\n---\ncolor: keep", "a second YAML document"},
      {"filters: [", "not valid YAML"},
  };
  for (const auto& [yaml, message] : cases) EXPECT_THAT(error_of(yaml), HasSubstr(message));
}

TEST(Settings, OverridesApplyInOrder) {
  const Options options = parse_options("filters: [{type: lowpass, cutoff: 0.1}]",
                                        {"features.threshold=5", "features.threshold=6",
                                         "filters.0.period=5", "filters.1={type: blur, sigma: 2}"});
  EXPECT_EQ(options.features.threshold, 6);
  EXPECT_EQ(options.filters, (std::vector<Filter>{Lowpass{.cutoff = 0.2}, Blur{2}}));
  EXPECT_EQ(parse_options("filters: [blur]", {"filters.0.sigma=3"}).filters,
            std::vector<Filter>{Blur{3}});
  EXPECT_THAT(error_of("", {"colour=gray"}), HasSubstr("colour=gray: colour: unknown key"));
  EXPECT_THAT(error_of("", {"color"}), HasSubstr("expected KEY=VALUE"));
  EXPECT_THAT(error_of("", {"filters.3.sigma=1"}), HasSubstr("there is no item 3"));
}

TEST(Settings, ErrorsNameTheFile) {
  const ScratchFolder scratch;
  write_text(scratch / "job.yaml", "color: keep\nborder: 3\n");
  EXPECT_THAT([&] { load_options(scratch / "job.yaml"); },
              testing::ThrowsMessage<SettingsError>(HasSubstr("job.yaml:2: border")));
  EXPECT_THAT([] { load_options("defalt"); },
              testing::ThrowsMessage<SettingsError>(HasSubstr("'default'")));
}

TEST(Settings, SizeNestingAndAliasesAreBounded) {
  EXPECT_THAT(error_of(std::string(1 << 20, '#') + "\n"), HasSubstr("1 MiB"));
  EXPECT_THAT(error_of("filters: " + std::string(5000, '[')), HasSubstr("nested"));
  EXPECT_THAT(error_of("filters: &a [*a]"), HasSubstr("alias"));
  std::ostringstream bomb;
  bomb << "k0: &k0 [x, x]\n";
  for (int level = 1; level < 12; ++level) {
    bomb << "k" << level << ": &k" << level << " [";
    for (int copy = 0; copy < 9; ++copy) bomb << "*k" << level - 1 << ", ";
    bomb << "]\n";
  }
  EXPECT_THAT(error_of(bomb.str()), HasSubstr("too large"));
  EXPECT_EQ(parse_options("filters: [&b {type: blur, sigma: 2}, *b]").filters,
            (std::vector<Filter>{Blur{2}, Blur{2}}));
}

TEST(Settings, EachFilterTypeHasItsName) {
  for (const std::string_view name : filter_names()) {
    const std::string keys = name == "notch" ? ", fx: 0.1}" : "}";
    EXPECT_EQ(parse_options("filters: {type: " + std::string(name) + keys).filters.at(0).type(),
              name);
  }
  const Filter filter = parse_options("filters: {type: sharpen, amount: 3}").filters.at(0);
  EXPECT_EQ(filter.as<Sharpen>()->amount, 3);
  EXPECT_EQ(filter.as<Blur>(), nullptr);
}

}  // namespace
}  // namespace fourcorner::test
