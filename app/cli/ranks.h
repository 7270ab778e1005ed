// This process's place among those that mpirun or srun has started.
#pragma once

#include "kernels/comm/communicator.h"

namespace dynascope {

// Call it before any use of the GPU, since it picks one. Null unless there are several ranks. Throws InputError if
// there are, and this build has no MPI.
Communicator* join_ranks();
// What that returned.
Communicator* ranks();
[[nodiscard]] inline bool is_first_rank() { return ranks() == nullptr || ranks()->rank() == 0; }
// With `alone`, the others may be waiting for this one, so it ends them too.
void leave_ranks(int status, bool alone);

}  // namespace dynascope
