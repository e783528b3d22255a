#include "io/video/complaints.hpp"

#include <cstdio>

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io::ffmpeg {
namespace {

thread_local std::string* gathered = nullptr;

void gather(void* /*source*/, int level, const char* format, va_list values) {
  if (gathered == nullptr || (level & 0xFF) % below_any_log_level > AV_LOG_WARNING) return;
  std::array<char, 256> bytes{};
  std::vsnprintf(bytes.data(), bytes.size(), format, values);
  std::string line = bytes.data();
  line.erase(line.find_last_not_of(" .:\n") + 1);
  if (gathered->find(line) == std::string::npos)
    *gathered += (gathered->empty() ? "" : "; ") + line;
}

}  // namespace

Complaints::Complaints() { gathered = &text_; }
Complaints::~Complaints() { gathered = nullptr; }

void take_over_log() {
  av_log_set_level(AV_LOG_QUIET);
  av_log_set_callback(gather);
}

}  // namespace fourcorner::io::ffmpeg
