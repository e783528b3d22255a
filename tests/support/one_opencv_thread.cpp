// ThreadSanitizer cannot see OpenCV's pool join its threads, and would take all their work for
// races. With TBB, as in Debian, OpenCV ignores OPENCV_FOR_THREADS_NUM.

#include <opencv2/core/utility.hpp>

[[gnu::constructor]] static void keep_opencv_to_one_thread() { cv::setNumThreads(1); }
