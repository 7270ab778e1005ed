// Statistics of a network and its tissue, computed on the executor. They may overwrite the tissue's scratch fields.
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct NetworkStatistics {
  double length = 0;
  double perfused_length = 0;
  double volume = 0;
  double inflow = 0;
  // Of the branches, which run from junction to junction. Tortuosity leaves out those that end where they began.
  double branch_length = 0;
  double branch_length_squared = 0;
  double open_length = 0;
  double chord_length = 0;
  Index branches = 0;
  Index junctions = 0;
  Index ends = 0;  // dead ends
  Index tips = 0;
  Index components = 0;

  HOST_DEVICE void merge(const NetworkStatistics& other) {
    length += other.length;
    perfused_length += other.perfused_length;
    volume += other.volume;
    inflow += other.inflow;
    branch_length += other.branch_length;
    branch_length_squared += other.branch_length_squared;
    open_length += other.open_length;
    chord_length += other.chord_length;
    branches += other.branches;
    junctions += other.junctions;
    ends += other.ends;
    tips += other.tips;
    components += other.components;
  }
};

// Sums over the cells, in fixed point, since the exposure to a drug is part of the state.
struct TissueStatistics {
  // Terms are scaled by this, so that the largest grid's sums fit.
  static constexpr float kScale = 0x1p-12F;
  ExactSum tumour;
  ExactSum living;
  ExactSum hypoxic_living;
  ExactSum hypoxic;
  ExactSum oxygen;
  ExactSum drug_in_living;

  static double total(const ExactSum& sum) { return sum.value() / kScale; }
  HOST_DEVICE void merge(const TissueStatistics& other) {
    tumour.merge(other.tumour);
    living.merge(other.living);
    hypoxic_living.merge(other.hypoxic_living);
    hypoxic.merge(other.hypoxic);
    oxygen.merge(other.oxygen);
    drug_in_living.merge(other.drug_in_living);
  }
};

// Morphometry of the cells that the vessels' centre lines pass through. NaN if there are none.
struct Morphometry {
  double fractal_dimension;
  double lacunarity;
  double mean_distance;
  double longest_distance;
};

NetworkStatistics measure_network(const Network& network, float min_shear);
TissueStatistics measure_tissue(const Tissue& tissue, float hypoxia, int drug = kNone);
// `box` is the side of the lacunarity's gliding box, in cells.
Morphometry measure_morphometry(const Network& network, Tissue& tissue, int box);
// The distance in µm from each cell's centre to that of the nearest centre-line cell. The result is a scratch field.
const float* vessel_distances(const Network& network, Tissue& tissue);

}  // namespace dynascope::vasculature
