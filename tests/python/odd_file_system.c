/* Preloaded, this makes a local disk refuse what an SMB share or a Windows drive under WSL2
   refuses: locks, links, replacing a file that is open, and resizing one that has no name. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(int cause) {
  errno = cause;
  return -1;
}

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (command >= F_OFD_GETLK && command <= F_OFD_SETLKW) return refuse(ENOLCK);
  return syscall(SYS_fcntl, file, command, argument);
}

int link(const char* from, const char* to) { return refuse(EPERM); }

int rename(const char* from, const char* to) {
  struct stat target, open;
  for (int file = 0; file < 1024 && stat(to, &target) == 0; ++file) {
    if (fstat(file, &open) == 0 && open.st_ino == target.st_ino) return refuse(EACCES);
  }
  return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int ftruncate(int file, off_t bytes) {
  struct stat status;
  if (fstat(file, &status) == 0 && status.st_nlink == 0) return refuse(ENOENT);
  return syscall(SYS_ftruncate, file, bytes);
}
