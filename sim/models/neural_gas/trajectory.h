// Where the sensor was in each frame, in the first frame's coordinates.
#pragma once

#include "kernels/neural_gas/output_kernels.h"
#include "kernels/neural_gas/registration.h"
#include "sim/base/outputs.h"

namespace dynascope::neural_gas {

class Trajectory {
 public:
  static const std::vector<Quantity>& attributes();

  Trajectory(Executor& executor, WorldTransform to_world);

  // Call before the network moves on to the next frame.
  void set_reference(const Gas& gas) { registration_.set_reference(gas); }
  // Call when it has learned a later frame. Another call for the same frame replaces the first.
  void locate(Gas& gas, Index frame);
  void list_state(StateVisitor& visitor);

  // From the latest located frame's coordinates to the first's, in the file's units.
  [[nodiscard]] Motion pose() const { return in_file_units(poses_.back().pose); }
  [[nodiscard]] double overlap() const { return poses_.back().overlap; }
  [[nodiscard]] Index doubtful_frames() const;

  SurfaceView path();
  // The last frame's units, moved onto this one's if it has been located.
  SurfaceView earlier_units(Index frame);

 private:
  struct FramePose {
    Motion pose;
    double overlap = 1;
  };

  [[nodiscard]] Motion in_file_units(Motion motion) const;
  // From the coordinates of the frame before.
  [[nodiscard]] Motion arrival(std::size_t frame) const;

  Executor& executor_;
  WorldTransform to_world_;
  Registration registration_;
  std::vector<FramePose> poses_{1};
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
  Buffer<float> columns_;
};

}  // namespace dynascope::neural_gas
