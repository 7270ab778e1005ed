// An object's mesh, in its own frame. That of the stock body is centred and fitted into the tunnel. Lengths are in
// metres.
#pragma once

#include "kernels/mesh/voxeliser.h"
#include "sim/models/fluid/domain.h"

namespace dynascope::fluid {

// Where a mesh came from.
struct MeshSource {
  bool is_file = false;
  std::optional<double> metres;  // in a unit of its coordinates, if that is known
};

// Turns a wall's mesh by `forward` and `up`, and scales it to its `length`, about its origin. Not for the stock body.
void turn_and_scale(Mesh& mesh, const Settings& settings, const Object& wall);

class Body {
 public:
  // The stock body. Rotates the mesh to the tunnel's axes and scales it. Throws InputError if it cannot fit.
  Body(Mesh mesh, const Settings& settings, const Domain& domain, const MeshSource& source = {});
  // Any other object, whose mesh has its size. Throws InputError if it is too large for the grid.
  Body(Object object, Mesh mesh, const Settings& settings, const Domain& domain);
  // Finds frontal_area() and plan_area(), which takes a few milliseconds. The stock body has them already.
  void measure_areas();

  // For the same domain with more levels.
  void refine(const Domain& domain);

  [[nodiscard]] const Object& object() const { return object_; }
  [[nodiscard]] bool is_vessel() const { return object_.role->name == "vessel"; }
  [[nodiscard]] bool is_from_file() const { return is_from_file_; }
  // Whether the domain decides its place, and not only `at`.
  [[nodiscard]] bool is_placed_by_domain(const Settings& settings) const;

  // The placement of its mesh that the settings ask for, kept inside the domain.
  [[nodiscard]] Placement placement(const Settings& settings) const;
  [[nodiscard]] mesh::Shape shape() const;

  [[nodiscard]] const Mesh& mesh() const { return *mesh_; }
  [[nodiscard]] const std::shared_ptr<const Mesh>& shared_mesh() const { return mesh_; }
  [[nodiscard]] Box bounds() const { return bounds_; }
  [[nodiscard]] Double3 size() const { return bounds_.size(); }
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
  // Of the stock body, the centroid of its surface; of any other, the origin.
  [[nodiscard]] Double3 pivot() const { return pivot_; }
  // Of each separate body in the mesh, from upstream. Only the stock body has more than one.
  [[nodiscard]] const std::vector<Double3>& part_centroids() const { return part_centroids_; }

 private:
  [[nodiscard]] double chosen_scale(const Mesh& mesh, const Settings& settings, const MeshSource& source) const;
  [[nodiscard]] double span_factor() const;
  void check_fit(bool has_unit) const;
  // Splits triangles that are too long for the voxeliser.
  void take(std::shared_ptr<const Mesh> mesh);
  void measure();

  Object object_;
  bool is_from_file_ = false;
  std::shared_ptr<const Mesh> mesh_;
  Domain domain_;
  int spin_axis_;
  int spanned_axis_;  // -1 if none
  Box bounds_;
  std::optional<Double3> own_position_;
  double scale_ = 1;
  double bounding_radius_ = 0;
  double spin_radius_ = 0;
  double frontal_area_ = 0;
  double plan_area_ = 0;
  Double3 pivot_;
  std::vector<std::uint8_t> parts_;
  std::vector<Double3> part_centroids_;
};

}  // namespace dynascope::fluid
