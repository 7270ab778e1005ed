#include "kernels/neural_gas/registration.h"

#include <numbers>

#include "kernels/core/error.h"
#include "kernels/linalg/dense.h"

namespace dynascope::neural_gas {
namespace {

constexpr Index kSoftPoints = 400;
constexpr Index kTrialPoints = 1500;

Sample sample_of(const Collection<Float3>& points, Index most) {
  const Index stride = std::max<Index>(points.count / most, 1);
  return {points.data(), stride, points.count / stride};
}

// A little damping fixes the degrees of freedom that the shape leaves open, such as the rotation of a sphere.
Motion solved(const Fit& fit) {
  linalg::DenseMatrix<6, 7> rows{};
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 7; ++j) rows[i][j] = fit.terms[std::min(i, j)][std::max(i, j)].value();
    rows[i][i] += 1e-5 * fit.matched.value() + 1e-6;
  }
  const std::array<double, 6> x = linalg::solve_augmented(rows);
  const Double3 half = Double3{x[0], x[1], x[2]} * 0.5;
  const double scale = 1 / std::sqrt(1 + dot(half, half));
  return {half * scale, scale, {x[3], x[4], x[5]}};
}

}  // namespace

Motion Motion::then(const Motion& next) const {
  return {next.vector * scalar + vector * next.scalar + cross(next.vector, vector),
          next.scalar * scalar - dot(next.vector, vector), next(translation)};
}

double Motion::degrees() const { return 360 / std::numbers::pi * std::atan2(length(vector), std::abs(scalar)); }

void Registration::set_reference(const Gas& gas) {
  collector_.collect(gas.slots(), EmitUnitsInUse{gas.net().units}, earlier_);
}

Motion Registration::anneal(Motion motion, float blur) {
  for (; blur > 0.05F; blur *= 0.93F) {
    motion =
        motion.then(solved(reduce(executor_, sample_of(earlier_, kSoftPoints).count,
                                  MatchSoftly{sample_of(earlier_, kSoftPoints), sample_of(present_, kSoftPoints),
                                              motion.rotation().as<float>(), motion.translation.as<float>(), blur})));
  }
  return motion;
}

Alignment Registration::refine(Gas& gas, Motion motion, Index max_points) {
  const Sample earlier = sample_of(earlier_, max_points);
  double matched = 0;
  for (const float reach : {8.0F, 3.0F, 1.0F}) {
    for (int round = 0; round < 15; ++round) {
      const Fit fit = reduce(executor_, earlier.count,
                             MatchNearest{earlier, gas.net(), gas.nearest(), motion.rotation().as<float>(),
                                          motion.translation.as<float>(), reach});
      const Motion change = solved(fit);
      motion = motion.then(change);
      matched = fit.matched.value();
      if (length(change.vector) + length(change.translation) < 1e-4 * reach) break;
    }
  }
  return {motion, matched / static_cast<double>(std::max<Index>(earlier.count, 1))};
}

// A wide blur converges from far away, but pulls partly overlapping clouds right onto each other. So several are tried.
Alignment Registration::align(Gas& gas, const Motion& guess) {
  collector_.collect(gas.slots(), EmitUnitsInUse{gas.net().units}, present_);
  Alignment best{guess};
  for (const float blur : {0.0F, 0.15F, 0.4F}) {
    const Alignment trial = refine(gas, anneal(guess, blur), kTrialPoints);
    if (trial.overlap > best.overlap) best = trial;
  }
  return refine(gas, best.motion, kMaxUnits);
}

void Registration::list_state(StateVisitor& visitor) {
  visitor.value("earlier_count", earlier_.count);
  if (earlier_.count < 0 || earlier_.count > kMaxUnits) throw InputError("its earlier network is damaged");
  visitor.records("earlier_units", earlier_.resize(earlier_.count), earlier_.count);
}

}  // namespace dynascope::neural_gas
