// The constrained Delaunay triangulation: rounds of points, then rounds of segments, then the labelling of regions.
#pragma once

#include "kernels/geometry/constraint_kernels.h"
#include "kernels/geometry/constraints.h"
#include "kernels/geometry/region_kernels.h"
#include "kernels/geometry/triangulation.h"

namespace dynascope::geometry {

class Delaunay : public Construction {
 public:
  // Including the collected result.
  static constexpr double kBytesPerPoint = Triangulation::kBytesPerPoint + 33;
  // In addition, with as many segments as points and only the inside kept.
  static constexpr double kConstraintBytesPerPoint = 220;
  static constexpr Index kMaxCrossings = 20'000'000;

  explicit Delaunay(Executor& executor);

  // Applies to every later start().
  void constrain(Constraints constraints);
  void start(Cloud cloud) override;
  [[nodiscard]] bool is_finished() const override { return stage_ == Stage::Finished; }
  // Throws InputError if the segments cross more often than the limit.
  void take_round() override;
  void collect(IndexedMesh& mesh) override { collect(mesh, true); }
  void collect(IndexedMesh& mesh, bool only_kept);
  // A point in each discarded region; until regions are labelled, the input's own hole points.
  std::vector<Double3> hole_seeds();

  [[nodiscard]] const Triangulation& triangulation() const { return triangulation_; }
  [[nodiscard]] const Constraints& constraints() const { return constraints_; }
  // Empty unless segments cross.
  [[nodiscard]] const SplitConstraints& split_constraints() const { return cut_; }

 private:
  enum class Stage : std::uint8_t { Points, Segments, Finished };

  [[nodiscard]] bool has_polygons() const { return keys_.size() > 0; }
  [[nodiscard]] bool is_trimmed() const {
    return is_finished() && constraints_.keeps_inside && pieces_.count > 0 && triangulation_.dimensions() == 2;
  }
  [[nodiscard]] ConstraintEdges constraint_edges() const;
  [[nodiscard]] Regions regions() const;
  void upload_pieces();
  void start_segments();
  void insert_segments();
  void record_crossings();
  void cut_until_none_cross();
  void label_regions();
  void collect_line(IndexedMesh& mesh);

  Executor& executor_;
  Triangulation triangulation_;
  Collector collector_;
  Stage stage_ = Stage::Finished;

  Constraints constraints_;
  SplitConstraints cut_;
  std::vector<Segment> crossings_;
  Buffer<Double3> cut_points_;
  Collection<Segment> pieces_;
  Buffer<std::uint64_t> keys_;

  int segment_round_ = 0;
  Buffer<Subsegment> subsegments_;
  Buffer<int> edge_segments_, lost_in_;
  Buffer<std::uint64_t> edge_keys_, reservations_;
  WorkList missing_, spare_;

  Buffer<int> parents_;
  Buffer<std::uint64_t> labels_;
  PersistentLoop propagation_;
};

}  // namespace dynascope::geometry
