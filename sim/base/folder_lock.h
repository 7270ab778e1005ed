// Keeps two programs from writing their results to one folder at once.
#pragma once

#include <cstdint>

#include "kernels/core/error.h"
#include "sim/base/files.h"

namespace dynascope {

// The folder is another run's, or holds something of the user's. Any other folder would do.
struct FolderTaken : InputError {
  using InputError::InputError;
};

// A sweep's shards share their folder.
enum class LockUse : std::uint8_t { Alone, Shared };

// Locks an open file, unless another process has. Where the file system has no locks, none has.
bool try_lock(int file, LockUse use = LockUse::Alone);

class FolderLock {
 public:
  // Makes the folder. Throws FolderTaken if it is in use or is a file.
  FolderLock(const Path& folder, LockUse use);
  // A folder that it made for itself alone goes again if it is still empty.
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int file_;
  Path made_;
};

}  // namespace dynascope
