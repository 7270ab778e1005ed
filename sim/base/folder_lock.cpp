#include "sim/base/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace dynascope {

bool try_lock(int file, LockUse use) {
  return flock(file, (use == LockUse::Alone ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

FolderLock::FolderLock(const Path& folder, LockUse use) {
  std::error_code absent;
  const bool is_new = !std::filesystem::exists(folder, absent);
  if (!is_new && !std::filesystem::is_directory(folder, absent))
    throw FolderTaken(folder.string() + " is a file. Name a folder for the results");
  make_folder(folder);
  // NOLINTNEXTLINE(*-prefer-member-initializer): the folder must be there first
  file_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (!try_lock(file_, use)) {
    close(file_);
    throw FolderTaken(folder.string() + " is in use by a run that is still going. Choose another folder");
  }
  if (is_new && use == LockUse::Alone) made_ = folder;
}

FolderLock::~FolderLock() {
  if (!made_.empty()) rmdir(made_.c_str());
  close(file_);
}

}  // namespace dynascope
