// A pass over a small grid as one block of a shared launch.
#include "kernels/core/batcher.h"
#include "kernels/reaction/cuda_source.h"
#include "kernels/reaction/pass.h"
#include "kernels/reaction/state_sample.h"

namespace dynascope::reaction {

// A CUfunction, from reaction.cu.
void* resident_gray_scott_kernel();

namespace {

class ResidentPass : public Pass {
 public:
  ResidentPass(Executor& executor, const FieldGrid& grid, const Program& program, const std::string& source,
               int threads, int shared_bytes)
      : executor_(executor),
        grid_(grid),
        program_(program),
        kind_(std::hash<std::string>()(source + std::to_string(threads) + " " + std::to_string(shared_bytes))) {
    if (!source.empty()) module_.emplace(executor, compile_cuda_source(source, gpu_info().compute_capability));
    kernel_.emplace(module_ ? module_->function("pass") : resident_gray_scott_kernel(), Int3{threads, 1, 1},
                    shared_bytes);
  }

  [[nodiscard]] int steps_in_pass(Index wanted) const override {
    return static_cast<int>(std::min<Index>(wanted, 1000));
  }

  void run(const Bindings& bindings, int steps) override {
    with_precision(grid_.precision, [&]<class T>(T) {
      static_assert(Batcher::kMaxRuns * sizeof(Arguments<T>) <= Executor::kStagingBytes);
      static_assert(sizeof(StateSample<T>) <= Executor::kMinStagingBytes);
      Arguments<T> arguments = arguments_of<T>(program_, grid_.layout, bindings);
      arguments.steps = steps;
      arguments.last_step = bindings.step + steps;
      arguments.sample = executor_.staging();
      executor_.batcher()->run(executor_, kind_, *kernel_, std::as_bytes(std::span(&arguments, 1)));
    });
  }

  [[nodiscard]] bool writes_sample() const override { return true; }
  [[nodiscard]] const char* implementation() const override { return "batched"; }

 private:
  Executor& executor_;
  FieldGrid grid_;
  Program program_;
  std::size_t kind_;
  std::optional<RuntimeModule> module_;
  std::optional<GpuFunction> kernel_;
};

}  // namespace

std::unique_ptr<Pass> make_resident_pass(Executor& executor, const FieldGrid& grid, const Program& program,
                                         const PassOptions& options) {
  // A costly formula would take long to compile for a whole column.
  constexpr int kMaxCost = 80;
  constexpr std::size_t kOtherSharedBytes = sizeof(Arguments<double>) + 1024;
  const Int3 cells = grid.layout.cells;
  const int tall = std::min(32, kResidentWords / (program.outputs() * grid.value_bytes() / 4));
  const Index threads = Index{cells.x} * ceil_div(cells.y, tall);
  const std::size_t bytes = grid.count() * program.planes() * grid.value_bytes();
  const bool suits = options.repeatable && grid.layout.dimensions == 2 && program.is_star() &&
                     program.planes() >= program.outputs() && program.cost() <= kMaxCost;
  if (executor.batcher() == nullptr || !suits || threads > kResidentThreads ||
      bytes + kOtherSharedBytes > gpu_info().shared_memory)
    return nullptr;
  return std::make_unique<ResidentPass>(executor, grid, program,
                                        options.is_gray_scott ? "" : resident_source(program, grid, tall),
                                        ceil_div(static_cast<int>(threads), 32) * 32, static_cast<int>(bytes));
}

}  // namespace dynascope::reaction
