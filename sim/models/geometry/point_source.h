// The points that a run works on: a file's or a generator's, with those that the user has added and moved.
#pragma once

#include "kernels/geometry/constraints.h"
#include "kernels/geometry/construction.h"
#include "kernels/geometry/generator_kernels.h"
#include "kernels/geometry/measure_kernels.h"
#include "sim/engine/simulation.h"
#include "sim/formats/points/coordinate_units.h"

namespace dynascope::geometry {

// Whether the settings ask for a result in the x-y plane.
bool wants_planar(const Settings& settings);

class PointSource {
 public:
  // Throws InputError for a file that cannot be used.
  PointSource(Executor& executor, const Setup& setup);

  // These return whether the points have changed.
  bool apply(const Settings& settings);
  bool advance_motion();
  // Takes the point at the stroke's start, or adds one there, and moves it to the stroke's end.
  void paint(const Stroke& stroke);
  void list_state(StateVisitor& visitor);

  Cloud cloud();
  [[nodiscard]] Constraints constraints() const;
  // Added points and crossings come after this many.
  [[nodiscard]] Index own_count() const { return file_ ? std::ssize(file_->points) : point_generator_.count; }
  // Null for generated points. Its coordinates are as the file has them.
  [[nodiscard]] const PointFile* file() const { return file_ ? &*file_ : nullptr; }
  // From the file's coordinates to the cloud's.
  [[nodiscard]] const CoordinateScale& scale() const { return scale_; }
  [[nodiscard]] bool has_heights() const { return has_heights_; }
  [[nodiscard]] bool is_planar() const { return is_planar_; }
  // It does not follow edits, which would move the camera.
  [[nodiscard]] const Box& bounds() const { return bounds_; }

 private:
  // All doubles, so that a list of them can be listed as state directly.
  struct PointEdit {
    double point;  // the number of the one that it moves: from 0 for the source's own, and from -1 down for added ones
    double adds;   // 1 if it first adds that point
    Double3 to;
  };

  void read(const Setup& setup);
  [[nodiscard]] std::vector<Double3> scaled(std::vector<Double3> points) const;
  void make(const PointEdit& edit);

  Executor& executor_;
  std::optional<PointFile> file_;
  CoordinateScale scale_;
  PointGenerator point_generator_{};
  double motion_ = 0;
  bool has_heights_ = false;
  bool is_planar_ = false;
  Box bounds_;
  std::vector<PointEdit> edits_;
  Buffer<Double3> points_;
  Index count_ = 0;  // 0 while they are out of date
};

}  // namespace dynascope::geometry
