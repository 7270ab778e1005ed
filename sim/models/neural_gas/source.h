// The cloud of the present frame, read or generated.
#pragma once

#include "kernels/neural_gas/cloud.h"
#include "sim/models/neural_gas/scan.h"

namespace dynascope::neural_gas {

Index generated_points(const Settings& settings);

class Source {
 public:
  Source(Executor& executor, const Setup& setup);

  // If it throws InputError, nothing has changed.
  void apply(const Settings& settings);
  // A generated sequence goes on beyond its last frame.
  [[nodiscard]] bool has_next() const { return scan_ ? frame_ + 1 < frames_ : frames_ > 1; }
  void next_frame();
  void list_state(StateVisitor& visitor);

  [[nodiscard]] CloudView cloud() const { return cloud_.view(); }
  [[nodiscard]] Index frame() const { return frame_; }
  [[nodiscard]] Index frames() const { return frames_; }
  // `units`, or the count of distinct points if that is less.
  [[nodiscard]] int max_units() const { return max_units_; }
  [[nodiscard]] WorldTransform to_world() const { return scan_ ? scan_->to_world : WorldTransform{}; }
  [[nodiscard]] Box bounds() const;
  [[nodiscard]] bool is_flat() const { return bounds().size().z == 0; }
  // Both are null for a generated cloud.
  [[nodiscard]] const Scan* scan() const { return scan_ ? &*scan_ : nullptr; }
  [[nodiscard]] const Scan::Frame* read_frame() const { return scan_ ? &scan_->frames[frame_] : nullptr; }

 private:
  void check(const Settings& settings) const;
  void load();
  void count_room();

  Settings settings_;
  std::uint64_t seed_;
  std::optional<Scan> scan_;
  Index frames_;
  Cloud cloud_;
  int max_units_ = 0;
  Index frame_ = 0;
  // Of the sensor that sees a generated shape.
  double turns_ = 0;
  Double3 place_;
};

}  // namespace dynascope::neural_gas
