// A pass on the GPU, with kernels that are built in or compiled for the program.
#include <algorithm>
#include <limits>

#include <map>
#include "kernels/core/runtime_module.h"
#include "kernels/reaction/cuda_source.h"
#include "kernels/reaction/pass.h"

namespace dynascope::reaction {

// A CUfunction, from reaction.cu.
void* gray_scott_kernel(int dimensions, bool marching);

namespace {

class CudaPass : public Pass {
 public:
  CudaPass(Executor& executor, const FieldGrid& grid, Program program, const PassOptions& options)
      : executor_(executor),
        grid_(grid),
        program_(std::move(program)),
        shape_(options.repeatable ? march_shape(program_, grid) : std::nullopt) {
    if (!options.is_gray_scott) compile();
    const auto kernel = [&](bool marching) {
      const std::optional<RuntimeModule>& module = marching ? march_module_ : once_module_;
      return module ? module->function("pass") : gray_scott_kernel(grid.layout.dimensions, marching);
    };
    const Int3 cells = grid.layout.cells;
    across_ = cells.y == 1 || cells.x % kStepThreads == 0 ? kStepThreads : 64;
    once_.emplace(kernel(false), Int3{across_, kStepThreads / across_, 1});
    if (!shape_) return;
    const int cell_bytes = program_.planes() * (grid.precision == Precision::Single ? 4 : 8);
    march_.emplace(kernel(true), Int3{shape_->threads(), 1, 1}, shape_->shared_bytes(cell_bytes));
  }

  [[nodiscard]] int steps_in_pass(Index wanted) const override {
    return shape_ && wanted >= shape_->steps ? shape_->steps : 1;
  }

  void run(const Bindings& bindings, int steps) override {
    with_precision(grid_.precision, [&]<class T>(T) {
      Arguments<T> arguments = arguments_of<T>(program_, grid_.layout, bindings);
      const Int3 size = bindings.layers.size();
      if (steps == 1)
        return once_->launch(executor_,
                             {ceil_div(size.x, across_) * ceil_div(size.y, kStepThreads / across_) * size.z, 1, 1},
                             &arguments);
      const int length = bindings.layers.layers();
      Int3 blocks{ceil_div(size.x, shape_->span_x()), shape_->dimensions == 3 ? ceil_div(size.y, shape_->span_y()) : 1,
                  1};
      if (!march_lengths_.contains(length)) march_lengths_[length] = best_march_length(blocks.x * blocks.y, length);
      arguments.slabs_per_block = march_lengths_[length];
      blocks.z = ceil_div(length, arguments.slabs_per_block);
      march_->launch(executor_, blocks, &arguments);
    });
  }

  [[nodiscard]] const char* implementation() const override { return once_module_ ? "compiled" : "built in"; }

 private:
  void compile() {
    const auto machine_code = [this](const std::optional<MarchShape>& shape) {
      return compile_cuda_source(cuda_source(program_, grid_, shape), gpu_info().compute_capability);
    };
    std::future<std::string> marching =
        shape_ ? std::async(std::launch::async, machine_code, shape_) : std::future<std::string>();
    once_module_.emplace(executor_, machine_code(std::nullopt));
    if (shape_) march_module_.emplace(executor_, marching.get());
  }

  // Blocks run in waves, and each spends 2 * steps slabs on filling and draining its pipeline. This picks the length of
  // march for which the last wave ends soonest.
  [[nodiscard]] int best_march_length(int columns, int length) const {
    const int wave = std::max(1, march_->resident_blocks()) * gpu_info().multiprocessors;
    std::pair<Index, int> best(std::numeric_limits<Index>::max(), 0);
    for (int cuts = 1; cuts <= std::min(length, wave); ++cuts) {
      const int slabs = ceil_div(length, cuts);
      const Index time = Index{ceil_div(columns * ceil_div(length, slabs), wave)} * (slabs + 2 * shape_->steps);
      if (time < best.first) best = {time, slabs};
    }
    return best.second;
  }

  Executor& executor_;
  FieldGrid grid_;
  Program program_;
  std::optional<MarchShape> shape_;
  std::optional<RuntimeModule> once_module_;
  std::optional<RuntimeModule> march_module_;
  std::optional<GpuFunction> once_;
  std::optional<GpuFunction> march_;
  int across_;
  std::map<int, int> march_lengths_;  // by the number of layers
};

}  // namespace

std::unique_ptr<Pass> make_cuda_pass(Executor& executor, const FieldGrid& grid, Program program,
                                     const PassOptions& options) {
  return std::make_unique<CudaPass>(executor, grid, std::move(program), options);
}

}  // namespace dynascope::reaction
