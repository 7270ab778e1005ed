#include "sim/models/fluid/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/mesh_cells.h"
#include "sim/models/fluid/mesh_measures.h"

namespace dynascope::fluid {
namespace {

// A fitted body takes at most these fractions of the tunnel's sides and of its cross-section.
constexpr Double3 kFittedSides{0.36, 0.6, 0.5};
constexpr double kFittedBlockage = 0.06;
constexpr double kRadians = std::numbers::pi / 180;

Double3 direction(const std::string& name) { return unit_step(name[1] - 'x').as<double>() * (name[0] == '-' ? -1 : 1); }

double largest(Double3 v) { return std::max({v.x, v.y, v.z}); }

std::string format_size(Double3 size) { return fmt::format("{:.4g} x {:.4g} x {:.4g} m", size.x, size.y, size.z); }

}  // namespace

Body::Body(Mesh mesh, const Settings& settings, const Domain& domain, bool is_from_file)
    : mesh_(std::move(mesh)),
      domain_(domain),
      spin_axis_(domain.is_2d() ? 2 : settings.word("body.spin_axis")[0] - 'x'),
      spanned_axis_(domain.is_2d() || settings.word("body.spans") == "none" ? -1
                                                                            : settings.word("body.spans")[0] - 'x') {
  const Double3 downstream = direction(settings.word("body.forward")) * -1;
  Double3 up = direction(settings.word("body.up"));
  if (dot(up, downstream) != 0) up = downstream.z == 0 ? Double3{0, 0, 1} : Double3{1, 0, 0};
  // In 2D, y is up, so a built-in vehicle is seen from its side. A file's own x-y plane is kept.
  const std::array vehicles{"aircraft", "car", "wing"};
  if (domain.is_2d() && !is_from_file && up.z == 1 && std::ranges::count(vehicles, settings.word("body.shape")) > 0)
    up = cross(downstream, up);
  const Matrix<double> to_tunnel{downstream, cross(up, downstream), up};
  const Double3 centre = mesh_.bounds().centre();
  for (Double3& p : mesh_.vertices) p = to_tunnel * (p - centre);
  size_ = mesh_.bounds().size();

  scale_ = chosen_scale(settings, is_from_file);
  Double3 stretch{scale_, scale_, scale_};
  // A spanning body extends beyond the domain, so that links through the faces still meet its sides.
  if (spanned_axis_ >= 0 && size_[spanned_axis_] > 0)
    stretch[spanned_axis_] = (1.1 * domain.size()[spanned_axis_] + 4 * domain.spacing) / size_[spanned_axis_];
  for (Double3& p : mesh_.vertices) p = {p.x * stretch.x, p.y * stretch.y, p.z * stretch.z};
  size_ = mesh_.bounds().size();
  if (is_from_file && settings.flag("body.keeps_place")) own_position_ = to_tunnel * centre * scale_;
  check_fit(is_from_file && settings.number("body.length") == 0 && settings.word("body.unit") != "none");
  measure();
}

double Body::chosen_scale(const Settings& settings, bool is_from_file) const {
  static const std::map<std::string, double> units = {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}};
  if (const double wanted = settings.number("body.length"); wanted > 0) return std::max(wanted, 1e-9) / length();
  if (is_from_file && settings.word("body.unit") != "none") return units.at(settings.word("body.unit"));
  if (is_from_file && settings.flag("body.keeps_place")) return 1;
  const Double3 domain_size = domain_.size();
  const int through = domain_.is_2d() ? 2 : spanned_axis_;
  double scale = through >= 0 ? 2 * kFittedBlockage * domain_size[3 - through] / size_[3 - through]
                              : std::sqrt(kFittedBlockage * domain_size.y * domain_size.z / projected_area(mesh_, 0));
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != through) scale = std::min(scale, kFittedSides[axis] * domain_size[axis] / size_[axis]);
  }
  return scale;
}

