// An OpenGL 4.5 context that needs no display.
#pragma once

#include "kernels/core/backend.h"

namespace dynascope {

// Current on the constructing thread for as long as it lives. With CUDA it is on CUDA's GPU if it can be; otherwise
// on any hardware, and last in software. Throws ResourceError if there is none.
class EglContext {
 public:
  explicit EglContext(Backend backend);
  ~EglContext();
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace dynascope
