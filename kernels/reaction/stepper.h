// The time schemes. Each is a few programs, built from the system's rates.
#pragma once

#include "kernels/reaction/stiffness.h"

namespace dynascope::reaction {

// For a fractional species, Euler and Implicit are the explicit and the implicit L1 scheme.
enum class Scheme : std::uint8_t { Euler, RungeKutta, Implicit };

constexpr int order_of(Scheme scheme) { return scheme == Scheme::RungeKutta ? 4 : 1; }

struct Method {
  Evaluator evaluator = Evaluator::Auto;
  Discretisation discretisation;

  bool operator==(const Method&) const = default;
};

// The implicit scheme solves (1 + factor (decay - diffusion lap + smoothing lap^2)) change = factor rate - memory, with
// the largest coefficients that the stiffness has found. For constant coefficients that is backward Euler; otherwise it
// is the linearly stabilised scheme of Eyre (1998). Only fractional species take their decay implicitly.
//
// Chebyshev's iteration solves it: that needs no sums over the grid, so it keeps the back ends' bits equal.
struct ImplicitSolve {
  static constexpr int kMaxIterations = 5000;

  ImplicitSolve(const Stiffness& stiffness, int species, const Fields& fields, double step);

  // The species are solved together.
  static int iterations_for(const Stiffness& stiffness, const Fields& fields, double step);

  double diagonal;
  double diffusion;
  double hyperdiffusion;
  double largest;  // eigenvalue; the smallest is the diagonal
  int iterations;
};

class Stepper {
 public:
  // The system must outlive it.
  Stepper(Fields& fields, const System& system, const Method& method);

  // Makes a scheme's passes, unless it has them. Throws InputError if the system does not suit the scheme, or is past
  // a limit.
  const Pass& prepare(Scheme scheme);

  // Scratch planes, in addition to the two of each species' state.
  static int planes_per_species(Scheme scheme) {
    return scheme == Scheme::Euler ? 0 : 2 + (scheme == Scheme::Implicit ? 1 : 0);
  }

  // With `residues`, a plane for each species, Runge-Kutta's scheme keeps each step's rounding error there, and adds it
  // to the next (Kahan's summation). A change far below the state's last bit then still adds up.
  void advance(Scheme scheme, Clock& clock, Index steps, const Stiffness& stiffness, const Planes* residues = nullptr);
  // Whether Euler's scheme may take several steps in a pass, on a back end that can. It must have been prepared.
  [[nodiscard]] bool fuses_euler() const { return fuses_euler_; }

 private:
  // Each returns the scheme's main pass.
  std::unique_ptr<Pass> prepare_euler();
  std::unique_ptr<Pass> prepare_runge_kutta();
  std::unique_ptr<Pass> prepare_implicit();
  std::unique_ptr<Pass>& main_pass(Scheme scheme) { return main_passes_[static_cast<int>(scheme)]; }
  // With each species' factor and memory.
  Bindings l1_bindings(const Clock& clock);
  void step_runge_kutta(const Clock& clock, const Planes* residues);
  void add_residues(const Clock& clock, const Planes& residues);
  void step_implicit(const Clock& clock, const Stiffness& stiffness);

  Fields& fields_;
  const System& system_;
  Method method_;
  Planes scratch_;
  std::array<std::unique_ptr<Pass>, 3> main_passes_;
  std::unique_ptr<Pass> iterate_;
  std::unique_ptr<Pass> finish_;
  std::unique_ptr<Pass> add_residues_;
  bool fuses_euler_ = false;
};

}  // namespace dynascope::reaction
