// Finds the rigid motion between an earlier network and the present one.
#pragma once

#include "kernels/neural_gas/gas.h"
#include "kernels/neural_gas/registration_kernels.h"

namespace dynascope::neural_gas {

// A turn about the origin, as a unit quaternion, and then a shift.
struct Motion {
  Double3 vector;
  double scalar = 1;
  Double3 shift;

  [[nodiscard]] Matrix<double> turn() const { return rotation_matrix(vector, scalar); }
  [[nodiscard]] Double3 operator()(Double3 p) const { return turn() * p + shift; }
  [[nodiscard]] Motion then(const Motion& next) const;
  [[nodiscard]] Motion inverse() const { return {vector * -1, scalar, turn().transpose_times(shift) * -1}; }
  [[nodiscard]] double degrees() const;
};

struct Alignment {
  Motion motion;
  double overlap = 0;  // the share of the earlier units that found a match
};

class Registration {
 public:
  explicit Registration(Executor& executor)
      : executor_(executor), collector_(executor), earlier_(executor), present_(executor) {}

  void remember(const Gas& gas);
  // What takes the remembered network onto this one.
  Alignment align(Gas& gas, const Motion& guess);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] const Collection<Float3>& earlier() const { return earlier_; }

 private:
  Motion anneal(Motion motion, float blur);
  Alignment refine(Gas& gas, Motion motion, Index max_points);

  Executor& executor_;
  Collector collector_;
  Collection<Float3> earlier_, present_;
};

}  // namespace dynascope::neural_gas
