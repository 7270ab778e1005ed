#include "sim/base/output_file.h"

#include <cerrno>

namespace dynascope {

void OutputFile::flush() {
  if (!stream_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size())).flush()) file_.fail(errno);
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  stream_.close();
  if (!stream_) file_.fail(errno);
  file_.commit();
}

}  // namespace dynascope
