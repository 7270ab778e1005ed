// Keeps two programs from writing their results to one folder at once.
#pragma once

#include <cstdint>

#include "sim/io/files.h"

namespace dynascope {

class FolderLock {
 public:
  // A sweep's shards share their folder.
  enum class Use : std::uint8_t { Alone, Shared };

  // Makes the folder. Throws InputError if it is in use. Where the file system has no locks, it never is.
  FolderLock(const Path& folder, Use use);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int file_;
};

}  // namespace dynascope
