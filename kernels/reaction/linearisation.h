// The species' rates and their exact slopes, on the host. Several cells go abreast, which shares the cost of
// interpreting the program.
#pragma once

#include <array>

#include "kernels/reaction/grid.h"
#include "kernels/reaction/program.h"

namespace dynascope::reaction {

constexpr int kAbreast = 8;
// A number for each of the cells, in one cache line.
struct alignas(64) Abreast : std::array<double, kAbreast> {};

template <class Formula>
Abreast abreast(const Formula& of_cell) {
  Abreast all;
#pragma omp simd
  for (int cell = 0; cell < kAbreast; ++cell) all[cell] = of_cell(cell);
  return all;
}

class Linearisation {
 public:
  // One species' rate as a response to smooth changes. The slopes' sums against waves of different lengths tell
  // reaction from diffusion, however the formula was written.
  struct Response {
    std::array<Abreast, kMaxSpecies> uniform;  // a row of the reactions' Jacobian
    std::array<Abreast, 3> diffusion;          // along each axis
    std::array<Abreast, 3> smoothing;
  };
  // The same for rough ones.
  struct Waves {
    std::array<Abreast, kMaxSpecies> largest;  // a bound, over all waves
    std::array<Abreast, kMaxSpecies> chequered;
    std::array<Abreast, 3> drift;
  };

  // The program's outputs are the rates.
  Linearisation(const Program& program, int dimensions);

  void set_uniforms(const std::vector<double>& uniforms);
  Abreast& tap(std::size_t number) { return values_[program_.first_tap() + number]; }
  void evaluate();

  // These two are of the last evaluation.
  [[nodiscard]] const Abreast& rate(int species) const { return values_[program_.first_output() + species]; }
  const Response& respond(int species);
  // Of the species that responded last.
  const Waves& waves();

 private:
  // What a tap's slope counts for in the response to each wave, less the uniform one.
  struct TapWeights {
    Double3 two_cells;
    Double3 four_cells;
    Double3 odd;
    double chequered = 0;
  };

  void differentiate(int species);
  template <class Weight>
  [[nodiscard]] Abreast sum_of_slopes(int plane, const Weight& weight) const;
  [[nodiscard]] Abreast largest_response(int plane) const;

  const Program& program_;
  int dimensions_;
  bool tries_waves_;
  std::array<std::pair<int, int>, kMaxSpecies> taps_of_;  // the range of each species among the program's taps
  std::vector<TapWeights> weights_;
  std::vector<Abreast> values_;
  std::vector<std::array<Abreast, 4>> slopes_;  // of each instruction, by each operand
  std::vector<Abreast> adjoints_;
  int responding_ = 0;
  Response response_{};
  Waves waves_{};
};

}  // namespace dynascope::reaction
