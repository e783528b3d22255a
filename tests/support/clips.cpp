#include "support/clips.hpp"

#include <sstream>

#include "support/images.hpp"

namespace fourcorner::test {

void WithClips::SetUp() {
  if (!is_installed("ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  fs::create_directories(scratch / "in");
}

std::string WithClips::make(const std::string& name, const std::string& arguments,
                            const std::string& size) const {
  tool("ffmpeg -v error -y -f lavfi -i testsrc=d=2:r=10:s=" + size + " " + arguments + " " +
       scratch / "in/" + name);
  return scratch / "in/" + name;
}

std::string WithClips::probe(const std::string& path, const std::string& entries,
                             const std::string& streams) {
  std::string text = tool("ffprobe -v error -count_frames -select_streams " + streams +
                          " -show_entries " + entries + " -of default=nw=1:nk=1 " + path);
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

std::vector<double> WithClips::frame_times(const std::string& path) {
  std::istringstream words(probe(path, "frame=best_effort_timestamp_time"));
  std::vector<double> times;
  for (std::string word; words >> word;) times.push_back(word == "N/A" ? NAN : std::stod(word));
  const double first = times.at(0);
  for (double& time : times) time -= first;
  return times;
}

cv::Mat WithClips::sound_of(const std::string& path) {
  std::string bytes =
      tool("ffmpeg -v error -i " + path + " -vn -ac 1 -af aresample=8000:first_pts=0 -f f32le -");
  return cv::Mat(1, static_cast<int>(bytes.size() / 4), CV_32F, bytes.data()).clone();
}

std::string WithClips::checksum_of(const std::string& path, const std::string& arguments) {
  return tool("ffmpeg -v error -i " + path + " -an -vsync passthrough " + arguments + " -f md5 -");
}

double WithClips::psnr_between(const std::string& a, const std::string& b,
                               const std::string& format) {
  const auto samples = [&](const std::string& path) {
    // Unless it is told, FFmpeg 7 leaves full-range YUV as it is.
    const std::string range = format.starts_with("yuv4") ? " -color_range tv" : "";
    std::string bytes = tool("ffmpeg -v error -i " + path + " -vsync passthrough -pix_fmt " +
                             format + range + " -f rawvideo -");
    return cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()).clone();
  };
  return psnr(samples(a), samples(b));
}

void WithClipsOnBackends::SetUp() {
  WithClips::SetUp();
  if (!IsSkipped() && GetParam() == BackendChoice::cuda) require_gpu();
}

std::vector<std::string> WithClipsOnBackends::command(
    const std::string& input, const std::string& folder,
    const std::vector<std::string>& settings) const {
  std::vector<std::string> words{fourcorner_path(),
                                 "batch",
                                 input,
                                 "-o",
                                 scratch / folder,
                                 "--backend",
                                 GetParam() == BackendChoice::cuda ? "cuda" : "cpu",
                                 "--set",
                                 "decoder=gpu"};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  return words;
}

void WithClipsOnBackends::batch(const std::string& input, const std::string& folder,
                                const std::vector<std::string>& settings,
                                const std::vector<std::string>& flags) const {
  std::vector<std::string> words = command(input, folder, settings);
  words.insert(words.end(), flags.begin(), flags.end());
  const Ending ending = Process(words).wait();
  EXPECT_EQ(ending.status, 0) << ending.err;
}

}  // namespace fourcorner::test
