#include "kernels/reaction/pass.h"

#include "kernels/core/launch.h"
#include "kernels/core/runtime_module.h"
#include "kernels/core/subnormals.h"
#include "kernels/reaction/plain_kernels.h"

namespace dynascope::reaction {
namespace {

// On a smaller grid a launch takes longer than interpreting does.
constexpr Index kWorthCompiling = 4096;

class PlainPass : public Pass {
 public:
  PlainPass(Executor& executor, const Grid& grid, Program program)
      : executor_(executor),
        grid_(grid),
        program_(std::move(program)),
        code_(executor, program_.code()),
        taps_(executor, program_.taps()) {}

  void run(const Bindings& bindings, int /*steps*/) override {
    with_precision(grid_.precision, [&]<class T>(T) {
      const Interpret<T> kernel{arguments_of<T>(program_, grid_.layout, bindings),
                                code_.data(),
                                taps_.data(),
                                static_cast<int>(code_.size()),
                                program_.first_tap(),
                                program_.first_temporary(),
                                program_.first_output(),
                                program_.outputs()};
      const Int3 cells = grid_.layout.cells;
      if (executor_.on_gpu()) return for_each_cell(executor_, cells, kernel);
#pragma omp parallel for num_threads(executor_.threads()) if (grid_.count() >= kParallelFrom)
      for (Index row = 0; row < Index{cells.y} * cells.z; ++row) {
        [[maybe_unused]] const FlushSubnormals<T> flush;
        Int3 p{0, static_cast<int>(row % cells.y), static_cast<int>(row / cells.y)};
        for (; p.x < cells.x; ++p.x) kernel(p, cell_index(cells, p));
      }
    });
  }

  [[nodiscard]] const char* means() const override { return "interpreted"; }

 private:
  Executor& executor_;
  Grid grid_;
  Program program_;
  Buffer<Instruction> code_;
  Buffer<Tap> taps_;
};

}  // namespace

std::unique_ptr<Pass> make_pass(Executor& executor, const Grid& grid, Program program, PassOptions options) {
  const bool is_auto = options.evaluator == Evaluator::Auto;
  options.is_gray_scott = options.is_gray_scott && is_auto && grid.precision == Precision::Single;
  if (options.evaluator != Evaluator::Plain) {
    if (!executor.on_gpu()) return make_cpu_pass(executor, grid, std::move(program), options);
    if constexpr (kCudaBuilt) {
      const bool repays = !options.is_rare && (!is_auto || grid.count() >= kWorthCompiling);
      if (options.is_gray_scott || (repays && has_runtime_compiler(gpu_info().compute_capability))) {
        return make_cuda_pass(executor, grid, std::move(program), options);
      }
    }
  }
  return std::make_unique<PlainPass>(executor, grid, std::move(program));
}

}  // namespace dynascope::reaction
