// One step of the hybrid form: every tip moves, branches or fuses at once.
//
// A step has three phases, with a barrier after each. `propose` draws each tip's move and branch, and reserves free
// grid points; the lowest reservation wins. `resolve` reads the outcome and counts what the tip adds. `commit`, given
// the prefix sum of those counts, appends to the graph. Nothing depends on the order of the tips within a phase.
#pragma once

#include "kernels/angiogenesis/tumours.h"
#include "kernels/core/atomic.h"
#include "kernels/core/clock.h"
#include "kernels/core/executor.h"
#include "kernels/core/network.h"
#include "kernels/core/random.h"

namespace dynascope::angiogenesis {

struct Rules {
  float branching_age = 0.5F;  // psi
  float branching = 1;         // multiplies the probabilities; 0 turns branching off
  bool anastomosis = true;
  bool proliferation = false;
  float proliferation_start = 4.0F / 3;
  float division_time = 0.5F;
};

// A grid point holds its node's index, a reservation during a step, or kFree.
constexpr std::uint32_t kFirstReservation = 0x80000000U;
constexpr std::uint32_t kFree = 0xFFFFFFFFU;

struct Node {
  Int3 at;
  int parent;  // -1 on the parent vessel
  int sprout;  // the first to reach it
  float birth;
  std::uint32_t fusion_edges[3] = {
      kFree, kFree, kFree};  // the fusion edge to the next node along each axis: kFree, a reservation, or 0 once made
};

enum class TipState : std::int32_t { Growing, Fused, Arrived };  // NOLINT(performance-enum-size): stored as a word

struct Sprout {
  Int3 at;
  int node;
  int parent = -1;
  int heading = 1;  // its last move
  float age = 0;    // since it began or last branched
  float since_trial = 0;
  float since_division = 0;
  TipState state = TipState::Growing;
  float end_time = 0;
};

struct Counts {
  int nodes = 0;
  int segments = 0;
  int sprouts = 0;

  friend HOST_DEVICE Counts operator+(Counts a, Counts b) {
    return {a.nodes + b.nodes, a.segments + b.segments, a.sprouts + b.sprouts};
  }
};

// Moves 0 to 5 are -x, +x, -y, +y, -z, +z.
constexpr int kStay = -1;
HOST_DEVICE Int3 moved(Int3 p, int move) { return p + unit_step(move / 2) * (move % 2 == 0 ? -1 : 1); }

struct Plan {
  enum class Outcome : std::uint8_t { Stay, Extend, Revisit, Fuse, FuseWithoutSegment };
  int move;
  int branch;
  int target_node;  // the node at the grid point that it moves to
  Outcome outcome;
  bool branches;

  [[nodiscard]] HOST_DEVICE Counts adds() const {
    const int extends = outcome == Outcome::Extend ? 1 : 0;
    const int daughters = branches ? 1 : 0;
    return {extends + daughters, extends + daughters + (outcome == Outcome::Fuse ? 1 : 0), daughters};
  }
};

// The probability of branching at a trial, as in the later papers of the model's authors.
HOST_DEVICE float branching_probability(float growth_factor) {
  if (growth_factor <= 0.3F) return 0;
  if (growth_factor <= 0.5F) return 0.2F;
  if (growth_factor <= 0.7F) return 0.3F;
  return growth_factor <= 0.8F ? 0.4F : 1.0F;
}

struct TipStep {
  Grid grid;
  StepCoefficients scheme;
  Rules rules;
  TumourView tumours;
  Clock clock;
  std::uint64_t seed;
  float* growth_factor;
  float* fibronectin;
  std::uint32_t* occupant;
  Node* nodes;
  Segment* segments;
  Sprout* sprouts;
  Plan* plans;
  Counts capacity;

  [[nodiscard]] HOST_DEVICE bool has_capacity(Counts used) const {
    return used.nodes + 2 * used.sprouts <= capacity.nodes && used.segments + 2 * used.sprouts <= capacity.segments &&
           2 * used.sprouts <= capacity.sprouts;
  }

