#include "sim/io/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

int opened(const Path& folder) {
  make_folder(folder);
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

}  // namespace

FolderLock::FolderLock(const Path& folder, Use use) : file_(opened(folder)) {
  if (flock(file_, (use == Use::Alone ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(file_);
  throw InputError(folder.string() + " is in use by a run that is still going. Choose another folder");
}

FolderLock::~FolderLock() { close(file_); }

}  // namespace dynascope
