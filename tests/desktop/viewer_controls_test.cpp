#include <gmock/gmock.h>

#include "desktop/controls.hpp"
#include "desktop/gain_map.hpp"
#include "desktop/paint/painter.hpp"
#include "desktop/peaks.hpp"
#include "desktop/toolbar.hpp"
#include "fourcorner/processor.hpp"
#include "fourcorner/settings.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

using namespace app::viewer;
using testing::HasSubstr;

class ViewerControls : public testing::Test, public Commands {
 protected:
  ViewerControls() { show(with_pattern(with_less_contrast(scene(size)), three_tones(size))); }

  void show(const cv::Mat& image, const std::string& yaml = "") {
    state.recipe = Recipe(parse_options(yaml, {"backend=cpu", "output.save=[filtered, spectrum]"}));
    state.result = Processor(options()).process(image);
    state.peaks = find_peaks(state.result->spectrum);
    ++state.results;
  }
  void run(Action action, double amount) override { commands.emplace_back(action, amount); }

  const Options& options() const { return state.recipe.options(); }
  Viewport viewport(Layout content) const { return arrange(state).pane_of(content)->viewport; }
  cv::Point at(cv::Point2d frequency) const {
    return pixel_of(viewport(Layout::spectrum), frequency);
  }
  Widget widget(const std::string& label) const {
    for (const Widget& each : arrange(state).widgets) {
      if (each.label == label) return each;
    }
    throw std::runtime_error("no widget " + label);
  }

  void drag(cv::Point from, cv::Point to) {
    controls.on_mouse({Mouse::Kind::press, from});
    for (const cv::Point pixel : {(from + to) / 2, to})
      controls.on_mouse({Mouse::Kind::move, pixel});
    controls.on_mouse({Mouse::Kind::release, to});
  }
  void click(cv::Point pixel) { drag(pixel, pixel); }
  void click(const std::string& label) { click(widget(label).box.tl() + cv::Point(5, 5)); }

  const cv::Size size{403, 301};
  State state;
  Controls controls{state, *this};
  std::vector<std::pair<Action, double>> commands;
};

TEST_F(ViewerControls, FindsTheTonesAndNothingElse) {
  ASSERT_EQ(state.peaks.size(), 3U);
  for (const cv::Point2d tone : {cv::Point2d(0.1137, 0.0713), {-0.0419, 0.1931}, {0.3171, 0.2293}})
    EXPECT_TRUE(nearest_peak(state.peaks, tone, 0.25 / size.height)) << tone;
  show(scene(size));
  EXPECT_THAT(state.peaks, testing::IsEmpty());
  show(
      with_pattern(scene({400, 300}), wave({400, 300}, 0, 0.5, 9) + wave({400, 300}, 0.5, 0.2, 9)));
  EXPECT_TRUE(nearest_peak(state.peaks, {0, 0.5}, 0.002));
  EXPECT_TRUE(nearest_peak(state.peaks, {0.5, 0.2}, 0.002));
}

TEST_F(ViewerControls, ClickSnapsANotchToThePeakAndRightClickRemovesIt) {
  click(at({-0.1137, -0.0713}) + cv::Point(6, -5));
  click(at({0.1137, 0.0713}));
  ASSERT_EQ(options().filters.size(), 1U) << "the mirror image is the same notch";
  EXPECT_NEAR(std::get<Notch>(options().filters[0]).fx, 0.1137, 5e-4);
  EXPECT_NEAR(std::get<Notch>(options().filters[0]).fy, 0.0713, 5e-4);

  click(at({0.4, -0.3}));
  ASSERT_EQ(options().filters.size(), 2U);
  EXPECT_NEAR(std::get<Notch>(options().filters[1]).fy, -0.3, 0.004) << "with no peak near";
  const Options both = options();
  controls.on_mouse({Mouse::Kind::right_click, at({-0.2, -0.4})});
  EXPECT_EQ(options(), both);
  controls.on_mouse({Mouse::Kind::right_click, at({-0.11, -0.07})});
  EXPECT_EQ(options().filters, std::vector{both.filters[1]});
  controls.on_key('u');
  EXPECT_EQ(options(), both);
}

