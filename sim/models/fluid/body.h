// A mesh fitted into the tunnel. Lengths are in metres.
#pragma once

#include "kernels/mesh/voxeliser.h"
#include "sim/models/fluid/domain.h"

namespace dynascope::fluid {

struct BodyPlacement {
  Placement frame;
  double spin_angle = 0;  // about the body's spin axis, before pitch and yaw
};

class Body {
 public:
  // Rotates the mesh to the tunnel's axes and scales it. Throws InputError if it cannot fit.
  Body(Mesh mesh, const Settings& settings, const Domain& domain, bool is_from_file = false);

  // The placement that the settings ask for, kept inside the domain.
  [[nodiscard]] BodyPlacement placement(const Settings& settings) const;
  // From the mesh's coordinates to the domain's, in metres. It spins about the centroid of its surface.
  [[nodiscard]] Pose pose(const BodyPlacement& placement) const;
  [[nodiscard]] Mesh placed(const BodyPlacement& placement) const;
  [[nodiscard]] mesh::Shape shape() const;

  // Centred on the origin.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] Double3 size() const { return size_; }
  // From nose to tail, or of a flat body its largest size.
  [[nodiscard]] double length() const;
  // The lesser of its sizes across the wind, which sets the rate at which it sheds vortices.
  [[nodiscard]] double thickness() const;
  // The largest distance of a vertex from the origin, and from the spin axis.
  [[nodiscard]] double bounding_radius() const { return bounding_radius_; }
  [[nodiscard]] double spin_radius() const { return spin_radius_; }
  [[nodiscard]] int spin_axis() const { return spin_axis_; }
  [[nodiscard]] double frontal_area() const { return frontal_area_; }
  [[nodiscard]] double plan_area() const { return plan_area_; }
  // The fraction of its bounding box inside the domain. It is below 1 only with body.keeps_place.
  [[nodiscard]] double fraction_inside() const;
  // Metres per unit of the mesh's file.
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] Double3 centroid() const { return centroid_; }
  // Of each separate body in the mesh, from upstream.
  [[nodiscard]] const std::vector<Double3>& part_centroids() const { return part_centroids_; }

 private:
  [[nodiscard]] double chosen_scale(const Settings& settings, bool is_from_file) const;
  void check_fit(bool has_unit) const;
  void measure();

  Mesh mesh_;
  Domain domain_;
  int spin_axis_;
  int spanned_axis_;  // -1 if none
  Double3 size_;
  std::optional<Double3> own_position_;
  double scale_ = 1;
  double bounding_radius_ = 0;
  double spin_radius_ = 0;
  double frontal_area_ = 0;
  double plan_area_ = 0;
  Double3 centroid_;
  std::vector<std::uint8_t> parts_;
  std::vector<Double3> part_centroids_;
};

}  // namespace dynascope::fluid
