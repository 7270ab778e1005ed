// CUDA source for a program. It is made of fixed text and of whole numbers that the program's structure gives, so
// nothing that a user typed, not even a number, reaches the compiler.
#pragma once

#include <optional>
#include <string>

#include "kernels/reaction/march_shape.h"
#include "kernels/reaction/planes.h"
#include "kernels/reaction/program.h"

namespace dynascope::reaction {

constexpr int kStepThreads = 256;

// For a repeatable program: the tiling that suits it, or none if several steps in a pass would not be faster.
std::optional<MarchShape> march_shape(const Program& program, const FieldGrid& grid);

// It defines the kernel "pass": a march if there is a shape, and otherwise one step.
std::string cuda_source(const Program& program, const FieldGrid& grid, const std::optional<MarchShape>& shape);
// Likewise for step_resident.
std::string resident_source(const Program& program, const FieldGrid& grid, int tall);
std::string compile_cuda_source(const std::string& source, int compute_capability);

}  // namespace dynascope::reaction
