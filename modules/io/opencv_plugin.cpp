#include <opencv2/imgcodecs.hpp>

#include "io/plugins.hpp"
#include "io/video/read/sources.hpp"

extern "C" const fourcorner::io::OpencvPlugin fourcorner_opencv_plugin{
    [](const std::filesystem::path& path) { return cv::haveImageReader(path); },
    [](const cv::Mat& bytes) { return cv::imdecode(bytes, cv::IMREAD_UNCHANGED); },
    fourcorner::io::open_camera};
