#include <fourcorner/fourcorner.hpp>
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  if (argc != 4) return 2;  // SETTINGS INPUT OUTPUT
  fourcorner::Processor processor(fourcorner::load_options(argv[1]));
  const fourcorner::Result result = processor.process(cv::imread(argv[2]));
  std::printf("%zu keypoints\n", result.keypoints.size());
  return cv::imwrite(argv[3], result.filtered) ? 0 : 1;
}
