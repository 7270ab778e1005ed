// The memory of a lattice's inlets and outlets, and the launches of their kernels.
#pragma once

#include "kernels/core/state.h"
#include "kernels/fluid/opening_kernels.h"

namespace dynascope::fluid {

class OpeningPoints {
 public:
  // Each opening's points are padded to a multiple of this, so that a warp works on only one.
  static constexpr int kPadding = 32;

  explicit OpeningPoints(Executor& executor);

  // All is at rest afterwards. The lists of links must be made again.
  void set_shapes(std::span<const OpeningFrame> frames, std::span<const OpeningPoint> points);
  void set_profiles(std::span<const Ramp> profiles) { profiles_.assign(profiles); }
  // They ramp over these steps of the lattice.
  void set_drives(const std::vector<OpeningDrive>& drives, Index first_step, Index steps);

  void assign_links(const WallList& list) const;
  void count_links(std::initializer_list<WallList> lists, int dimensions);
  // Sets the velocities for this step. `tunnel_outflow` may be null.
  void before_step(const OpeningProbe& probe, Index step, ExactSum* tunnel_outflow);
  void scale_flow(float factor);
  void list_state(StateVisitor& visitor);

  [[nodiscard]] bool empty() const { return frames_.size() == 0; }
  [[nodiscard]] OpeningsView view() const;
  [[nodiscard]] std::vector<OpeningSums> measure(const OpeningProbe& probe) const;
  // What the openings with a pressure added to their density in the last step, to let sound out.
  [[nodiscard]] double sound_density() const { return sound().x / kSoundSpeed; }
  // The net mass that has entered by them.
  [[nodiscard]] double admitted() const { return empty() ? 0 : admitted_.to_host()[0]; }
  [[nodiscard]] std::vector<Int3> links() const { return links_.to_host(); }

 private:
  [[nodiscard]] Float3 sound() const { return downloaded(executor_, motions_.data() + 2 * points_.size(), 1)[0]; }

  Executor& executor_;
  Buffer<OpeningFrame> frames_;
  Buffer<OpeningDrive> drives_;
  std::vector<OpeningDrive> sent_drives_;
  Buffer<OpeningPoint> points_;
  Buffer<Ramp> profiles_;
  Buffer<Int3> links_;
  Buffer<Float3> motions_;    // lagged, then the velocities, then the slowing
  Buffer<FlowSum> outflows_;  // two sets: one is summed, and one is cleared
  Buffer<OpeningSums> sums_;
  Buffer<double> admitted_;
  Index first_step_ = 0;
  Index ramp_steps_ = 1;
  int current_ = 0;
};

}  // namespace dynascope::fluid