  [[nodiscard]] HOST_DEVICE std::uint32_t& point(Int3 p) const { return occupant[cell_index(grid.cells, p)]; }
  [[nodiscard]] HOST_DEVICE bool is_free(Int3 p) const {
    return contains(grid.cells, p) && point(p) >= kFirstReservation;
  }
  [[nodiscard]] HOST_DEVICE Chemistry chemistry(Int3 p) const {
    const Index i = cell_index(grid.cells, p);
    return {growth_factor[i], fibronectin[i]};
  }
  static HOST_DEVICE std::uint32_t reservation(int id, bool for_daughter) {
    return kFirstReservation + 2 * static_cast<std::uint32_t>(id) + (for_daughter ? 1 : 0);
  }

  // Writes the probability of each move, and returns their sum.
  HOST_DEVICE float move_probabilities(Int3 p, float (&probabilities)[6]) const {
    const Chemistry here = chemistry(p);
    float total = 0;
    UNROLL
    for (int move = 0; move < 6; ++move) {
      const Int3 q = moved(p, move);
      const bool inside = contains(grid.cells, q);
      const float probability = scheme.move_probability(here, chemistry(inside ? q : p));
      probabilities[move] = inside ? probability : 0;
      total += probabilities[move];
    }
    return total;
  }

  [[nodiscard]] HOST_DEVICE bool is_due(float elapsed, float period) const {
    return elapsed + 1.5F * scheme.step >= period;
  }
  [[nodiscard]] HOST_DEVICE bool divides(const Sprout& tip, Index step) const {
    return rules.proliferation && clock.time_at(step) >= rules.proliferation_start &&
           is_due(tip.since_division, rules.division_time);
  }

  [[nodiscard]] HOST_DEVICE int choose_move(const Sprout& tip, Index step, float random) const {
    // A division behind the tip pushes it forward one cell.
    if (divides(tip, step) && is_free(moved(tip.at, tip.heading))) return tip.heading;
    float probabilities[6];
    float left = random * max(move_probabilities(tip.at, probabilities), 1.0F);
    int chosen = kStay;
    UNROLL
    for (int move = 0; move < 6; ++move) {
      if (left >= 0 && left < probabilities[move]) chosen = move;
      left -= probabilities[move];
    }
    return chosen;
  }

  [[nodiscard]] HOST_DEVICE int choose_branch(const Sprout& tip, int move, const RandomWords& random) const {
    if (!is_due(tip.since_trial, rules.branching_age)) return kStay;
    if (random.uniform(1) >= rules.branching * branching_probability(chemistry(tip.at).growth_factor)) return kStay;
    int free[6];
    int count = 0;
    for (int side = 0; side < 6; ++side) {
      if (side != move && is_free(moved(tip.at, side))) free[count++] = side;
    }
    return count == 0 ? kStay : free[static_cast<int>(random.uniform(2) * static_cast<float>(count))];
  }

  HOST_DEVICE void propose(int id, Index step) const {
    const Sprout tip = sprouts[id];
    if (tip.state != TipState::Growing) return;
    const RandomWords random = draw(seed, Stream::TipStep, step, id);
    const int move = choose_move(tip, step, random.uniform(0));
    const int branch = choose_branch(tip, move, random);
    plans[id].move = move;
    plans[id].branch = branch;
    if (branch != kStay) atomic_min(point(moved(tip.at, branch)), reservation(id, true));
    if (move == kStay) return;
    std::uint32_t& target = point(moved(tip.at, move));
    if (target >= kFirstReservation) {
      atomic_min(target, reservation(id, false));
    } else if (const auto target_node = static_cast<int>(target); needs_fusion_edge(id, target_node)) {
      atomic_min(fusion_edge(tip, move, target_node), reservation(id, false));
    }
  }

  // A tip never fuses with its own sprout, nor with its parent or daughter until it reaches the branching age.
  [[nodiscard]] HOST_DEVICE bool fuses_with(int id, int owner) const {
    if (!rules.anastomosis || owner == id) return false;
    const bool related = sprouts[id].parent == owner || sprouts[owner].parent == id;
    return !related || sprouts[id].age > rules.branching_age;
  }

  // Two nodes get at most one segment, however many tips fuse between them.
  [[nodiscard]] HOST_DEVICE std::uint32_t& fusion_edge(const Sprout& tip, int move, int target_node) const {
    return nodes[move % 2 == 1 ? tip.node : target_node].fusion_edges[move / 2];
  }
  [[nodiscard]] HOST_DEVICE bool needs_fusion_edge(int id, int target_node) const {
    const int own = sprouts[id].node;
    return fuses_with(id, nodes[target_node].sprout) && nodes[target_node].parent != own &&
           nodes[own].parent != target_node;
  }

