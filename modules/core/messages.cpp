#include "core/messages.hpp"

#include <cerrno>
#include <opencv2/core.hpp>
#include <system_error>

namespace fourcorner {

std::string system_error_text() { return std::generic_category().message(errno); }

Diagnostic diagnostic_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Error& failure) {
    return failure.diagnostic();
  } catch (const std::bad_alloc&) {
    return {codes::failed, "out of memory"};
  } catch (const cv::Exception& failure) {
    return {codes::failed,
            failure.code == cv::Error::StsNoMem ? "out of memory" : "OpenCV: " + failure.err};
  } catch (const std::exception& failure) {
    return {codes::failed, failure.what()};
  } catch (...) {
    return {codes::failed, "an unknown error"};
  }
}

OutputError cannot_write(const std::string& path, const std::string& cause) {
  return OutputError(
      Diagnostic{codes::cannot_write, "cannot write " + path + ": " + cause, {path, cause}});
}

static std::string as_prefix(const std::string& text) { return text.empty() ? text : text + ": "; }

SettingsError::SettingsError(const std::string& key, const std::string& problem,
                             const std::string& place, const char* code)
    : Error(Diagnostic{code, as_prefix(place) + as_prefix(key) + problem, {key, problem, place}}) {}

}  // namespace fourcorner
