#include "batch/folder/run_marker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fstream>

#include "core/messages.hpp"
#include "io/checksum.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// It is the same for processes that can see each other.
unsigned machine_number() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code ignored;
  return io::crc32_of(boot + fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

}  // namespace

RunMarker::RunMarker(const fs::path& prefix, Shard shard)
    : prefix_(prefix.filename()), shard_(shard) {
  static std::atomic<int> runs = 0;
  path_ = fmt::format("{}.{}-of-{}.{:x}.{}.{}", prefix.string(), shard.index, shard.count,
                      machine_number(), getpid(), runs++);
  // Writing sets the time by the server's clock, which all machines share.
  const auto renew = [this] { return !(std::ofstream(path_) << '\n' << std::flush).fail(); };
  if (!renew()) throw cannot_write(path_);
  renewer_ = std::jthread([renew](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, 5s, [&] { return stop.stop_requested(); })) renew();
  });
}

RunMarker::~RunMarker() {
  renewer_ = {};
  std::remove(path_.c_str());
}

bool RunMarker::is_alone() const {
  std::error_code gone;
  const fs::file_time_type now = fs::last_write_time(path_, gone);
  const unsigned own_machine = machine_number();
  for (const fs::path& other : fs::directory_iterator(path_.parent_path())) {
    Shard shard;
    unsigned machine = 0;
    int process = 0;
    const std::string name = other.filename();
    if (other == path_ || !name.starts_with(prefix_) ||
        std::sscanf(&name[prefix_.size()], ".%9d-of-%9d.%8x.%9d", &shard.index, &shard.count,
                    &machine, &process) != 4)
      continue;
    const bool has_lapsed = machine == own_machine ? kill(process, 0) != 0 && errno == ESRCH
                                                   : fs::last_write_time(other, gone) + 1min < now;
    if (has_lapsed) fs::remove(other, gone);
    if (!has_lapsed && (shard.count != shard_.count || shard.index == shard_.index)) return false;
  }
  return true;
}

}  // namespace fourcorner::batch
