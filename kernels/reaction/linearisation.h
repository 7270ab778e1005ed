// The species' rates and their exact derivatives, on the host. Cells are evaluated in SIMD batches, which amortises the
// cost of interpreting the program.
#pragma once

#include <array>

#include "kernels/reaction/arguments.h"
#include "kernels/reaction/program.h"

namespace dynascope::reaction {

constexpr int kBatchSize = 8;
// A number for each of the cells, in one cache line.
struct alignas(64) Batch : std::array<double, kBatchSize> {};

template <class Formula>
Batch make_batch(const Formula& of_cell) {
  Batch all;
#pragma omp simd
  for (int cell = 0; cell < kBatchSize; ++cell) all[cell] = of_cell(cell);
  return all;
}

class Linearisation {
 public:
  // The response of one species' rate to smooth perturbations. Summing the derivatives against waves of different
  // lengths separates reaction from diffusion, however the formula was written.
  struct Response {
    std::array<Batch, kMaxSpecies> uniform;  // a row of the reactions' Jacobian
    std::array<Batch, 3> diffusion;          // along each axis
    std::array<Batch, 3> hyperdiffusion;
  };
  // The same for grid-scale perturbations.
  struct Waves {
    std::array<Batch, kMaxSpecies> largest;  // a bound, over all waves
    std::array<Batch, kMaxSpecies> checkerboard;
    std::array<Batch, 3> drift;
  };

  // The program's outputs are the rates.
  Linearisation(const Program& program, int dimensions);

  void set_uniforms(const std::vector<double>& uniforms);
  Batch& tap(std::size_t number) { return values_[program_.first_tap() + number]; }
  void evaluate();

  // These two are of the last evaluation.
  [[nodiscard]] const Batch& rate(int species) const { return values_[program_.first_output() + species]; }
  const Response& respond(int species);
  // For the species last passed to respond().
  const Waves& waves();

 private:
  // The weight of a tap's derivative in the response to each wave, less its weight in the uniform response.
  struct TapWeights {
    Double3 two_cells;
    Double3 four_cells;
    Double3 odd;
    double checkerboard = 0;
  };

  void differentiate(int species);
  template <class Weight>
  [[nodiscard]] Batch sum_of_slopes(int plane, const Weight& weight) const;
  [[nodiscard]] Batch largest_response(int plane) const;

  const Program& program_;
  int dimensions_;
  bool tries_waves_;
  std::array<std::pair<int, int>, kMaxSpecies> taps_of_;  // the range of each species among the program's taps
  std::vector<TapWeights> weights_;
  std::vector<Batch> values_;
  std::vector<std::array<Batch, 4>> slopes_;  // of each instruction, by each operand
  std::vector<Batch> adjoints_;
  int responding_ = 0;
  Response response_{};
  Waves waves_{};
};

}  // namespace dynascope::reaction
