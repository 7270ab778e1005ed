#include "kernels/reaction/stepper.h"

#include <algorithm>
#include <numbers>

#include "kernels/core/error.h"

namespace dynascope::reaction {
namespace {

// Relative to each Fourier mode's change in a step. The next step's rate corrects the remainder.
constexpr double kSolveTolerance = 1e-3;

// A species' scheme weights, by what each scheme uses them for.
enum Weight : std::uint8_t {
  Factor,
  Gain,
  Momentum,
  Diagonal,
  Diffusion,
  Hyperdiffusion,
  ToStage = Factor,
  ToSum = Gain
};

int weight(int species, Weight which) {
  return variable::kSchemeWeight + species * variable::kWeightsPerSpecies + which;
}

// Writes a scheme's formulas. After the species and the mask, a pass reads up to two more sets of planes.
class SchemeBuilder {
 public:
  SchemeBuilder(const System& system, const Discretisation& discretisation)
      : system_(system), discretiser_(system.formulas, discretisation) {}

  Graph& graph() { return discretiser_.graph(); }
  [[nodiscard]] bool is_even() const { return discretiser_.is_even(); }
  int discretise(int formula) { return discretiser_.discretise(formula); }
  int rate(int species) { return discretise(system_.equations[species].formula); }
  int extra(int set, int species) {
    return graph().read((set + 1) * static_cast<int>(system_.equations.size()) + 1 + species);
  }
  int weighted(int species, Weight which, int term, int rest = kNoNode, Op op = Op::MultiplyAdd) {
    return graph().make(rest == kNoNode ? Op::Multiply : op, graph().variable(weight(species, which)), term, rest);
  }
  int or_wall(int species, int value) {
    return discretiser_.masked(value, graph().variable(variable::kWallValue + species));
  }
  int or_zero(int value) { return discretiser_.masked(value, graph().constant(0)); }

  // The L1 scheme's change in one step.
  int change(int species, bool remembers) {
    return weighted(species, Factor, rate(species), remembers ? extra(0, species) : kNoNode, Op::MultiplySubtract);
  }

  std::vector<int> euler_step(const std::vector<double>& orders) {
    std::vector<int> outputs;
    for (int s = 0; s < std::ssize(system_.equations); ++s) {
      int next = rate(s);
      if (orders[s] < 1) {
        next = graph().make(Op::Add, graph().read(s), change(s, true));
      } else if (!system_.equations[s].assigns) {
        next = graph().make(Op::MultiplyAdd, graph().variable(variable::kTimeStep), next, graph().read(s));
      }
      outputs.push_back(or_wall(s, next));
    }
    return outputs;
  }