  [[nodiscard]] HOST_DEVICE Counts resolve(int id) const {
    const Sprout& tip = sprouts[id];
    if (tip.state != TipState::Growing) return {};
    Plan& plan = plans[id];
    plan.branches = plan.branch != kStay && point(moved(tip.at, plan.branch)) == reservation(id, true);
    plan.outcome = Plan::Outcome::Stay;
    if (plan.move != kStay) {
      const std::uint32_t found = point(moved(tip.at, plan.move));
      if (found == reservation(id, false)) plan.outcome = Plan::Outcome::Extend;
      if (found < kFirstReservation) {
        plan.target_node = static_cast<int>(found);
        plan.outcome = Plan::Outcome::Revisit;
        if (fuses_with(id, nodes[found].sprout)) {
          const bool joins = fusion_edge(tip, plan.move, plan.target_node) == reservation(id, false);
          plan.outcome = joins ? Plan::Outcome::Fuse : Plan::Outcome::FuseWithoutSegment;
        }
      }
    }
    return plan.adds();
  }

  [[nodiscard]] HOST_DEVICE Counts planned(int id) const {
    return sprouts[id].state == TipState::Growing ? plans[id].adds() : Counts{};
  }

  HOST_DEVICE void extend(Sprout& tip, int id, int move, float time, Counts& next) const {
    tip.at = moved(tip.at, move);
    tip.heading = move;
    nodes[next.nodes] = {tip.at, tip.node, id, time};
    segments[next.segments++] = {tip.node, next.nodes};
    point(tip.at) = next.nodes;
    tip.node = next.nodes++;
  }

  HOST_DEVICE void check_arrival(Sprout& tip, float time) const {
    if (tip.state == TipState::Growing && tumours.contain(grid.position(tip.at))) tip.state = TipState::Arrived;
    if (tip.state != TipState::Growing) tip.end_time = time;
  }

  // A tip acts on its point as cells of density 1. The scheme is explicit: this step's move was drawn before it.
  HOST_DEVICE void apply_uptake(Int3 p) const {
    const Index i = cell_index(grid.cells, p);
    atomic_apply(
        growth_factor + i, [this](float value) { return scheme.growth_factor_after(value, 1); }, fibronectin + i,
        [this](float value) { return scheme.fibronectin_after(value, 1); });
  }

  // `next` holds the indices of the first node, segment and sprout that this tip may add.
  HOST_DEVICE void commit(int id, Index step, Counts next) const {
    Sprout tip = sprouts[id];
    if (tip.state != TipState::Growing) return;
    apply_uptake(tip.at);
    const Plan plan = plans[id];
    const auto time = static_cast<float>(clock.time_at(step + 1));
    tip.since_division = divides(tip, step) ? 0 : tip.since_division + scheme.step;
    tip.since_trial = is_due(tip.since_trial, rules.branching_age) ? 0 : tip.since_trial + scheme.step;
    tip.age = plan.branches ? 0 : tip.age + scheme.step;

    if (plan.branches) {
      Sprout daughter{tip.at, tip.node, id};
      extend(daughter, next.sprouts, plan.branch, time, next);
      check_arrival(daughter, time);
      sprouts[next.sprouts] = daughter;
    }
    if (plan.outcome == Plan::Outcome::Extend) {
      extend(tip, id, plan.move, time, next);
    } else if (plan.outcome == Plan::Outcome::Revisit) {
      tip.at = moved(tip.at, plan.move);
      tip.node = plan.target_node;
    } else if (plan.outcome != Plan::Outcome::Stay) {
      if (plan.outcome == Plan::Outcome::Fuse) {
        segments[next.segments] = {tip.node, plan.target_node};
        fusion_edge(tip, plan.move, plan.target_node) = 0;
      }
      tip.state = TipState::Fused;
    }
    check_arrival(tip, time);
    sprouts[id] = tip;
  }
};

struct TipProgress {
  Counts counts;
  Index steps = 0;
};

// Takes up to `steps` steps from step.clock, and stops early if the next could overflow the buffers.
TipProgress step_tips_cpu(const TipStep& step, Counts counts, Index steps);
constexpr int kMaxTipBlocks = 128;
// The most sprouts that one block of a batched launch handles.
constexpr int kMaxBatchedSprouts = 4096;

}  // namespace dynascope::angiogenesis
