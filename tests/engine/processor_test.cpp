#include <gmock/gmock.h>
#include <omp.h>

#include <deque>
#include <opencv2/imgproc.hpp>

#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

FOURCORNER_ON_BOTH_BACKENDS(Processing);

const std::string two_filters = "filters: [lowpass, {type: highpass, cutoff: 0.05}]\n";

TEST_P(Processing, AHundredRunsGiveIdenticalOutput) {
  const cv::Mat image = scene({641, 481});
  const Result first = process(image, two_filters);
  ASSERT_GT(first.keypoints.size(), 100U);
  for (int run = 1; run < 100; ++run) {
    const Result again = run % 10 == 0 ? Processor(options(two_filters)).process(image)
                                       : process(image, two_filters);
    ASSERT_TRUE(same_pixels(again.filtered, first.filtered));
    ASSERT_TRUE(same_keypoints(again.keypoints, first.keypoints));
  }
}

TEST_P(Processing, FramesInFlightKeepTheirOwnSizeAndSettings) {
  Processor processor(options());
  std::deque<Result> expected;
  const auto check_oldest = [&] {
    const Result result = processor.collect();
    EXPECT_TRUE(same_pixels(result.filtered, expected.front().filtered));
    EXPECT_TRUE(same_keypoints(result.keypoints, expected.front().keypoints));
    expected.pop_front();
  };
  for (int i = 0; i < 40; ++i) {
    Options settings = options();
    settings.filters = {Blur{0.5 + 0.1 * (i % 3)}};
    settings.features.threshold = 10 + i;
    const cv::Mat image =
        noise({100 + 37 * (i % 11), 300 - 23 * (i % 7)}, i % 2 == 0 ? CV_8UC3 : CV_16UC1, i);
    expected.push_back(process(image, settings));
    if (processor.in_flight() == processor.capacity()) check_oldest();
    processor.set_options(settings);
    processor.submit({.image = image});
  }
  while (processor.in_flight() > 0) check_oldest();
}

TEST(CpuPipeline, FramesSideBySideGiveWhatEachGivesAlone) {
  const Options settings = parse_options(
      "{backend: cpu, filters: sharpen, features: {detector: orb, max_count: 20, levels: 1, match: "
      "{against: previous}}}");
  Processor alone(settings);
  const int usual_threads = omp_get_max_threads();
  omp_set_num_threads(4);
  Processor crowded(settings);
  omp_set_num_threads(usual_threads);
  ASSERT_GE(crowded.capacity(), 4U);
  // So small that each takes one thread, which ThreadSanitizer can follow.
  const auto frame = [](std::size_t index) {
    return noise({140, 100})({static_cast<int>(index), 0, 100, 100});
  };
  for (std::size_t submitted = 0, collected = 0; collected < 20; ++collected) {
    while (submitted < 20 && crowded.in_flight() < crowded.capacity())
      crowded.submit({.image = frame(submitted++)});
    const Result actual = crowded.collect();
    const Result expected = alone.process(frame(collected));
    EXPECT_TRUE(same_pixels(actual.filtered, expected.filtered));
    EXPECT_EQ(tuples_of(actual.matches.pairs), tuples_of(expected.matches.pairs));
    EXPECT_EQ(actual.matches.pairs.empty(), collected == 0);
  }
}

TEST_P(Processing, ReturnsOnlyWhatWasAskedFor) {
  const cv::Mat image = scene({160, 120});
  const Result result = process(image, "output: {save: keypoints}");
  EXPECT_TRUE(result.filtered.empty());
  EXPECT_TRUE(same_keypoints(result.keypoints, opencv_fast(image)));
  EXPECT_TRUE(process(image, "features: {detector: none}").keypoints.empty());
}

TEST_P(Processing, AResultKnowsWhatItsFrameKnew) {
  Processor processor(options(two_filters));
  const ImageInfo info{.resolution = {100, 50, ResolutionUnit::centimetre}};
  processor.submit({.image = noise({32, 32}), .info = info});
  const Result result = processor.collect();
  EXPECT_EQ(result.info, info);
  EXPECT_DOUBLE_EQ(result.info.resolution.x_dpi(), 254);
  EXPECT_FALSE(processor.process(noise({32, 32})).info.resolution.known());
}