TEST_F(ViewerControls, DraggingPansAndZoomKeepsWhatIsUnderThePointer) {
  const cv::Point pointer = at({0.1, 0.2});
  for (int i = 0; i < 4; ++i) controls.on_mouse({Mouse::Kind::wheel_up, pointer});
  EXPECT_NEAR(state.spectrum_view.zoom, 4, 1e-9);
  EXPECT_EQ(state.image_view, View());
  EXPECT_LE(cv::norm(at({0.1, 0.2}) - pointer), 3);
  const cv::Point before = at({0.1, 0.2});
  drag(pointer, pointer + cv::Point(-30, 20));
  EXPECT_LE(cv::norm(at({0.1, 0.2}) - before - cv::Point(-30, 20)), 1.5);
  EXPECT_THAT(options().filters, testing::IsEmpty()) << "a drag is no click";
  controls.on_key('0');
  EXPECT_EQ(state.spectrum_view, View());
}

TEST_F(ViewerControls, MenusSlidersAndKeysEditTheSettings) {
  click("Type");
  click("bandpass");
  ASSERT_EQ(options().filters, std::vector<Filter>{Bandpass{}});
  const cv::Rect high = widget("high").track();
  drag({high.x + high.width / 2 + 30, high.y}, high.br() + cv::Point(50, 0));
  EXPECT_EQ(std::get<Bandpass>(options().filters[0]).high, 0.5);
  controls.on_key('u');
  EXPECT_EQ(options().filters, std::vector<Filter>{Bandpass{}}) << "a drag is undone in one go";
  click(high.tl());
  EXPECT_EQ(options().filters, std::vector<Filter>{Bandpass{}}) << "high cannot pass below low";
  controls.on_key(']');
  EXPECT_GT(std::get<Bandpass>(options().filters[0]).low, Bandpass().low);

  for (const char key : std::string("nf.d")) controls.on_key(key);
  ASSERT_EQ(options().filters.size(), 2U);
  EXPECT_EQ(options().filters[1], Filter(Lowpass{}));
  EXPECT_GT(options().features.threshold, 20);
  EXPECT_EQ(options().features.detector, Detector::orb);
}

TEST_F(ViewerControls, EveryTypeHasASliderThatWorks) {
  for (std::size_t i = 1; i < offered_types().size(); ++i) {
    controls.on_key('f');
    const Options before = options();
    ASSERT_EQ(before.filters.at(0).index(), offered_types()[i]);
    controls.on_key('[');
    EXPECT_NE(options(), before) << to_yaml(before);
  }
  controls.on_key('f');
  EXPECT_THAT(options().filters, testing::IsEmpty());
}

TEST_F(ViewerControls, CyclingTheTypeLeavesTheRestOfTheChainAlone) {
  state.recipe = Recipe(parse_options("filters: [lowpass, sharpen]"));
  const Options before = options();
  for (const char key : std::string("gf")) controls.on_key(key);
  EXPECT_EQ(options(), before);
}

TEST_F(ViewerControls, LeavingOrbTurnsMatchingOff) {
  state.recipe = Recipe(parse_options(
      "{features: {detector: orb, match: {against: previous}}, output: {save: matches}}"));
  controls.on_key('d');
  EXPECT_EQ(options().features.detector, Detector::none);
  EXPECT_NO_THROW(validate(options()));
}

TEST_F(ViewerControls, EscapeClosesTheHelpBeforeItQuits) {
  controls.on_key('h');
  EXPECT_EQ(state.overlay, Overlay::help);
  controls.on_key(keys::escape);
  EXPECT_THAT(commands, testing::IsEmpty());
  controls.on_key(keys::escape);
  EXPECT_THAT(commands, testing::ElementsAre(std::pair(Action::quit, 0.0)));
}

