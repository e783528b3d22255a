#include "core/messages.hpp"

#include <cerrno>
#include <opencv2/core.hpp>
#include <system_error>

namespace fourcorner {

std::string system_error_text() { return std::generic_category().message(errno); }

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const cv::Exception& failure) {
    return failure.code == cv::Error::StsNoMem ? "out of memory" : "OpenCV: " + failure.err;
  } catch (const std::exception& failure) {
    return failure.what();
  } catch (...) {
    return "an unknown error";
  }
}

}  // namespace fourcorner