TEST_P(Processing, RefusesFramesThatItCannotTakeAndCarriesOn) {
  const auto refuses = [&](const cv::Mat& image, const std::string& cause) {
    EXPECT_THAT([&] { process(image, two_filters); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({}, "empty");
  refuses(cv::Mat(4, 4, CV_32S), "CV_32S");
  refuses(cv::Mat(4, 4, CV_8UC(5)), "1 to 4 channels");
  refuses(cv::Mat(std::vector{2, 2, 2}, CV_8U), "two dimensions");
  std::uint8_t never_read = 0;
  refuses(cv::Mat(20000, 20000, CV_8U, &never_read), "too large");
  cv::Mat3f spoiled = noise({33, 21}, CV_32FC3);
  spoiled(20, 32)[2] = NAN;
  spoiled(0, 0)[0] = INFINITY;
  refuses(spoiled, "holds infinity in 1 ");
  EXPECT_THAT([&] { process(spoiled, "missing: none"); },
              ThrowsMessage<InputError>(HasSubstr("NaN or infinity in 2 ")));
  EXPECT_TRUE(cv::checkRange(process(noise({33, 21}, CV_32FC3), two_filters).filtered));
}

TEST_P(Processing, MisuseIsAnError) {
  Processor processor(options());
  EXPECT_THROW(processor.collect(), Error);
  EXPECT_THROW(processor.set_options({.features = {.threshold = -1}}), SettingsError);
  const cv::Mat image = noise({8, 8});
  while (processor.in_flight() < processor.capacity()) processor.submit({.image = image});
  EXPECT_THROW(processor.submit({.image = image}), Error);
  EXPECT_THROW(processor.process(image), Error);
}

TEST_P(Processing, ALookupStandsInForTheFilesThatSettingsName) {
  const cv::Mat image = scene({160, 120});
  const ImageLookup lookup = [](const std::string& path) {
    return path == "box" ? cv::Mat(3, 3, CV_8U, 9) : cv::Mat();
  };
  Options settings = options();
  settings.filters = {Convolve{PsfFile{"box"}}};
  Processor processor(settings, lookup);
  cv::Mat expected;
  cv::blur(image, expected, {3, 3}, {-1, -1}, cv::BORDER_REFLECT);
  EXPECT_LE(max_difference(processor.process(image).filtered, expected), 1);
  settings.features.mask = "absent";
  EXPECT_THAT([&] { processor.set_options(settings); },
              ThrowsMessage<SettingsError>(HasSubstr("features.mask: absent: there is no such")));
}

TEST_P(Processing, FieldsAndBandsAreEachFilteredAsAnImageOfTheirOwn) {
  const auto rows_of = [](const cv::Mat& image, int field) {
    return cv::Mat((image.rows + 1 - field) / 2, image.cols, image.type(),
                   image.data + field * image.step, 2 * image.step)
        .clone();
  };
  for (const std::string filters :
       {"blur", "[{type: highpass, keep_mean: true}, destripe, deperiodic]"}) {
    const Options settings =
        options("{output: {save: [filtered, spectrum]}, filters: " + filters + "}");
    Processor processor(settings);
    processor.allow_graphs();
    const auto with_info = [&](const cv::Mat& image, const ImageInfo& info) {
      processor.submit({.image = image, .info = info});
      return processor.collect();
    };
    const cv::Mat image = noise({97, 75}, CV_8UC3);
    // Plans and graphs for whole frames of this size must not serve the fields.
    for (int i = 0; i < 12; ++i) processor.process(image);
    const Result fields = with_info(image, {.field_order = FieldOrder::bottom_first});
    for (const int field : {0, 1}) {
      const Result alone = process(rows_of(image, field), settings);
      EXPECT_TRUE(same_pixels(rows_of(fields.filtered, field), alone.filtered)) << filters;
      EXPECT_TRUE(same_pixels(rows_of(fields.spectrum, field), alone.spectrum)) << filters;
    }
    for (const int count : {2, 4, 7}) {
      const cv::Mat stacked = noise({97 * count, 75}, CV_16U).reshape(count);
      const int alpha = count == 7 ? 3 : -1;
      std::vector<cv::Mat> before;
      std::vector<cv::Mat> after;
      cv::split(stacked, before);
      cv::split(with_info(stacked, {.bands = {true, alpha}}).filtered, after);
      for (int band = 0; band < count; ++band) {
        EXPECT_TRUE(same_pixels(after.at(band), band == alpha
                                                    ? before[band]
                                                    : process(before[band], settings).filtered))
            << filters << count << band;
      }
    }
  }
}

TEST_P(Processing, ResultsOutliveTheProcessor) {
  const cv::Mat image = noise({64, 64});
  const cv::Mat filtered = Processor(options()).process(image).filtered;
  EXPECT_TRUE(same_pixels(filtered, image));
}

TEST(BothBackends, AgreeToOneLevel) {
  require_gpu();
  if (IsSkipped() || HasFailure()) return;
  Options options = parse_options(two_filters + "backend: cpu");
  Processor cpu(options);
  options.backend = BackendChoice::cuda;
  Processor cuda(options);
  for (const int type : {CV_8UC3, CV_16UC1}) {
    const cv::Mat image = noise({641, 481}, type);
    EXPECT_LE(max_difference(cpu.process(image).filtered, cuda.process(image).filtered), 1);
  }
}

}  // namespace
}  // namespace fourcorner::test
