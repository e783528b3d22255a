// Prints how far each of the first frames of an input has moved since the one before.

#include <fourcorner/fourcorner.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;  // INPUT FRAMES
  fourcorner::Pipeline pipeline(fourcorner::Processor(fourcorner::load_options("slam")), argv[1]);
  while (const auto result = pipeline.next()) {
    if (result->input.index == std::stoi(argv[2])) break;
    const cv::Mat1d motion = result->matches.homography;
    std::cout << "frame " << result->input.index << ": " << result->keypoints.size() << " points";
    if (!motion.empty()) std::cout << ", moved " << motion(0, 2) << ", " << motion(1, 2);
    std::cout << '\n';
  }
  return 0;
} catch (const fourcorner::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