void Body::check_fit(bool has_unit) const {
  const Double3 domain_size = domain_.size();
  for (int axis = 0; axis < 3; ++axis) {
    // Where the body passes through the faces, the bound only keeps its coordinates within the voxeliser's range.
    const bool passes = axis == spanned_axis_ || axis == domain_.grid.dimensions;
    if (size_[axis] <= (passes ? 2300 * domain_.spacing : domain_size[axis] * (1 + 1e-9))) continue;
    const bool looks_like_mm = (has_unit || own_position_) && scale_ == 1 && size_[axis] > 10 * domain_size[axis];
    throw InputError(fmt::format(
        "the body measures {}, which does not fit the tunnel of {}. {}", format_size(size_), format_size(domain_size),
        looks_like_mm ? "Its file may be in millimetres: set body.unit = mm"
        : has_unit    ? "Check body.unit, or raise size"
                   : "Lower body.length (it is in metres; 0 fits the body), raise size, or turn it by body.forward"));
  }
  for (int axis = 0; own_position_ && axis < domain_.grid.dimensions; ++axis) {
    const double low = (*own_position_)[axis] - size_[axis] / 2;
    if (low < domain_size[axis] && low + size_[axis] > 0) continue;
    throw InputError(fmt::format(
        "the body lies outside the tunnel: along {} it reaches from {:.4g} to {:.4g} m, and the tunnel from 0 "
        "to {:.4g} m. Set body.keeps_place = false to put it at body.position",
        "xyz"[axis], low, low + size_[axis], domain_size[axis]));
  }
}

void Body::measure() {
  const Double3 domain_size = domain_.size();
  const auto projected = [&](int along) {
    const int through = domain_.is_2d() ? 2 : spanned_axis_;
    return through >= 0 && through != along ? size_[3 - through - along] * domain_size[through]
                                            : projected_area(mesh_, along);
  };
  frontal_area_ = projected(0);
  plan_area_ = projected(domain_.up());
  parts_ = separate_bodies(mesh_, kMaxBodies);
  part_centroids_ = centroids(mesh_, parts_);
  centroid_ = centroids(mesh_, std::vector<std::uint8_t>(parts_.size()))[0];
  for (const Double3& p : mesh_.vertices) {
    Double3 arm = p - centroid_;
    arm[spin_axis_] = 0;
    bounding_radius_ = std::max(bounding_radius_, dynascope::length(p));
    spin_radius_ = std::max(spin_radius_, dynascope::length(arm));
  }
}

double Body::length() const { return size_.x > 1e-6 * largest(size_) ? size_.x : largest(size_); }

double Body::fraction_inside() const {
  double fraction = 1;
  for (int axis = 0; own_position_ && axis < domain_.grid.dimensions; ++axis) {
    if (axis == spanned_axis_ || size_[axis] == 0) continue;
    const double low = (*own_position_)[axis] - size_[axis] / 2;
    fraction *= (std::min(low + size_[axis], domain_.size()[axis]) - std::max(low, 0.0)) / size_[axis];
  }
  return fraction;
}

double Body::thickness() const {
  const double across = domain_.is_2d() ? size_.y : std::min(size_.y, size_.z);
  return across > 1e-6 * length() ? across : length();
}

BodyPlacement Body::placement(const Settings& settings) const {
  const double pitch = settings.number("body.pitch") * kRadians;
  const double yaw = settings.number("body.yaw") * kRadians;
  Placement frame{{}, domain_.is_2d() ? EulerAngles{.yaw = yaw - pitch} : EulerAngles{.pitch = pitch, .yaw = yaw}};
  const Box box = placed({frame}).bounds();
  const Double3 domain_size = domain_.size();
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted = settings.vector("body.position")[axis] * domain_size[axis];
    const bool fits = box.size()[axis] <= domain_size[axis];
    frame.position[axis] =
        fits ? clamp(wanted, -box.low[axis], domain_size[axis] - box.high[axis]) : domain_size[axis] / 2;
    if (own_position_ && axis < domain_.grid.dimensions) frame.position[axis] = (*own_position_)[axis];
  }
  return {frame};
}

Pose Body::pose(const BodyPlacement& placement) const {
  const Pose spin{rotation_about(unit_step(spin_axis_).as<double>(), placement.spin_angle), {}, centroid_};
  return compose(placement.frame.pose(), spin);
}

Mesh Body::placed(const BodyPlacement& placement) const {
  const Pose at = pose(placement);
  Mesh mesh = mesh_;
  for (Double3& p : mesh.vertices) p = at.to_world(p);
  return mesh;
}

mesh::Shape Body::shape() const {
  mesh::Shape shape = shape_of(mesh_, {}, 1 / domain_.spacing);
  shape.bodies = parts_;
  return shape;
}

}  // namespace dynascope::fluid
