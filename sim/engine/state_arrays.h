// A user's array as a solver takes it, and as a scene keeps it.
#pragma once

#include "sim/base/array_view.h"
#include "sim/engine/simulation.h"

namespace dynascope {

// Throws InputError, naming those that there are, if the simulation has no such array to write.
Writable find_writable(const Simulation& simulation, const std::string& name);

// In the executor's memory, with the type and the shape that are wanted.
class StateArray {
 public:
  // Leading axes of one point may be given or left out, and so may the third component in a plane. Throws InputError.
  StateArray(Executor& executor, Writable wanted, const ArrayView& given);

  [[nodiscard]] const void* values() const;
  // A .npy file that is on no disk yet.
  [[nodiscard]] Input as_file() const;

 private:
  Executor& executor_;
  Writable wanted_;
  Buffer<float> singles_;
  Buffer<double> doubles_;
};

}  // namespace dynascope