 private:
  const System& system_;
  Discretiser discretiser_;
};

// Whether GrayScott::evaluate computes this program.
bool is_gray_scott(const Program& program, int dimensions) {
  System system;
  Graph& g = system.formulas;
  const int u = g.read(0);
  const int v = g.read(1);
  const auto times = [&](int parameter, int term) {
    return g.make(Op::Multiply, g.variable(variable::kParameter + parameter), term);
  };
  const int reaction = g.make(Op::Multiply, u, g.make(Op::Multiply, v, v));
  const int supply = times(0, g.make(Op::Subtract, g.constant(1), u));
  system.equations = {
      {g.make(Op::Add, g.make(Op::Subtract, times(1, g.make(Op::Laplacian, u)), reaction), supply)},
      {g.make(Op::Subtract, g.make(Op::Add, times(2, g.make(Op::Laplacian, v)), reaction), times(3, v))}};
  SchemeBuilder builder(system, {.dimensions = dimensions});
  const std::vector<int> outputs = builder.euler_step({1, 1});
  return dimensions > 1 && program.has_form_of(Program(builder.graph(), outputs));
}

// Whether a halo that is loaded once evolves exactly as the cells that it is an image of.
bool halos_evolve_alike(const Layout& layout, int species, bool is_even) {
  for (int face = 0; face < 2 * layout.dimensions; ++face) {
    const Boundary boundary = layout.boundaries[0][face];
    if (boundary >= Boundary::FixedFace || (boundary == Boundary::NoFlux && !is_even)) return false;
    for (int other = 1; other < species; ++other) {
      if (layout.boundaries[other][face] != boundary) return false;
    }
  }
  return true;
}

}  // namespace

ImplicitSolve::ImplicitSolve(const Stiffness& stiffness, int species, const Fields& fields, double step) {
  const double order = fields.orders()[species];
  const double factor = l1_factor(order, step);
  diagonal = 1 + (order < 1 ? factor * stiffness.decay[species] : 0);
  diffusion = factor * stiffness.diffusion[species];
  hyperdiffusion = factor * stiffness.hyperdiffusion[species];
  const double roughest = 4.0 * fields.grid().layout.dimensions;
  largest = diagonal + roughest * (diffusion + roughest * hyperdiffusion);
  const double wanted =
      std::ceil(std::acosh(1 / kSolveTolerance) / std::acosh((largest + diagonal) / (largest - diagonal)));
  iterations = static_cast<int>(wanted < kMaxIterations ? std::max(wanted, 1.0) + 1 : kMaxIterations);
}

int ImplicitSolve::iterations_for(const Stiffness& stiffness, const Fields& fields, double step) {
  int most = 1;
  for (int s = 0; s < fields.species(); ++s)
    most = std::max(most, ImplicitSolve(stiffness, s, fields, step).iterations);
  return most;
}

Stepper::Stepper(Fields& fields, const System& system, const Method& method)
    : fields_(fields), system_(system), method_(method), scratch_(fields.executor(), fields.grid()) {}

const Pass& Stepper::prepare(Scheme scheme) {
  std::unique_ptr<Pass>& pass = main_pass(scheme);
  if (pass) return *pass;
  for (int s = 0; s < fields_.species(); ++s) {
    if (system_.equations[s].assigns && (scheme != Scheme::Euler || fields_.orders()[s] < 1)) {
      throw InputError("a species given by next() needs scheme = euler and order = 1");
    }
    if (scheme == Scheme::RungeKutta && fields_.orders()[s] < 1) {
      throw InputError(
          "scheme = rk4 needs order = 1. For a fractional order use euler or implicit, the two L1 schemes");
    }
  }
  scratch_.grow_to(planes_per_species(scheme) * fields_.species());
  if (scheme == Scheme::Euler) pass = prepare_euler();
  if (scheme == Scheme::RungeKutta) pass = prepare_runge_kutta();
  if (scheme == Scheme::Implicit) pass = prepare_implicit();
  return *pass;
}

std::unique_ptr<Pass> Stepper::prepare_euler() {
  SchemeBuilder builder(system_, method_.discretisation);
  const std::vector<int> outputs = builder.euler_step(fields_.orders());
  const Layout& layout = fields_.grid().layout;
  const bool is_timed = std::ranges::any_of(outputs, [&](int node) { return builder.graph().is_timed(node); });
  fuses_euler_ = !is_timed && std::ranges::min(fields_.orders()) == 1 &&
                 halos_evolve_alike(layout, fields_.species(), builder.is_even());
  return fields_.prepare(builder.graph(), outputs,
                         {.evaluator = method_.evaluator,
                          .repeatable = fuses_euler_,
                          .is_gray_scott = is_gray_scott(Program(builder.graph(), outputs), layout.dimensions)});
}

// A stage reads the state to take the rate at, the state at the step's start, and the sum so far.
std::unique_ptr<Pass> Stepper::prepare_runge_kutta() {
  SchemeBuilder builder(system_, method_.discretisation);
  std::vector<int> outputs;
  for (const Weight which : {ToStage, ToSum}) {
    for (int s = 0; s < fields_.species(); ++s) {
      const int rate = builder.rate(s);
      outputs.push_back(
          builder.or_wall(s, builder.weighted(0, which, rate, builder.extra(which == ToStage ? 0 : 1, s))));
    }
  }
  return fields_.prepare(builder.graph(), outputs, {method_.evaluator});
}

std::unique_ptr<Pass> Stepper::prepare_implicit() {
  const int species = fields_.species();
  // The right-hand side, and the first guess.
  SchemeBuilder start(system_, method_.discretisation);
  std::vector<int> outputs(2 * species);
  for (int s = 0; s < species; ++s) {
    outputs[s] = start.or_zero(start.change(s, fields_.orders()[s] < 1));
    outputs[species + s] = start.weighted(s, Gain, outputs[s]);
  }

  // A better guess, from the last, the right-hand side and the one before.
  System operators{.equations = system_.equations};
  SchemeBuilder iterate(operators, method_.discretisation);
  Graph& g = iterate.graph();
  std::vector<int> better;
  for (int s = 0; s < species; ++s) {
    const int laplacian = operators.formulas.make(Op::Laplacian, operators.formulas.read(s));
    int residual = iterate.weighted(s, Diagonal, g.read(s), iterate.extra(0, s), Op::NegatedMultiplyAdd);
    residual = iterate.weighted(s, Diffusion, iterate.discretise(laplacian), residual);
    if (const Int3 reach = Program(start.graph(), {&outputs[s], 1}).reach();
        std::max({reach.x, reach.y, reach.z}) > 1) {
      const int twice = iterate.discretise(operators.formulas.make(Op::Laplacian, laplacian));
      residual = iterate.weighted(s, Hyperdiffusion, twice, residual, Op::NegatedMultiplyAdd);
    }
    const int last_change = g.make(Op::Subtract, g.read(s), iterate.extra(1, s));
    const int change = iterate.weighted(s, Gain, residual, iterate.weighted(s, Momentum, last_change));
    better.push_back(iterate.or_zero(g.make(Op::Add, g.read(s), change)));
  }
  iterate_ = fields_.prepare(g, better, {method_.evaluator});

  SchemeBuilder finish(system_, method_.discretisation);
  std::vector<int> sums(species);
  for (int s = 0; s < species; ++s)
    sums[s] = finish.or_wall(s, finish.graph().make(Op::Add, finish.graph().read(s), finish.extra(0, s)));
  finish_ = fields_.prepare(finish.graph(), sums, {method_.evaluator});
  return fields_.prepare(start.graph(), outputs, {method_.evaluator});
}

Bindings Stepper::l1_bindings(const Clock& clock) {
  Bindings bindings = fields_.bindings(clock);
  for (int s = 0; s < fields_.species(); ++s) {
    History* history = fields_.history(s);
    bindings.variables[weight(s, Factor)] = l1_factor(fields_.orders()[s], clock.time_step);
    bindings.inputs.push_back(history != nullptr ? history->memory_term(clock.time_step) : nullptr);
  }
  return bindings;
}

void Stepper::step_runge_kutta(const Clock& clock, const Planes* residues) {
  constexpr std::array<double, 5> kStageTimes = {0, 0.5, 0.5, 1, 0};
  constexpr std::array<double, 4> kWeights = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  const int species = fields_.species();
  const Bindings whole = fields_.bindings(clock);
  Bindings stage = whole;
  stage.inputs.resize(3 * species + 1);
  stage.outputs.resize(2 * species);
  for (int i = 0; i < 4; ++i) {
    for (int s = 0; s < species; ++s) {
      stage.inputs[s] = i == 0 ? whole.inputs[s] : stage.outputs[s];
      stage.inputs[species + 1 + s] = whole.inputs[s];
      void* sum = residues != nullptr ? (*residues)[s] : whole.outputs[s];
      stage.inputs[2 * species + 1 + s] = i == 0 && residues == nullptr ? whole.inputs[s] : sum;
      stage.outputs[s] = scratch_[i % 2 * species + s];
      stage.outputs[species + s] = sum;
    }
    stage.variables[variable::kTime] = clock.time() + kStageTimes[i] * clock.time_step;
    stage.variables[weight(0, ToStage)] = kStageTimes[i + 1] * clock.time_step;
    stage.variables[weight(0, ToSum)] = kWeights[i] * clock.time_step;
    main_pass(Scheme::RungeKutta)->run(stage, 1);
  }
  if (residues != nullptr) add_residues(clock, *residues);
}

// At this point the residues hold the whole change of the step.
void Stepper::add_residues(const Clock& clock, const Planes& residues) {
  const int species = fields_.species();
  if (!add_residues_) {
    SchemeBuilder builder(system_, method_.discretisation);
    Graph& g = builder.graph();
    std::vector<int> outputs(2 * species);
    for (int s = 0; s < species; ++s) {
      const int next = g.make(Op::Add, g.read(s), builder.extra(0, s));
      outputs[s] = builder.or_wall(s, next);
      outputs[species + s] =
          builder.or_zero(g.make(Op::Subtract, builder.extra(0, s), g.make(Op::Subtract, next, g.read(s))));
    }
    add_residues_ = fields_.prepare(g, outputs, {method_.evaluator});
  }
  Bindings bindings = fields_.bindings(clock);
  for (int s = 0; s < species; ++s) {
    bindings.inputs.push_back(residues[s]);
    bindings.outputs.push_back(residues[s]);
  }
  add_residues_->run(bindings, 1);
}

void Stepper::step_implicit(const Clock& clock, const Stiffness& stiffness) {
  const int species = fields_.species();
  Bindings start = l1_bindings(clock);
  Bindings finish = start;
  Bindings iteration = start;
  const double area = std::pow(start.variables[variable::kSpacing], 2);
  const int iterations = ImplicitSolve::iterations_for(stiffness, fields_, clock.time_step);

  // Changes are zero where values are fixed.
  iteration.boundary_values = {};
  std::fill_n(iteration.variables.begin() + variable::kWallValue, kMaxSpecies, 0);
  iteration.inputs.resize(3 * species + 1);
  start.outputs.resize(2 * species);
  PerSpecies centre{};
  PerSpecies half_width{};
  PerSpecies gain{};
  for (int s = 0; s < species; ++s) {
    const ImplicitSolve solve(stiffness, s, fields_, clock.time_step);
    // The error polynomial's lowest root is put at the smallest eigenvalue, so long waves are solved exactly.
    const double lowest_root =
        iterations < ImplicitSolve::kMaxIterations ? std::cos(std::numbers::pi / 2 / iterations) : 1;
    half_width[s] = (solve.largest - solve.diagonal) / (1 + lowest_root);
    centre[s] = solve.largest - half_width[s];
    start.variables[weight(s, Gain)] = gain[s] = 1 / centre[s];
    iteration.variables[weight(s, Diagonal)] = solve.diagonal;
    iteration.variables[weight(s, Diffusion)] = solve.diffusion * area;
    iteration.variables[weight(s, Hyperdiffusion)] = solve.hyperdiffusion * area * area;
    iteration.inputs[species + 1 + s] = start.outputs[s] = scratch_[s];
    iteration.outputs[s] = start.outputs[species + s] = scratch_[species + s];
  }
  // The guess before the first is zero.
  for (int s = 2 * species; s < 3 * species; ++s)
    fields_.executor().fill(scratch_.own_bytes(s).data(), 0, scratch_.own_bytes(s).size());
  main_pass(Scheme::Implicit)->run(start, 1);

  for (int i = 1; i < iterations; ++i) {
    for (int s = 0; s < species; ++s) {
      const double carried = half_width[s] * half_width[s] * gain[s];
      gain[s] = 1 / (2 * centre[s] - carried);
      iteration.variables[weight(s, Gain)] = 2 * gain[s];
      iteration.variables[weight(s, Momentum)] = carried * gain[s];
      iteration.inputs[s] = iteration.outputs[s];
      iteration.inputs[2 * species + 1 + s] = iteration.outputs[s] = scratch_[(1 + i % 2) * species + s];
    }
    iterate_->run(iteration, 1);
  }
  std::copy_n(iteration.outputs.begin(), species, finish.inputs.begin() + species + 1);
  finish_->run(finish, 1);
}

void Stepper::advance(Scheme scheme, Clock& clock, Index steps, const Stiffness& stiffness, const Planes* residues) {
  prepare(scheme);
  Pass& pass = *main_pass(scheme);
  for (const Index end = clock.step + steps; clock.step < end;) {
    const int in_pass = pass.steps_in_pass(end - clock.step);
    if (scheme == Scheme::Euler) {
      Bindings bindings = l1_bindings(clock);
      if (pass.writes_sample()) fields_.bind_state_copy(bindings);
      pass.run(bindings, in_pass);
    }
    if (scheme == Scheme::RungeKutta) step_runge_kutta(clock, residues);
    if (scheme == Scheme::Implicit) step_implicit(clock, stiffness);
    fields_.end_pass(pass.writes_sample());
    clock.step += in_pass;
  }
}

}  // namespace dynascope::reaction