TEST_F(ViewerControls, GainMapFollowsFormulasAndKernels) {
  const Viewport square({0, 0, 201, 201}, {1, 1}, {});
  const cv::Mat1f gain =
      gain_map({Lowpass{.cutoff = 50.0 / 201}, Convolve{Kernel{{{0.5, 0.5}}}}}, square);
  EXPECT_NEAR(gain(100, 100), 1, 1e-3);
  EXPECT_NEAR(gain(150, 100), 0.5, 1e-3);
  EXPECT_NEAR(gain(100, 150), 0.5 * std::cos(CV_PI * 50 / 201), 3e-3);
  EXPECT_THAT(describe_frequency({0.1, 0.1}), HasSubstr("period 7.07 px   angle 45.0°"));
}

TEST_F(ViewerControls, PanesAndWidgetsStayApartAndInsideTheWindow) {
  for (const cv::Size frame : {cv::Size(64, 36), {36, 64}, {1, 1}, {900, 7}, {7, 900}}) {
    show(noise(frame), "filters: {type: wiener, psf: {shape: motion}}");
    for (const cv::Size window : {cv::Size(1280, 678), {1800, 972}, {640, 480}, {700, 1200}}) {
      state.window = window;
      const Screen screen = arrange(state);
      std::vector<cv::Rect> boxes;
      boxes.reserve(screen.panes.size() + screen.widgets.size());
      for (const Pane& pane : screen.panes) boxes.push_back(pane.box);
      for (const Widget& each : screen.widgets) boxes.push_back(each.box);
      for (const cv::Rect& box : boxes) {
        EXPECT_EQ(box & cv::Rect({}, window), box) << frame << window;
        for (const cv::Rect& other : boxes)
          EXPECT_TRUE(&box == &other || (box & other).empty()) << frame << window << box << other;
      }
    }
  }
}

TEST_F(ViewerControls, PaintsEveryLayoutForAnyFrameAndWindow) {
  Painter painter;
  state.problem = "a name that is not UTF-8: \xff\xfe.png";
  for (const int type : {CV_8UC2, CV_16UC4, CV_32FC3, CV_64FC1}) {
    for (const cv::Size frame : {cv::Size(1, 1), {900, 3}, {3, 900}, {65, 49}}) {
      show(noise(frame, type), type == CV_32FC3 ? "{filters: blur, color: gray}" : "filters: blur");
      for (const cv::Size window : {cv::Size(500, 380), {40, 30}}) {
        state.window = window;
        for (const char key : std::string("1+2+3+4+5+60")) {
          controls.on_mouse({Mouse::Kind::move, {250, 260}});
          controls.on_key(key);
          ASSERT_EQ(painter.paint(state).size(), window);
        }
      }
    }
  }
}

TEST_F(ViewerControls, ShowsDeepFramesFromTheirDarkestToTheirBrightestButForHotPixels) {
  cv::Mat1w deep(200, 200, 1000);
  deep.colRange(100, 200) = 1400;
  deep(0, 0) = 65535;
  show(deep, "features: {detector: none}");
  controls.on_key('2');
  const cv::Mat4b picture = Painter().paint(state).clone();
  const Viewport input = viewport(Layout::input);
  EXPECT_EQ(picture(cv::Point(input.to_window({0.25, 0.5})))[1], 0);
  EXPECT_EQ(picture(cv::Point(input.to_window({0.75, 0.5})))[1], 255);
}

TEST(ViewerMeter, GivesTheRateTheMedianAndTheSlowest) {
  Meter meter;
  Meter::Clock::time_point now;
  for (int i = 200; i >= 1; --i)
    meter.add({.latency = 1.0 * i}, now += std::chrono::milliseconds(20));
  EXPECT_NEAR(meter.pace(now).frames_a_second, 50, 1e-9);
  EXPECT_EQ(meter.pace(now).median.latency, 100);
  EXPECT_EQ(meter.pace(now).slowest_latency, 198);
}

}  // namespace
}  // namespace fourcorner::test
