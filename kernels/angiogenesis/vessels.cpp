#include "kernels/angiogenesis/vessels.h"

#include <vector>

#include "kernels/core/error.h"
#include "kernels/core/launch.h"

namespace dynascope::angiogenesis {
namespace {

// Keeps every count, and the capacity reserved beyond it, within an int.
constexpr Index kMaxNodes = 200'000'000;

void check_size(Index nodes, Index segments, Index sprouts) {
  if (min(nodes, min(segments, sprouts)) < 0 || max(nodes, max(segments, sprouts)) > kMaxNodes) {
    throw ResourceError("the network has outgrown the limit of 200 million nodes. Lower branching or the resolution");
  }
}

}  // namespace

// One thread: a step of a few thousand tips is shorter than the barriers between its phases would be.
TipProgress step_tips_cpu(const TipStep& step, Counts counts, Index steps) {
  Index done = 0;
  for (; done < steps && step.has_capacity(counts); ++done) {
    const Index now = step.clock.step + done;
    const int sprouts = counts.sprouts;
    for (int id = 0; id < sprouts; ++id) step.propose(id, now);
    for (int id = 0; id < sprouts; ++id) static_cast<void>(step.resolve(id));
    for (int id = 0; id < sprouts; ++id) {
      const Counts adds = step.planned(id);
      step.commit(id, now, counts);
      counts = counts + adds;
    }
  }
  return {counts, done};
}

Vessels::Vessels(Tissue& tissue, std::span<const Int3> roots, std::uint64_t seed)
    : tissue_(tissue),
      seed_(seed),
      roots_(static_cast<int>(roots.size())),
      counts_{roots_, 0, roots_},
      occupant_(tissue.executor, cell_count(tissue.grid.cells)),
      nodes_(tissue.executor),
      segments_(tissue.executor),
      sprouts_(tissue.executor),
      plans_(tissue.executor),
      block_totals_(tissue.executor, kMaxTipBlocks),
      balls_(tissue.executor),
      numbers_(tissue.executor),
      values_(tissue.executor) {
  std::vector<Node> nodes;
  std::vector<Sprout> sprouts;
  for (int id = 0; id < roots_; ++id) {
    nodes.push_back({roots[id], -1, id, 0});
    sprouts.push_back({roots[id], id});
  }
  nodes_ = Buffer<Node>(tissue.executor, nodes);
  sprouts_ = Buffer<Sprout>(tissue.executor, sprouts);
  ensure_capacity();
  mark_nodes();
}

void Vessels::ensure_capacity() {
  check_size(counts_.nodes, counts_.segments, counts_.sprouts);
  const auto reserve = [](auto& buffer, Index needed) {
    if (buffer.size() < needed) buffer.grow_to(max<Index>(2 * needed, 4096));
  };
  reserve(nodes_, counts_.nodes + Index{2} * counts_.sprouts);
  reserve(segments_, counts_.segments + Index{2} * counts_.sprouts);
  reserve(sprouts_, Index{2} * counts_.sprouts);
  plans_.grow_to(sprouts_.size());
}

void Vessels::mark_nodes() {
  occupant_.fill_bytes(0xFF);
  for_each(tissue_.executor, counts_.nodes, MarkNodes{tissue_.grid.cells, nodes_.data(), occupant_.data()});
}

TipStep Vessels::tip_step(const Coefficients& coefficients, const Rules& rules, Clock clock) const {
  return {tissue_.grid,
          StepCoefficients(coefficients, tissue_.grid.spacing, static_cast<float>(clock.time_step)),
          rules,
          tissue_.tumour_view(),
          clock,
          seed_,
          tissue_.growth_factor.data(),
          tissue_.fibronectin.data(),
          occupant_.data(),
          nodes_.data(),
          segments_.data(),
          sprouts_.data(),
          plans_.data(),
          {static_cast<int>(nodes_.size()), static_cast<int>(segments_.size()), static_cast<int>(sprouts_.size())}};
}

TipStatistics Vessels::measure(const Coefficients& coefficients) const {
  // With a time step of 1, probabilities are rates.
  return reduce(tissue_.executor, counts_.sprouts, MeasureTips{tip_step(coefficients, {}, {.time_step = 1})});
}

double Vessels::stable_step(const TipStatistics& statistics) {
  // The probability of staying must not turn negative. The margin lets gradients steepen until the step is next chosen.
  constexpr double kMargin = 0.6;
  return kMargin / max(double{statistics.max_exit_rate}, 1e-9);
}

std::optional<TipStatistics> Vessels::advance(const Coefficients& coefficients, const Rules& rules, Clock clock,
                                              Index steps) {
  Executor& executor = tissue_.executor;
  std::optional<TipStatistics> measured;
  for (const Index end = clock.step + steps; clock.step < end;) {
    ensure_capacity();
    const TipStep step = tip_step(coefficients, rules, clock);
    TipProgress progress;
    if constexpr (kCudaBuilt) {
      if (executor.on_gpu()) {
        const StepCoefficients unit_step(coefficients, tissue_.grid.spacing, 1);
        const MeasuredProgress done =
            executor.batcher() != nullptr && counts_.sprouts <= kMaxBatchedSprouts
                ? step_tips_batched(executor, step, counts_, end - clock.step, unit_step)
                : step_tips_cuda(executor, step, counts_, end - clock.step, unit_step, block_totals_.data());
        progress = done.progress;
        measured = done.statistics;
      }
    }
    if (!executor.on_gpu()) progress = step_tips_cpu(step, counts_, end - clock.step);
    counts_ = progress.counts;
    clock.step += progress.steps;
  }
  return measured;
}

void Vessels::list_state(StateVisitor& visitor) {
  Index nodes = counts_.nodes;
  Index segments = counts_.segments;
  Index sprouts = counts_.sprouts;
  visitor.value("node_count", nodes);
  visitor.value("segment_count", segments);
  visitor.value("sprout_count", sprouts);
  check_size(nodes, segments, sprouts);
  counts_ = {static_cast<int>(nodes), static_cast<int>(segments), static_cast<int>(sprouts)};
  ensure_capacity();
  visitor.records("nodes", nodes_.data(), nodes);
  visitor.records("segments", segments_.data(), segments);
  visitor.records("sprouts", sprouts_.data(), sprouts);
  if (visitor.overwrites()) mark_nodes();
}

NodeArrays Vessels::node_attributes(float length_unit, float time_unit, float now, float tip_radius) {
  Executor& executor = tissue_.executor;
  const Index room = nodes_.size();
  balls_.grow_to(room);
  numbers_.grow_to(3 * room);
  values_.grow_to(2 * room);
  std::int32_t* supplied = numbers_.data();
  const NodeArrays out{balls_.data(), supplied + room, supplied + 2 * room, values_.data(), values_.data() + room};
  executor.fill(supplied, 0, counts_.nodes * sizeof(std::int32_t));
  for_each(executor, counts_.sprouts, CountSupplied{sprouts_.data(), nodes_.data(), supplied});
  for_each(executor, counts_.nodes,
           WriteNodeAttributes{tissue_.grid, nodes_.data(), supplied, tissue_.growth_factor.data(), length_unit,
                               time_unit, now, tip_radius, out});
  return out;
}

}  // namespace dynascope::angiogenesis
