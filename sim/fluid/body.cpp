#include "sim/fluid/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/io/text.h"

namespace dynascope::fluid {
namespace {

// A fitted body takes at most these fractions of the tunnel's sides and of its cross-section.
constexpr Double3 kFittedSides{0.36, 0.6, 0.5};
constexpr double kFittedBlockage = 0.06;

Double3 direction(const std::string& name) { return unit_step(name[1] - 'x').as<double>() * (name[0] == '-' ? -1 : 1); }

double largest(Double3 v) { return std::max({v.x, v.y, v.z}); }

}  // namespace

Domain::Domain(const Settings& settings) : flat(settings.integer("dimensions") == 2) {
  Double3 size = settings.vector("size");
  if (flat) size.z = 0;
  spacing = largest(size) / settings.integer("resolution");
  for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max(1, static_cast<int>(std::lround(size[axis] / spacing)));
}

Body::Body(Mesh mesh, const Settings& settings, const Domain& domain) : mesh_(std::move(mesh)) {
  const Double3 downstream = direction(settings.word("body.forward")) * -1;
  Double3 up = direction(settings.word("body.up"));
  if (dot(up, downstream) != 0) up = downstream.z == 0 ? Double3{0, 0, 1} : Double3{1, 0, 0};
  const Double3 centre = mesh_.bounds().centre();
  for (Double3& p : mesh_.vertices) {
    p = {dot(p - centre, downstream), dot(p - centre, cross(up, downstream)), dot(p - centre, up)};
  }
  size_ = mesh_.bounds().size();

  const Double3 room = domain.size();
  const int axes = domain.flat ? 2 : 3;
  const double shadow = domain.flat ? size_.y : fluid::frontal_area(mesh_);
  if (const double wanted = settings.number("body.length"); wanted > 0) {
    scale_ = wanted / length();
  } else {
    scale_ =
        domain.flat ? 2 * kFittedBlockage * room.y / shadow : std::sqrt(kFittedBlockage * room.y * room.z / shadow);
    for (int axis = 0; axis < axes; ++axis) scale_ = std::min(scale_, kFittedSides[axis] * room[axis] / size_[axis]);
  }
  size_ = size_ * scale_;
  for (int axis = 0; axis < 3; ++axis) {
    // In 2D the body passes through the plane; the bound only keeps its coordinates within the voxeliser's range.
    if (size_[axis] <= (axis < axes ? room[axis] * (1 + 1e-9) : 2048 * domain.spacing)) continue;
    throw InputError(
        fmt::format("the body measures {:.4g} x {:.4g} x {:.4g} m, which does not fit the tunnel of {:.4g} x "
                    "{:.4g} x {:.4g} m. Lower body.length (it is in metres; 0 fits the body), or raise size",
                    size_.x, size_.y, size_.z, room.x, room.y, room.z));
  }
  for (Double3& p : mesh_.vertices) p = p * scale_;
  frontal_area_ = shadow * scale_ * (domain.flat ? domain.spacing : scale_);
}

double Body::length() const { return size_.x > 1e-6 * largest(size_) ? size_.x : largest(size_); }

Mesh Body::placed(const Settings& settings, const Domain& domain) const {
  const double pitch = settings.number("body.pitch") * std::numbers::pi / 180;
  const double yaw = settings.number("body.yaw") * std::numbers::pi / 180;
  const Double3 along{std::cos(pitch) * std::cos(yaw), std::cos(pitch) * std::sin(yaw), -std::sin(pitch)};
  const Double3 across{-std::sin(yaw), std::cos(yaw), 0};
  Mesh mesh = mesh_;
  for (Double3& p : mesh.vertices) p = along * p.x + across * p.y + cross(along, across) * p.z;

  const Box box = mesh.bounds();
  const Double3 room = domain.size();
  Double3 shift;
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted = settings.vector("body.position")[axis] * room[axis];
    const bool fits = box.size()[axis] <= room[axis];
    shift[axis] = fits ? clamped(wanted, -box.low[axis], room[axis] - box.high[axis]) : room[axis] / 2;
  }
  for (Double3& p : mesh.vertices) p = p + shift;
  return mesh;
}

double frontal_area(const Mesh& mesh) {
  constexpr int kPixels = 1024;
  const Box box = mesh.bounds();
  const Double3 size = box.size();
  if (size.y == 0 || size.z == 0) return 0;
  std::vector<char> covered(std::size_t{kPixels} * kPixels);
  for (const auto& triangle : mesh.triangles) {
    std::array<Double3, 3> p;
    for (int k = 0; k < 3; ++k) {
      const Double3 offset = mesh.vertices[triangle[k]] - box.low;
      p[k] = {0, offset.y / size.y * kPixels - 0.5, offset.z / size.z * kPixels - 0.5};
    }
    std::ranges::sort(p, {}, &Double3::z);
    const auto edge_at = [](Double3 a, Double3 b, int row) { return a.y + (b.y - a.y) * (row - a.z) / (b.z - a.z); };
    for (auto row = static_cast<int>(std::ceil(p[0].z)); row < p[2].z; ++row) {
      const double one = edge_at(p[0], p[2], row);
      const double other = row < p[1].z ? edge_at(p[0], p[1], row) : edge_at(p[1], p[2], row);
      const auto line = covered.begin() + Index{row} * kPixels;
      std::fill(line + std::lround(std::ceil(std::min(one, other))),
                line + std::lround(std::ceil(std::max(one, other))), 1);
    }
  }
  return static_cast<double>(std::ranges::count(covered, 1)) * size.y * size.z / (kPixels * kPixels);
}

std::vector<Double3> lattice_corners(const Mesh& mesh, double spacing) {
  std::vector<Double3> corners;
  corners.reserve(3 * mesh.triangles.size());
  for (const auto& triangle : mesh.triangles) {
    for (const int corner : triangle) corners.push_back(mesh.vertices[corner] * (1 / spacing) - Double3{0.5, 0.5, 0.5});
  }
  return corners;
}

}  // namespace dynascope::fluid
