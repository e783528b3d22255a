// The locks are on bytes of an empty file, which also works over NFS. All the shards of a split
// into N share byte N, and each has a byte of its own beyond those.

#include "batch/folder/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace fourcorner::batch {
namespace {

constexpr off_t first_own_byte = off_t{1} << 31;

struct flock range(short type, off_t start, off_t end) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = start;
  lock.l_len = end - start;
  return lock;
}

/// False only if someone else is in the way.
bool try_lock(int file, struct flock lock, int command = F_OFD_SETLK) {
  return fcntl(file, command, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool is_free(int file, off_t start, off_t end) {
  struct flock lock = range(F_WRLCK, start, end);
  return start == end || fcntl(file, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK;
}

}  // namespace

FolderLock::FolderLock(const BatchRequest& request) : path_(request.folder / lock_name) {
  std::error_code ignored;
  std::filesystem::create_directories(request.folder, ignored);
  do {
    if (file_ >= 0) close(file_);
    file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    // The manifest cannot be written either, and will say why.
    if (file_ < 0) return;
    // This waits only for a run that is removing the file.
    try_lock(file_, range(F_RDLCK, request.shard.count, request.shard.count + 1), F_OFD_SETLKW);
  } while (!is_current());
  struct flock test = range(F_RDLCK, request.shard.count, request.shard.count + 1);
  if (fcntl(file_, F_OFD_SETLK, &test) != 0) marker_.emplace(path_, request.shard);
  if (marker_ ? marker_->is_alone() : take(request.shard)) return;
  release();
  throw UsageError("another run is writing to " + request.folder.string() +
                   "; wait until it ends, or use another folder");
}

bool FolderLock::take(Shard shard) const {
  const off_t own = first_own_byte + shard.index;
  return is_free(file_, 0, shard.count) && is_free(file_, shard.count + 1, first_own_byte) &&
         try_lock(file_, range(F_WRLCK, own, own + 1));
}

bool FolderLock::is_current() const {
  struct stat opened {};
  struct stat named {};
  return fstat(file_, &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

void FolderLock::release() {
  marker_.reset();
  if (file_ < 0) return;
  // The last to leave removes it. Letting go first keeps two from each leaving that to the other.
  try_lock(file_, range(F_UNLCK, 0, 2 * first_own_byte));
  // Ours is empty, so any other belongs to the user.
  if (try_lock(file_, range(F_WRLCK, 0, first_own_byte)) && is_current() &&
      lseek(file_, 0, SEEK_END) == 0)
    unlink(path_.c_str());
  close(std::exchange(file_, -1));
}

}  // namespace fourcorner::batch
