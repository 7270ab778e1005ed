// The errors that reach the user. A message says what failed, with which value, and what to try.
#pragma once

#include <stdexcept>

namespace dynascope {

// Bad usage or input.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A run that would not fit in memory.
struct TooLargeError : InputError {
  using InputError::InputError;
};

// The GPU, the disk, OpenGL or a helper program failed.
struct ResourceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace dynascope
