#include "kernels/reaction/history.h"

#include "kernels/core/error.h"
#include "kernels/core/launch.h"
#include "kernels/core/subnormals.h"
#include "kernels/core/vectorised.h"
#include "kernels/reaction/history_kernels.h"

namespace dynascope::reaction {
namespace {

template <template <class> class Kernel, class T>
void for_each_value(Executor& executor, const FieldGrid& grid, const Kernel<T>& kernel) {
  if (executor.on_gpu()) return for_each(executor, grid.padded_count(), kernel);
  constexpr Index kShare = 64 * FieldGrid::kPadding;
  const Index count = grid.padded_count();
#pragma omp parallel for num_threads(executor.threads()) if (count > 2 * kShare)
  for (Index start = 0; start < count; start += kShare) {
    [[maybe_unused]] const FlushSubnormals<T> flush;
    run_vectorised([&](auto /*lanes*/) {
      const Kernel<T> local = kernel;
      for (Index i = start; i < std::min(count, start + kShare); i += FieldGrid::kPadding) {
        local.template operator()<FieldGrid::kPadding>(i);
      }
    });
  }
}

template <class Value>
const Value* uploaded(Executor& executor, Buffer<char>& buffer, const std::vector<Value>& values) {
  const auto bytes = static_cast<Index>(values.size() * sizeof(Value));
  if (bytes > buffer.size()) buffer.grow_to(2 * bytes);
  executor.upload(buffer.data(), values.data(), bytes);
  return reinterpret_cast<const Value*>(buffer.data());
}

}  // namespace

History::History(Executor& executor, const FieldGrid& grid, double order, HistoryKind kind)
    : executor_(executor),
      grid_(grid),
      order_(order),
      kind_(kind),
      changes_(executor, grid, kHistoryBlock),
      tails_(executor, grid, kHistoryBlock),
      memory_(executor, grid, 1),
      weights_(executor),
      modes_(executor, grid) {
  for (int age = 0; age < kHistoryBlock; ++age) equal_weights_.push_back(age == 0 ? 1 : l1_weight(order, age, 1));
}

double History::planes_needed(HistoryKind kind, double steps) {
  return 2 * kHistoryBlock + 1 + (kind == HistoryKind::Full ? steps : ExponentialSum::for_step(1).count() + 1);
}

void History::ensure_capacity(Index further_steps) {
  if (kind_ == HistoryKind::Full) changes_.grow_to(steps_held() + further_steps);
}

// New slow modes have not decayed yet, so they copy the mode that represented them. New fast ones depend only on the
// last block, which is folded in next.
void History::extend_modes(double step) {
  ExponentialSum wider = ExponentialSum::for_step(step);
  if (step_ == 0) {
    sum_ = wider;
    modes_.grow_to(sum_.count());
  }
  // A slightly longer step is not worth more memory.
  wider = {wider.slowest >= sum_.slowest - 2 ? sum_.slowest : wider.slowest, std::max(wider.fastest, sum_.fastest)};
  if (wider.count() == sum_.count()) return;
  Planes modes(executor_, grid_, wider.count());
  const int added_below = sum_.slowest - wider.slowest;
  for (int mode = 0; mode < added_below + sum_.count(); ++mode) {
    executor_.copy(modes[mode], modes_[std::max(mode - added_below, 0)], grid_.plane_bytes());
  }
  executor_.wait();
  modes_ = std::move(modes);
  sum_ = wider;
}

template <class T>
void History::fold_into_modes(double next_step) {
  if (const std::array wanted{step_, next_step, static_cast<double>(in_block_)}; wanted != weights_are_for_) {
    std::vector<ModeWeights<T>> all;
    for (const ExponentialSum::Mode& mode : sum_.modes(order_)) {
      const double decay = mode.rate * step_;
      const double share = (1 - order_) * std::pow(next_step, order_) * mode.weight;
      ModeWeights<T>& weights = all.emplace_back();
      weights.loss = narrowed<T>(-std::expm1(-decay * static_cast<double>(in_block_)));
      for (int step = 0; step < kHistoryBlock; ++step) {
        const auto later = static_cast<double>(in_block_ - 1 - step);
        weights.gain[step] = later < 0 ? 0 : narrowed<T>(std::exp(-decay * later) * -std::expm1(-decay) / decay);
        weights.output_weight[step] = narrowed<T>(share * std::exp(-mode.rate * next_step * (step + 1)));
      }
    }
    uploaded(executor_, weights_, all);
    weights_are_for_ = wanted;
  }
  for_each_value(
      executor_, grid_,
      FoldIntoModes<T>{changes_.as<T>(), grid_.stride(), static_cast<int>(in_block_), modes_.as<T>(), sum_.count(),
                       reinterpret_cast<const ModeWeights<T>*>(weights_.data()), tails_.as<T>()});
}

template <class T>
void History::sum_whole_history(double next_step) {
  durations_.insert(durations_.end(), in_block_, step_);
  const Index count = std::ssize(durations_);
  while (std::ssize(equal_weights_) <= count + kHistoryBlock) {
    equal_weights_.push_back(l1_weight(order_, static_cast<double>(equal_weights_.size()), 1));
  }
  std::vector<T> weights(count * kHistoryBlock);
  double age = 1;
  bool all_equal = true;
  for (Index past = count - 1; past >= 0; --past) {
    const double duration = durations_[past] / next_step;
    all_equal = all_equal && duration == 1;
    for (int step = 0; step < kHistoryBlock; ++step) {
      const double weight = all_equal ? equal_weights_[count - past + step] : l1_weight(order_, age + step, duration);
      weights[past * kHistoryBlock + step] = narrowed<T>(weight);
    }
    age += duration;
  }
  for_each_value(executor_, grid_,
                 SumWholeHistory<T>{changes_.as<T>(), grid_.stride(), count, uploaded(executor_, weights_, weights),
                                    tails_.as<T>()});
}

const void* History::memory_term(double step) {
  if (kind_ == HistoryKind::Fast && step != step_) extend_modes(step);
  return with_precision(grid_.precision, [&]<class T>(T) -> const void* {
    if (in_block_ == kHistoryBlock || (in_block_ > 0 && step != step_)) {
      kind_ == HistoryKind::Fast ? fold_into_modes<T>(step) : sum_whole_history<T>(step);
      in_block_ = 0;
    }
    step_ = step;
    if (in_block_ == 0) return tails_[0];
    SumMemoryTerm<T> kernel{tails_.as<T>(in_block_),
                            changes_.as<T>(std::ssize(durations_)),
                            grid_.stride(),
                            static_cast<int>(in_block_),
                            {},
                            memory_.as<T>()};
    for (int i = 0; i < in_block_; ++i) kernel.weights[i] = narrowed<T>(equal_weights_[in_block_ - i]);
    for_each_value(executor_, grid_, kernel);
    return memory_[0];
  });
}

void History::record(const void* before, const void* after) {
  if (steps_held() == changes_.count()) {
    const Index more = std::max<Index>(steps_held() / 2, 256);
    if (static_cast<std::size_t>((steps_held() + more) * grid_.plane_bytes()) > free_memory(executor_.backend())) {
      throw ResourceError("the full history has no room past step " + std::to_string(steps_held()) +
                          ". Set history = fast, whose memory does not grow");
    }
    ensure_capacity(more);
  }
  with_precision(grid_.precision, [&]<class T>(T) {
    for_each_value(
        executor_, grid_,
        RecordChange<T>{static_cast<const T*>(before), static_cast<const T*>(after), changes_.as<T>(steps_held())});
  });
  ++in_block_;
}

void History::list_state(StateVisitor& visitor, const std::string& prefix) {
  visitor.value(prefix + "step", step_);
  visitor.value(prefix + "in_block", in_block_);
  Index earlier = std::ssize(durations_);
  Index slowest = sum_.slowest;
  Index fastest = sum_.fastest;
  visitor.value(prefix + "earlier_steps", earlier);
  visitor.value(prefix + "slowest_mode", slowest);
  visitor.value(prefix + "fastest_mode", fastest);
  if (visitor.overwrites()) {
    sum_ = {static_cast<int>(slowest), static_cast<int>(fastest)};
    modes_.grow_to(sum_.count());
    durations_.resize(earlier);
    ensure_capacity(0);
  }
  visitor.host_array(prefix + "durations", durations_.data(), earlier);
  changes_.list_planes(visitor, prefix + "changes", steps_held());
  tails_.list_planes(visitor, prefix + "tails", kHistoryBlock);
  modes_.list_planes(visitor, prefix + "modes", sum_.count());
}

}  // namespace dynascope::reaction
