// Finds the rigid motion between an earlier network and the present one.
#pragma once

#include "kernels/neural_gas/gas.h"
#include "kernels/neural_gas/registration_kernels.h"

namespace dynascope::neural_gas {

// A rotation about the origin, as a unit quaternion, followed by a translation.
struct Motion {
  Double3 vector;
  double scalar = 1;
  Double3 translation;

  [[nodiscard]] Matrix<double> rotation() const { return rotation_matrix(vector, scalar); }
  [[nodiscard]] Double3 operator()(Double3 p) const { return rotation() * p + translation; }
  [[nodiscard]] Motion then(const Motion& next) const;
  [[nodiscard]] Motion inverse() const { return {vector * -1, scalar, rotation().transpose_times(translation) * -1}; }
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

  void set_reference(const Gas& gas);
  // The motion that maps the reference network onto this one.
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
