// The vessels that a coupled run starts with, and the tissue round them.
#pragma once

#include "kernels/vasculature/tissue.h"
#include "sim/engine/simulation.h"

namespace dynascope::angiogenesis {

struct InitialCondition {
  Grid grid;
  Double3 origin;  // of the tissue, in the input's coordinates
  vasculature::NetworkBuilder plan;
  std::vector<std::string> warnings;
  std::vector<Derived> input_sizes;  // an input's dimensions after unit conversion, for display
};

// From the input if there is one, and otherwise from the parameters. Throws InputError, naming the segment at fault.
InitialCondition initial_condition(const Setup& setup);

Grid grid_over(Double3 size, int resolution);
// About how many tubes the parameters start with.
double initial_tube_count(const Settings& settings);

// A jittered cubic lattice with some of its edges left out, fed at its low x face and drained at its high one.
struct CapillaryBed {
  Int3 sites;
  Double3 size;
  double radius;
  double inlet_pressure;
  double outlet_pressure;
  bool is_curved = true;  // otherwise each edge is one tube
};

vasculature::NetworkBuilder capillary_bed(const CapillaryBed& bed, std::uint64_t seed);

}  // namespace dynascope::angiogenesis
