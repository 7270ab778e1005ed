#include "kernels/reaction/cuda_source.h"

#include <algorithm>
#include <sstream>

#include "kernels/core/runtime_module.h"

namespace dynascope {
std::span<const EmbeddedFile> runtime_headers() noexcept;
}

namespace dynascope::reaction {
namespace {

std::ostream& operator<<(std::ostream& out, Int3 v) { return out << '{' << v.x << ", " << v.y << ", " << v.z << '}'; }

std::string name_of(const Program& program, int value) {
  const auto element = [&](const char* array, int first) {
    return std::string(array) + '[' + std::to_string(value - first) + ']';
  };
  if (value < program.first_tap()) return element("uniform", 0);
  if (value < program.first_temporary()) return element("tap", program.first_tap());
  return value < program.first_output() ? element("held", program.first_temporary())
                                        : element("output", program.first_output());
}

void write_rule(std::ostream& out, const Program& program, const FieldGrid& grid) {
  out << "struct Rule {\n  using Real = " << (grid.precision == Precision::Single ? "float" : "double") << ";\n"
      << "  static constexpr int kDimensions = " << grid.layout.dimensions << ", kPlanes = " << program.planes()
      << ", kOutputs = " << program.outputs() << ", kTaps = " << program.taps().size() << ";\n"
      << "  static __device__ constexpr Tap tap(int i) {\n    switch (i) {\n";
  int number = 0;
  for (const Tap& tap : program.taps()) {
    out << "      case " << number++ << ": return {" << tap.plane << ", " << tap.offset << "};\n";
  }
  out << "      default: return {};\n    }\n  }\n"
      << "  static __device__ __forceinline__ void evaluate(const Real* uniform, const Real* tap, NoiseKeys keys, "
         "Real* output) {\n"
      << "    Real held[" << program.first_output() - program.first_temporary() + 1 << "];\n";
  for (const Instruction& instruction : program.code()) {
    out << "    " << name_of(program, instruction.result) << " = operate<Op(" << static_cast<int>(instruction.op)
        << ")>(";
    for (const int operand : instruction.operands) out << name_of(program, operand) << ", ";
    out << "keys, " << instruction.call << ");\n";
  }
  out << "  }\n};\n";
}

}  // namespace

// Two slabs of every level must fit in 128 registers. Costly formulas gain less from blocking, and compile slowly with
// it.
std::optional<MarchShape> march_shape(const Program& program, const FieldGrid& grid) {
  const int dimensions = grid.layout.dimensions;
  if (dimensions == 1 || !program.is_star()) return std::nullopt;
  const int words = program.planes() * (grid.precision == Precision::Single ? 1 : 2);
  const int cost = program.cost();
  MarchShape shape = dimensions == 2 ? kMarch2d : kMarch3d;
  if (dimensions == 2 && (words > 2 || cost > 32)) shape.wide = 2;
  const int max_work = dimensions == 2 ? 400 : 200;
  while (shape.steps > 1 &&
         (2 * shape.steps * shape.wide * shape.tall * words > 128 || shape.steps * cost > max_work)) {
    shape.steps /= 2;
  }
  const Int3 cells = grid.layout.cells;
  const bool fits = std::min({cells.x, cells.y, dimensions == 3 ? cells.z : cells.y}) >= shape.steps &&
                    (dimensions == 2 || Index{cells.x} * cells.y < Index{1} << 30U);
  return shape.steps > 1 && fits ? std::optional(shape) : std::nullopt;
}

std::string cuda_source(const Program& program, const FieldGrid& grid, const std::optional<MarchShape>& shape) {
  std::ostringstream out;
  out << "#include \"kernels/reaction/march.cuh\"\nusing namespace dynascope;\nusing namespace dynascope::reaction;\n";
  write_rule(out, program, grid);
  out << "extern \"C\" __global__ void __launch_bounds__(" << (shape ? shape->threads() : kStepThreads)
      << ", 1) pass(const __grid_constant__ Arguments<Rule::Real> arguments) {\n";
  if (shape) {
    out << "  March<Rule, MarchShape{" << shape->dimensions << ", " << shape->steps << ", " << shape->wide << ", "
        << shape->tall << ", " << shape->warps << ", " << shape->unroll << "}>(arguments).run();\n}\n";
  } else {
    out << "  step_once<Rule>(arguments, " << program.reach() << ");\n}\n";
  }
  return out.str();
}

std::string resident_source(const Program& program, const FieldGrid& grid, int tall) {
  std::ostringstream out;
  out << "#include \"kernels/reaction/resident.cuh\"\nusing namespace dynascope;\nusing namespace "
         "dynascope::reaction;\n";
  write_rule(out, program, grid);
  out << "extern \"C\" __global__ void __launch_bounds__(kResidentThreads, 1) pass(const Arguments<Rule::Real>* all) "
         "{\n"
      << "  step_resident<Rule, " << tall << ">(all);\n}\n";
  return out.str();
}

std::string compile_cuda_source(const std::string& source, int compute_capability) {
  return compile_for_gpu(source, runtime_headers(), compute_capability);
}

}  // namespace dynascope::reaction
