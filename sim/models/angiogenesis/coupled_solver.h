// The coupled form's state, and the order in which its parts take a step.
#pragma once

#include "sim/models/angiogenesis/initial_condition.h"
#include "sim/models/angiogenesis/laws.h"

namespace dynascope::angiogenesis {

class CoupledSolver {
 public:
  CoupledSolver(Executor& executor, const InitialCondition& start, const Setup& setup);

  void set_parameters(CoupledParameters changed);
  // Takes the step that follows the clock's.
  void advance(const Clock& clock);
  void list_state(StateVisitor& visitor);
  // In each tube, in mg/L.
  std::vector<float> levels_in_vessels(std::size_t drug);

  const bool has_tumour;
  const std::vector<std::string> drugs;
  CoupledParameters params;
  vasculature::Network network;
  vasculature::Tissue tissue;
  std::vector<double> blood_levels;  // of each drug, in mg/L
  double exposure = 0;               // of the living tumour to the cytotoxic drugs together, in mg h/L
  double imbalance = 0;              // of the last flow, as a share of what enters
  Index is_balanced = 1;

 private:
  // Returns the largest residual of the haematocrits.
  float update_flow();
  void upload_lists();
  void give_drugs(double from, double to);
  void remodel(const Clock& clock);

  Buffer<vasculature::Pellet> pellets_;
  Buffer<vasculature::DrugEffect> killers_;
  Buffer<vasculature::DrugEffect> inhibitors_;
  vasculature::Blood blood_;
  vasculature::Chemistry chemistry_;
  vasculature::Sprouting sprouting_;
  vasculature::Remodelling remodelling_;
  std::vector<Index> given_by_hand_;
};

}  // namespace dynascope::angiogenesis
