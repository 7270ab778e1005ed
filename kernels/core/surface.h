// Writes a grid into a CUDA array, which is how kernels reach a 3D texture.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/statistics.h"

namespace dynascope {

// `surface` is a cudaSurfaceObject_t. With one channel a texel is the scalar; with four, the vector and its length.
void write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples);

}  // namespace dynascope
