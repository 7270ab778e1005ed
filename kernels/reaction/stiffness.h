// How fast the equations can change the state, from their exact linearisation at a sample of cells.
#pragma once

#include "kernels/reaction/fields.h"
#include "kernels/reaction/linearisation.h"

namespace dynascope::reaction {

// A species' equation: its rate of change or, if it `assigns`, its value after the step.
struct Equation {
  int formula;
  bool assigns = false;

  bool operator==(const Equation&) const = default;
};

struct System {
  Graph formulas;
  std::vector<Equation> equations;

  bool operator==(const System&) const = default;
};

using PerSpecies = std::array<double, kMaxSpecies>;
using Matrix = std::array<PerSpecies, kMaxSpecies>;

// Each number is a rate, and the largest that has been seen. Lengths are in cells.
struct Stiffness {
  Matrix any_wave{};      // a bound on the response of a row's species to a column's
  Matrix uniform_wave{};  // the response to a change in every cell alike: the reactions' Jacobian, without its signs
  // A species' response to itself is fitted by (growth or -decay) + diffusion lap - smoothing lap^2 + drift grad.
  PerSpecies growth{};
  PerSpecies decay{};
  PerSpecies diffusion{};
  PerSpecies hyperdiffusion{};
  PerSpecies antidiffusion_growth{};  // the fastest growth that a negative diffusion gives
  PerSpecies drift{};
  // Euler's scheme makes a wave of frequency w grow as fast as dt w^2 / 2, which its damping must outweigh. These are
  // the inverse of the longest such step: with the damping taken implicitly, and explicitly.
  PerSpecies oscillation{};
  PerSpecies explicit_oscillation{};
  double undamped_frequency = 0;  // the frequency of a wave that no step makes stable
};

class StiffnessProbe {
 public:
  StiffnessProbe(const Fields& fields, const System& system, Discretisation how);

  // Raises `stiffness` to what it finds at the grid's corners, at `extra` cells, and at about `samples` others.
  void measure(const Clock& clock, int samples, std::vector<Index> extra, Stiffness& stiffness);
  // Follows the reactions alone from the first few of those cells, for about this long, and raises the decay and the
  // diffusion to the largest found. A stiff state is then known before a step overshoots it. `scales` are the species'
  // sizes.
  void look_ahead(double duration, const PerSpecies& scales, Stiffness& stiffness);
  // The size of each species' largest rate, among the cells of the last measurement.
  [[nodiscard]] const PerSpecies& max_rates() const { return max_rates_; }

 private:
  struct LookAheadMaxima {
    PerSpecies decay{};
    PerSpecies diffusion{};
  };

  std::vector<double> gather(const Bindings& bindings, const std::vector<Index>& cells);
  void load(std::span<const std::size_t> samples);
  // These two take the cells that were loaded.
  void fit_cells(int distinct, Stiffness& stiffness);
  void follow(double duration, const PerSpecies& scales, const Stiffness& known, LookAheadMaxima& maxima);
  void fit(int species, const Linearisation::Response& response, const Linearisation::Waves& waves,
           Stiffness& stiffness) const;
  // Returns whether that wave is undamped.
  bool add_oscillation(int species, double frequency, double damping, Stiffness& stiffness) const;

  const Fields& fields_;
  std::vector<RegionValue> region_values_;
  // Of the last measurement: outside any region, and then in each. A sample may miss a small region, so every cell is
  // tried with them all.
  std::vector<std::vector<double>> uniforms_;
  Program program_;
  Linearisation rates_;
  Buffer<Tap> taps_;  // the program's, and then the mask's if there is one
  Buffer<Int3> cells_;
  Buffer<double> gathered_;
  Halo halo_;
  PerSpecies max_rates_{};
  std::vector<double> sampled_;        // every tap of each cell of the last measurement
  std::vector<std::size_t> followed_;  // those of its cells to look ahead from
};

}  // namespace dynascope::reaction
