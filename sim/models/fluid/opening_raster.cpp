#include "sim/models/fluid/opening_raster.h"

#include <Eigen/SparseCholesky>
#include <algorithm>

#include "kernels/core/extent.h"

namespace dynascope::fluid {
namespace {

constexpr double kPitch = OpeningFrame::kPitch;

using FlatEdge = std::array<Double3, 2>;  // z is 0

// Negative outside. With `along_row`, only the distance along x counts.
float inset_at(Double3 point, const std::vector<FlatEdge>& edges, bool along_row) {
  double nearest = 1e6;
  bool is_inside = false;
  for (const auto& [a, b] : edges) {
    const Double3 along = b - a;
    if ((a.y > point.y) != (b.y > point.y)) {
      const double x = a.x + along.x * (point.y - a.y) / along.y;
      is_inside ^= x > point.x;
      nearest = std::min(nearest, std::abs(x - point.x));
    }
    if (along_row || along == Double3{}) continue;
    const double share = std::clamp(dot(point - a, along) / dot(along, along), 0.0, 1.0);
    nearest = std::min(nearest, length(a + along * share - point));
  }
  return static_cast<float>(is_inside ? nearest : -nearest);
}

constexpr std::array<std::array<int, 2>, 4> kRasterSteps = {{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

}  // namespace

OpeningRaster::OpeningRaster(const OpeningPlace& place, const Domain& domain) : domain_(domain) {
  constexpr double kMargin = 2;
  const Patch& patch = place.patch;
  Double3 normal = patch.normal;
  if (domain.is_2d()) {
    if (std::abs(normal.z) > 0.01) throw object_error(place.object.name, "in 2D it must stand upright, along z");
    normal.z = 0;
  }
  // Facing along an axis, its points lie over the cells' centres.
  const Double3 pole = std::abs(normal.z) < 0.9 ? Double3{0, 0, 1} : Double3{0, 1, 0};
  const Double3 across = cross(pole, normal) * (1 / length(cross(pole, normal)));
  const Double3 up = cross(normal, across);
  std::vector<FlatEdge> edges;
  Extent extent;
  const auto flat = [&](Double3 cells) { return Double3{dot(cells, across), dot(cells, up), 0}; };
  for (const auto& [from, to] : patch.edges) {
    for (const Double3& end : edges.emplace_back(FlatEdge{flat(domain.in_cells(from)), flat(domain.in_cells(to))}))
      extent.merge({end, end});
  }
  // A shape may be far larger than the domain.
  Extent room;
  for (int corner = 0; corner < 8; ++corner) {
    const Int3 cells = domain.grid.cells;
    const Double3 p = flat(Int3{corner % 2 * cells.x, corner / 2 % 2 * cells.y, corner / 4 * cells.z}.as<double>());
    room.merge({p, p});
  }
  const Double3 from = upper_corner(extent.low, room.low);
  const Double3 to = upper_corner(lower_corner(extent.high, room.high), from);
  const Double3 low{std::floor(from.x - kMargin), domain.is_2d() ? 0 : std::floor(from.y - kMargin), 0};
  const Double3 origin = across * low.x + up * low.y + normal * dot(domain.in_cells(patch.centre), normal);
  frame_ = {origin.as<float>(),
            across.as<float>(),
            up.as<float>(),
            normal.as<float>(),
            static_cast<int>((to.x + kMargin - low.x) / kPitch) + 1,
            domain.is_2d() ? 1 : static_cast<int>((to.y + kMargin - low.y) / kPitch) + 1,
            0,
            static_cast<float>(patch.warp() / domain.spacing + (place.is_mouth || place.face >= 0 ? 0.02 : 1.01))};
  for (int v = 0; v < frame_.height; ++v) {
    for (int u = 0; u < frame_.width; ++u)
      insets_.push_back(inset_at(low + Int3{u, v, 0}.as<double>() * kPitch, edges, domain.is_2d()));
  }
  if (!place.is_mouth || domain.is_2d()) return;
  exact_area_ = patch.area / (domain.spacing * domain.spacing);
  exact_diameter_ = patch.diameter() / domain.spacing;
}

void OpeningRaster::keep_wet(const Voxels& voxels) {
  const Int3 last = domain_.grid.cells - Int3{1, 1, 1};
  for (int i = 0; i < std::ssize(insets_); ++i) {
    const Float3 place = lower_corner(upper_corner(frame_.position(i) + frame_.inward * 1.5F, {}), last.as<float>());
    float wet = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 cell = place.as<int>() + Int3{corner % 2, corner / 2 % 2, corner / 4};
      const Float3 gap = place - cell.as<float>();
      if (!voxels.solid(cell)) wet += (1 - std::abs(gap.x)) * (1 - std::abs(gap.y)) * (1 - std::abs(gap.z));
    }
    insets_[i] = std::min(insets_[i], wet - 0.5F);
  }
}

double OpeningRaster::area() const {
  double covered = 0;
  for (const float inset : insets_) covered += std::clamp(inset / kPitch + 0.5, 0.0, 1.0);
  return exact_area_ > 0 ? exact_area_ : covered * kPitch * (frame_.height > 1 ? kPitch : 1);
}

double OpeningRaster::diameter() const {
  if (frame_.height == 1) return 2 * area();
  if (exact_diameter_ > 0) return exact_diameter_;
  // By Cauchy's formula, from the outline's crossings with lines in four directions.
  double perimeter = 0;
  for (int v = 0; v + 1 < frame_.height; ++v) {
    for (int u = 0; u + 1 < frame_.width; ++u) {
      const auto differ = [&](int a, int b) { return (insets_[a] > 0) != (insets_[b] > 0) ? 1.0 : 0.0; };
      const int at = index(u, v);
      perimeter += differ(at, at + 1) + differ(at, index(u, v + 1)) +
                   (differ(at, index(u + 1, v + 1)) + differ(at + 1, index(u, v + 1))) / std::numbers::sqrt2;
    }
  }
  return 4 * area() / (perimeter * kPitch * std::numbers::pi / 8);
}

bool OpeningRaster::is_free(int point) const {
  // A point on a face counts as beyond it.
  const Float3 place = frame_.position(point) + frame_.inward;
  Int3 cell;
  for (int axis = 0; axis < domain_.grid.dimensions; ++axis)
    cell[axis] = place[axis] < -0.49F ? -1 : static_cast<int>(place[axis] + 0.51F);
  const Boundary face = domain_.grid.faces.crossed(domain_.grid.cells, cell);
  return !contains(domain_.grid.cells, cell) && face != Boundary::Wall && face != Boundary::Moving;
}

// Poisson's equation, with the symmetric boundary stencil of Gibou, Fedkiw, Cheng and Kang (J. Comput. Phys. 176,
// 2002).
std::vector<float> OpeningRaster::developed_profile() const {
  const auto count = static_cast<int>(insets_.size());
  std::vector<Eigen::Triplet<double>> terms;
  Eigen::VectorXd source = Eigen::VectorXd::Zero(count);
  bool has_wall = false;
  for (int i = 0; i < count; ++i) {
    // It keeps the equations solvable where nothing bounds them.
    terms.emplace_back(i, i, insets_[i] > 0 ? 1e-12 : 1);
    if (insets_[i] <= 0) continue;
    source[i] = 1;
    for (const auto& [du, dv] : std::span(kRasterSteps).first(frame_.height > 1 ? 4 : 2)) {
      const int u = i % frame_.width + du;
      const int v = i / frame_.width + dv;
      if (u < 0 || v < 0 || u >= frame_.width || v >= frame_.height) continue;
      if (const int k = index(u, v); insets_[k] > 0) {
        terms.insert(terms.end(), {{i, i, 1}, {i, k, -1}});
      } else if (!is_free(k)) {
        terms.emplace_back(i, i, 1 - std::max(insets_[k], -1.0F) / std::max(insets_[i], 1e-4F));
        has_wall = true;
      }
    }
  }
  std::vector<float> profile(count, 1);
  if (!has_wall) return profile;
  Eigen::SparseMatrix<double> matrix(count, count);
  matrix.setFromTriplets(terms.begin(), terms.end());
  const Eigen::VectorXd speeds = Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(matrix).solve(source);
  Eigen::Map<Eigen::VectorXf>(profile.data(), count) = (speeds / speeds.maxCoeff()).cast<float>();
  // The links at a free edge have their middles on it.
  for (int i = 0; i < count; ++i) {
    for (const int k : {i - 1, i + 1, i - frame_.width, i + frame_.width}) {
      if (insets_[i] <= 0 && k >= 0 && k < count && insets_[k] > 0 && is_free(i)) profile[i] = profile[k];
    }
  }
  return profile;
}

}  // namespace dynascope::fluid
