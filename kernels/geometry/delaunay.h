// The constrained Delaunay triangulation: rounds of points, then rounds of segments, then what is inside.
#pragma once

#include "kernels/geometry/constraint_kernels.h"
#include "kernels/geometry/outline.h"
#include "kernels/geometry/region_kernels.h"
#include "kernels/geometry/triangulation.h"

namespace dynascope::geometry {

class Delaunay : public Construction {
 public:
  // With the collected result.
  static constexpr double kBytesPerPoint = Triangulation::kBytesPerPoint + 33;
  // On top of that, for as many segments as points, and keeping the inside.
  static constexpr double kOutlineBytesPerPoint = 220;
  static constexpr Index kMaxCrossings = 20'000'000;

  explicit Delaunay(Executor& executor);

  // For every later start.
  void constrain(Outline outline);
  void start(Cloud cloud) override;
  [[nodiscard]] bool is_finished() const override { return stage_ == Stage::Finished; }
  // Throws InputError if the segments cross more often than the limit.
  void take_round() override;
  void collect(Figure& figure) override { collect(figure, true); }
  void collect(Figure& figure, bool only_kept);
  // A point in each region that is not kept; before any is dropped, the outline's own.
  std::vector<Double3> hole_seeds();

  [[nodiscard]] const Triangulation& triangulation() const { return triangulation_; }
  [[nodiscard]] const Outline& outline() const { return outline_; }
  // Empty unless segments cross.
  [[nodiscard]] const CutOutline& cut_outline() const { return cut_; }

 private:
  enum class Stage : std::uint8_t { Points, Segments, Finished };

  [[nodiscard]] bool has_polygons() const { return keys_.size() > 0; }
  [[nodiscard]] bool is_trimmed() const {
    return is_finished() && outline_.keeps_inside && pieces_.count > 0 && triangulation_.dimensions() == 2;
  }
  [[nodiscard]] Fencing fencing() const;
  [[nodiscard]] Regions regions() const;
  void upload_pieces();
  void start_segments();
  void insert_segments();
  void note_crossings();
  void cut_until_none_cross();
  void label_regions();
  void collect_line(Figure& figure);

  Executor& executor_;
  Triangulation triangulation_;
  Collector collector_;
  Stage stage_ = Stage::Finished;

  Outline outline_;
  CutOutline cut_;
  std::vector<Segment> crossings_;
  Buffer<Double3> cut_points_;
  Collection<Segment> pieces_;
  Buffer<std::uint64_t> keys_;

  int segment_round_ = 0;
  Buffer<Stretch> stretches_;
  Buffer<int> fences_, lost_in_;
  Buffer<std::uint64_t> edge_keys_, claims_;
  WorkList missing_, spare_;

  Buffer<int> parents_;
  Buffer<std::uint64_t> labels_;
  PersistentLoop spreading_;
};

}  // namespace dynascope::geometry
