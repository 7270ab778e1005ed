// Where the sensor was in each frame, in the first frame's coordinates.
#pragma once

#include "kernels/neural_gas/registration.h"
#include "kernels/neural_gas/report_kernels.h"
#include "sim/base/outputs.h"

namespace dynascope::neural_gas {

class Trajectory {
 public:
  static const std::vector<Quantity>& attributes();

  Trajectory(Executor& executor, Placing placing);

  // Before the network leaves a frame.
  void remember(const Gas& gas) { registration_.remember(gas); }
  // When it has learned a later one. Another call for the same frame replaces the first.
  void locate(Gas& gas, Index frame);
  void list_state(StateVisitor& visitor);

  // From the latest located frame's coordinates to the first's, in the file's units.
  [[nodiscard]] Motion pose() const { return in_file_units(stations_.back().pose); }
  [[nodiscard]] double overlap() const { return stations_.back().overlap; }
  [[nodiscard]] Index doubtful_frames() const;

  SurfaceView path();
  // The last frame's units, moved onto this one's if it has been located.
  SurfaceView earlier_units(Index frame);

 private:
  struct Station {
    Motion pose;
    double overlap = 1;
  };

  [[nodiscard]] Motion in_file_units(Motion motion) const;
  // From the coordinates of the frame before.
  [[nodiscard]] Motion arrival(std::size_t frame) const;

  Executor& executor_;
  Placing placing_;
  Registration registration_;
  std::vector<Station> stations_{1};
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
  Buffer<float> columns_;
};

}  // namespace dynascope::neural_gas
