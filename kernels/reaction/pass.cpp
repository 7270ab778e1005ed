#include "kernels/reaction/pass.h"

#include <algorithm>
#include "kernels/core/error.h"
#include "kernels/core/launch.h"
#include "kernels/core/runtime_module.h"
#include "kernels/core/subnormals.h"
#include "kernels/reaction/plain_kernels.h"

namespace dynascope::reaction {
namespace {

// On a smaller grid a launch takes longer than interpreting does.
constexpr Index kMinCellsToCompile = 4096;

class PlainPass : public Pass {
 public:
  PlainPass(Executor& executor, const FieldGrid& grid, Program program)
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
      if (executor_.on_gpu()) return for_each_cell(executor_, bindings.layers, kernel);
      const Index first = bindings.layers.first_cell() / cells.x;
      const Index past = first + bindings.layers.count() / cells.x;
#pragma omp parallel for num_threads(executor_.threads()) if (grid_.count() >= kParallelFrom)
      for (Index row = first; row < past; ++row) {
        [[maybe_unused]] const FlushSubnormals<T> flush;
        Int3 p{0, static_cast<int>(row % cells.y), static_cast<int>(row / cells.y)};
        for (; p.x < cells.x; ++p.x) kernel(p, cell_index(cells, p));
      }
    });
  }

  [[nodiscard]] const char* implementation() const override { return "interpreted"; }

 private:
  Executor& executor_;
  FieldGrid grid_;
  Program program_;
  Buffer<Instruction> code_;
  Buffer<Tap> taps_;
};

// Another pass, on one process's layers. What it reads beyond them arrives while it works on the inner ones.
class SplitPass : public Pass {
 public:
  SplitPass(Executor& executor, const FieldGrid& grid, const Program& program, std::unique_ptr<Pass> inner)
      : inner_(std::move(inner)),
        own_(grid.own(executor)),
        halo_(executor, own_),
        taps_(program.taps()),
        value_bytes_(grid.value_bytes()),
        reach_(program.reach()[own_.axis]),
        deepest_(std::min(min_layers(executor, own_), FieldGrid::kHalo - 4)) {
    if (reach_ > deepest_)
      throw InputError("the equations reach " + std::to_string(reach_) +
                       " cells, which is further than a rank's share of the grid allows. Use fewer ranks");
  }

  [[nodiscard]] int steps_in_pass(Index wanted) const override {
    return inner_->steps_in_pass(std::min<Index>(wanted, deepest_ / std::max(reach_, 1)));
  }

  void run(const Bindings& bindings, int steps) override {
    for (int plane = 0; plane < std::ssize(bindings.inputs); ++plane) {
      const auto needs_halo = [&](const Tap& tap) {
        return tap.plane == plane && (steps > 1 || tap.offset[own_.axis] != 0);
      };
      if (std::ranges::any_of(taps_, needs_halo))
        halo_.add_both_ways(bindings.inputs[plane], value_bytes_, reach_ * steps);
    }
    Bindings part = bindings;
    halo_.overlap(reach_ * steps, [&](const Slab& layers) {
      part.layers = layers;
      inner_->run(part, steps);
    });
  }

  [[nodiscard]] const char* implementation() const override { return inner_->implementation(); }

 private:
  std::unique_ptr<Pass> inner_;
  Slab own_;
  Halo halo_;
  std::vector<Tap> taps_;
  int value_bytes_;
  int reach_;
  int deepest_;
};

std::unique_ptr<Pass> make_whole_pass(Executor& executor, const FieldGrid& grid, Program program, PassOptions options) {
  const bool is_auto = options.evaluator == Evaluator::Auto;
  options.is_gray_scott = options.is_gray_scott && is_auto && grid.precision == Precision::Single;
  if (options.evaluator != Evaluator::Plain) {
    if (!executor.on_gpu()) return make_cpu_pass(executor, grid, std::move(program), options);
    if constexpr (kCudaBuilt) {
      const bool repays = !options.is_rare && (!is_auto || grid.count() >= kMinCellsToCompile);
      if (options.is_gray_scott || (repays && has_runtime_compiler(gpu_info().compute_capability))) {
        if (std::unique_ptr<Pass> resident = make_resident_pass(executor, grid, program, options)) return resident;
        return make_cuda_pass(executor, grid, std::move(program), options);
      }
    }
  }
  return std::make_unique<PlainPass>(executor, grid, std::move(program));
}

}  // namespace

std::unique_ptr<Pass> make_pass(Executor& executor, const FieldGrid& grid, Program program, PassOptions options) {
  if (executor.communicator() == nullptr) return make_whole_pass(executor, grid, std::move(program), options);
  return std::make_unique<SplitPass>(executor, grid, program, make_whole_pass(executor, grid, program, options));
}

}  // namespace dynascope::reaction
