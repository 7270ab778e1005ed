// How fast the equations can change the state, from their exact linearisation at a sample of cells.
#pragma once

#include "kernels/reaction/fields.h"

namespace dynascope::reaction {

// A species' law: its rate of change or, if it `assigns`, its value after the step.
struct Law {
  int formula;
  bool assigns = false;

  bool operator==(const Law&) const = default;
};

struct System {
  Graph formulas;
  std::vector<Law> laws;

  bool operator==(const System&) const = default;
};

using PerSpecies = std::array<double, kMostSpecies>;
using Matrix = std::array<PerSpecies, kMostSpecies>;

// Each number is a rate, and the largest that has been seen. Lengths are in cells.
struct Stiffness {
  Matrix any_wave{};      // a bound on the response of a row's species to a column's
  Matrix uniform_wave{};  // the response to a change in every cell alike: the reactions' Jacobian, without its signs
  // A species' response to itself is fitted by (growth or -decay) + diffusion lap - smoothing lap^2 + drift grad.
  PerSpecies growth{};
  PerSpecies decay{};
  PerSpecies diffusion{};
  PerSpecies smoothing{};
  PerSpecies roughening{};  // the fastest growth that a negative diffusion gives
  PerSpecies drift{};
  // Euler's scheme makes a wave of frequency w grow as fast as dt w^2 / 2, which its damping must outweigh. These are
  // the inverse of the longest such step: with the damping taken implicitly, and explicitly.
  PerSpecies swing{};
  PerSpecies explicit_swing{};
  double undamped_swing = 0;  // the frequency of a wave that no step makes stable
};

class StiffnessProbe {
 public:
  StiffnessProbe(const Fields& fields, const System& system, Discretisation how);

  // Raises `stiffness` to what it finds at the grid's corners, at `extra` cells, and at about `spread` others.
  void measure(const Clock& clock, int spread, std::vector<Index> extra, Stiffness& stiffness);
  // Follows the reactions alone from the first few of those cells, for about this long, and raises the decay and the
  // diffusion to what it meets. A stiff state is then known before a step overshoots it. `scales` are the species'
  // sizes.
  void look_ahead(double duration, const PerSpecies& scales, Stiffness& stiffness);

 private:
  struct Kinetics;
  // What a tap's slope counts for in the response to each wave (see response).
  struct TapWaves {
    Double3 two_cells;
    Double3 four_cells;
    Double3 odd;
  };
  struct Response {
    PerSpecies uniform{};  // a row of the reactions' Jacobian
    Double3 diffusion;     // along each axis
    Double3 smoothing;
  };

  std::vector<double> gather(Bindings bindings, const std::vector<Index>& cells);
  void linearise(std::vector<double>& values);
  void differentiate(int species);
  // These three are of the last differentiation.
  [[nodiscard]] double largest_response(int plane) const;
  [[nodiscard]] Response response(int species) const;
  void fit(int species, Stiffness& stiffness) const;
  void fit_cell(Stiffness& stiffness);
  void add_swing(int species, double frequency, double damping, Stiffness& stiffness) const;

  const Fields& fields_;
  Program program_;
  bool tries_waves_;
  std::array<std::pair<int, int>, kMostSpecies> taps_of_;  // the range of each species among the program's taps
  std::vector<TapWaves> tap_waves_;
  Buffer<Tap> taps_;  // the program's, and then the mask's if there is one
  Buffer<Int3> cells_;
  Buffer<double> gathered_;
  Halo halo_;
  std::vector<std::array<double, 4>> slopes_;  // of each instruction, by each operand
  std::vector<double> adjoints_;
  std::vector<std::vector<double>> starts_;  // the program's values at the cells to look ahead from
};

}  // namespace dynascope::reaction
