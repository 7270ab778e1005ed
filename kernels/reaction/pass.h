// A program, made ready to run over a grid by the fastest implementation that this back end has. All give the same
// bits.
#pragma once

#include <array>
#include <memory>

#include "kernels/reaction/planes.h"
#include "kernels/reaction/program.h"

namespace dynascope::reaction {

// Typed leaves out the kernels that are compiled ahead of time. Plain interprets the program cell by cell and step by
// step, and is what the others are tested against.
enum class Evaluator : std::uint8_t { Auto, Typed, Plain };

using BoundaryValues = std::array<std::array<double, 6>, kMaxSpecies>;

// An output may be an input that is read only at the cell itself.
struct Bindings {
  std::vector<const void*> inputs;
  std::vector<void*> outputs;
  Variables variables;
  BoundaryValues boundary_values{};
  NoiseKeys keys;
  Slab layers;
  Index step = 0;
};

struct PassOptions {
  Evaluator evaluator = Evaluator::Auto;
  // Whether the program may be applied to its own outputs, several times in one pass.
  bool repeatable = false;
  bool is_gray_scott = false;
  // It runs too seldom to be worth compiling.
  bool is_rare = false;
};

class Pass {
 public:
  virtual ~Pass() = default;

  // The most steps, up to `wanted`, that one pass can take.
  [[nodiscard]] virtual int steps_in_pass(Index /*wanted*/) const { return 1; }
  virtual void run(const Bindings& bindings, int steps) = 0;
  // Whether it writes its outputs twice, in as many planes again, and leaves a StateSample in the executor's staging
  // memory.
  [[nodiscard]] virtual bool writes_sample() const { return false; }
  // Such as "built in".
  [[nodiscard]] virtual const char* implementation() const = 0;
};

std::unique_ptr<Pass> make_pass(Executor& executor, const FieldGrid& grid, Program program, PassOptions options);
std::unique_ptr<Pass> make_cpu_pass(Executor& executor, const FieldGrid& grid, Program program,
                                    const PassOptions& options);
// Null unless the grid fits in one block.
std::unique_ptr<Pass> make_resident_pass(Executor& executor, const FieldGrid& grid, const Program& program,
                                         const PassOptions& options);
std::unique_ptr<Pass> make_cuda_pass(Executor& executor, const FieldGrid& grid, Program program,
                                     const PassOptions& options);

template <class T>
Arguments<T> arguments_of(const Program& program, const Layout& layout, const Bindings& bindings) {
  Arguments<T> arguments{
      .layout = layout, .keys = bindings.keys, .first = bindings.layers.first, .past = bindings.layers.past};
  int count = 0;
  for (const double uniform : program.uniforms(bindings.variables)) arguments.uniforms[count++] = narrowed<T>(uniform);
  for (std::size_t i = 0; i < bindings.inputs.size(); ++i)
    arguments.inputs[i] = static_cast<const T*>(bindings.inputs[i]);
  for (std::size_t i = 0; i < bindings.outputs.size(); ++i) arguments.outputs[i] = static_cast<T*>(bindings.outputs[i]);
  for (int i = 0; i < 6 * kMaxSpecies; ++i) {
    arguments.boundary_values[i / 6][i % 6] = narrowed<T>(bindings.boundary_values[i / 6][i % 6]);
  }
  return arguments;
}

}  // namespace dynascope::reaction
