#include "sim/models/fluid/domain_fit.h"

#include <algorithm>

#include "kernels/core/extent.h"
#include "sim/base/mesh_cells.h"
#include "sim/base/parallel.h"
#include "sim/engine/kinematics.h"
#include "sim/models/fluid/inlet_turbulence.h"
#include "sim/models/fluid/opening_drives.h"
#include "sim/models/fluid/refinement.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/species.h"

namespace dynascope::fluid {
namespace {

// Whether its place is known before the domain's is.
bool stands_alone(const Settings& settings, const std::string& name) {
  if (const std::string& parent = settings.word(name + ".parent"); !parent.empty())
    return stands_alone(settings, parent);
  return !settings.schema().has(name + ".placed_by") || settings.word(name + ".placed_by") == "at";
}

// A cell clear of the vessels on each side.
Domain closed_round(const Settings& settings, const Box& box, double longest, int resolution) {
  const double spacing = longest / (resolution - 2);
  Double3 size;
  for (int axis = 0; axis < 3; ++axis) size[axis] = (std::ceil(box.size()[axis] / spacing - 1e-6) + 2) * spacing;
  Domain domain(settings, size, resolution);
  domain.origin = box.centre() - domain.size() * 0.5;
  return domain;
}

// With this much room before, behind and beside the walls. A floor or a road is at 0 if the walls stand just above
// that, and otherwise touches them.
Domain tunnel_with(const Settings& settings, const Box& box, Double3 room, int resolution) {
  const auto [before, behind, beside] = room;
  const Double3 wind = wind_axes(settings)[0];
  const Faces faces = Domain(settings).grid.faces;
  Box wanted = box;
  std::array<bool, 3> has_floor{};
  for (int axis = 0; axis < 3; ++axis) {
    wanted.low[axis] -= std::lerp(beside, wind[axis] > 0 ? before : behind, std::abs(wind[axis]));
    wanted.high[axis] += std::lerp(beside, wind[axis] > 0 ? behind : before, std::abs(wind[axis]));
    has_floor[axis] = faces.low[axis] != Boundary::Open && faces.high[axis] == Boundary::Open;
    if (!has_floor[axis]) continue;
    wanted.low[axis] = box.low[axis] > 0 && box.low[axis] < box.size()[axis] ? 0 : box.low[axis];
    wanted.high[axis] += beside / 2;
  }
  Domain domain(settings, wanted.size(), resolution);
  domain.origin = wanted.centre() - domain.size() * 0.5;
  // Rounding a wide tunnel to whole cells must not use up a short way from the inlet.
  if (wind.x == 1) domain.origin.x = wanted.low.x;
  for (int axis = 0; axis < 3; ++axis) {
    if (has_floor[axis]) domain.origin[axis] = wanted.low[axis];
  }
  return domain;
}

// The walls block at most a sixteenth of a 3D tunnel, and an eleventh of a 2D one. Where refinement makes it cheap, a
// far field lies round that. In 2D it must be wide, since the flow that lift causes falls off only with the distance.
Domain tunnel_round(const Settings& settings, const Box& box, bool is_2d, int resolution) {
  const Double3 size = box.size();
  double across = 0;
  for (int axis = 0; axis < (is_2d ? 2 : 3); ++axis)
    across = std::max(across, size[axis] * (1 - 0.75 * std::abs(wind_axes(settings)[0][axis])));
  const Domain near = tunnel_with(settings, box, (is_2d ? Double3{4, 10, 5} : Double3{2, 5, 1.5}) * across, resolution);
  const std::string& wanted = settings.word("far_field");
  if (wanted == "off" || (wanted == "auto" && !chooses_grid_for_walls(settings))) return near;
  const double largest = std::max({size.x, size.y, is_2d ? 0 : size.z});
  Double3 room = is_2d ? Double3{100, 120, 100} * largest : Double3{3, 6, 2} * std::max(largest, 2 * across);
  // Eddies would die away on a longer road.
  if (has_inlet_turbulence(settings, near)) room.x = box.low.x - near.origin.x;
  Domain far = tunnel_with(settings, box, room, resolution);
  far.near_field = Box{upper_corner(near.origin, far.origin), lower_corner(near.bounds().high, far.bounds().high)};
  return far;
}

Domain domain_round(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                    int resolution) {
  const Kinematics kinematics(with_pitch_in_plane(settings), objects);
  const bool is_2d = settings.integer("dimensions") == 2;
  Extent vessels;
  Extent walls;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const bool is_vessel = objects[i].role->name == "vessel";
    if (!(is_vessel || is_fitted(settings)) || !stands_alone(settings, objects[i].name)) continue;
    const Box box = swept_box(settings, objects[i], meshes[i], kinematics.pose(i));
    (is_vessel ? vessels : walls).merge({box.low, box.high});
  }
  const bool has_vessels = vessels.low.x <= vessels.high.x;
  const Box box = has_vessels ? Box{vessels.low, vessels.high} : Box{walls.low, walls.high};
  const double longest = std::max({box.size().x, box.size().y, is_2d ? 0 : box.size().z});
  Domain domain(settings, given_size(settings), resolution);
  if (is_fitted(settings) && longest > 1e-12 && box.low.x <= box.high.x)
    domain =
        has_vessels ? closed_round(settings, box, longest, resolution) : tunnel_round(settings, box, is_2d, resolution);
  // No wind can reach into vessels that stand clear of the faces, or that have inlets and outlets of their own.
  const Double3 gap = lower_corner(box.low - domain.origin, domain.bounds().high - box.high);
  const bool stand_clear = std::min({gap.x, gap.y, is_2d ? gap.y : gap.z}) > domain.spacing / 2;
  const std::vector<Object> openings = openings_in(settings);
  for (int axis = 0; axis < domain.grid.dimensions; ++axis) {
    Faces& faces = domain.grid.faces;
    const bool has_opening = std::ranges::any_of(
        openings, [&](const Object& opening) { return settings.word(opening.key("face"))[1] == "xyz"[axis]; });
    if (has_opening || (has_vessels && (stand_clear || (!openings.empty() && !faces.periodic(axis)))))
      faces.low[axis] = faces.high[axis] = Boundary::Wall;
  }
  return domain;
}

// The share of a domain's cells that a sparse grid would store, from a coarse picture of its vessels.
class VesselShare {
 public:
  VesselShare(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
              const Domain& domain) {
    constexpr int kSamples = 96;
    if (!may_be_sparse(settings) || !domain.grid.faces.are_closed()) return;
    const double spacing = domain.longest_side() / kSamples;
    const Int3 cells = upper_corner((domain.size() * (1 / spacing) + Double3{0.5, 0.5, 0.5}).as<int>(), Int3{1, 1, 1});
    const Kinematics kinematics(with_pitch_in_plane(settings), objects);
    mesh::Shape shape;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (objects[i].role->name != "vessel") continue;
      Mesh placed = meshes[i].clone();
      placed.place(kinematics.pose(i));
      if (length(placed.bounds().size()) + length(placed.bounds().centre() - domain.origin) >
          MeshCells::kMaxCells * spacing)
        return;
      shape.append(shape_of(placed, domain.origin, 1 / spacing), 0);
    }
    const MeshCells inside(shape, cells, {-0.5, -0.5, -0.5});
    Index count = 0;
    Index runs = 0;
    for (Index i = 0; i < cell_count(cells); ++i) {
      const Int3 p = cell_at(cells, i);
      if (!inside.voxels().solid(p)) continue;
      ++count;
      runs += inside.voxels().solid(p - unit_step(0)) ? 0 : 1;
    }
    // A vessel that the domain cuts open has no inside here.
    if (count == 0) return;
    volume_ = static_cast<double>(count) / static_cast<double>(cell_count(cells));
    runs_ = static_cast<double>(runs) / static_cast<double>(cell_count(cells)) * kSamples;
  }

  // Each run of cells along x is rounded to whole blocks.
  [[nodiscard]] double at(double resolution) const {
    return std::min(volume_ + runs_ * (CellMap::kBlock - 1) / resolution, 1.0);
  }

 private:
  double volume_ = 1;
  double runs_ = 0;  // for each cell, times the resolution
};

// Above this share, the dense step is the faster.
constexpr double kMaxSparseShare = 0.6;

// Of the openings that this grid has.
std::vector<Drive> drives_of(const Settings& settings, const OpeningPlan& plan, const Domain& domain) {
  std::vector<Drive> drives;
  for (const OpeningPlace& place : plan.places) {
    if (Drive drive(settings, place, OpeningRaster(place, domain), domain); drive.area() > 0)
      drives.push_back(std::move(drive));
  }
  return drives;
}

Scales scales_of(const Settings& settings, const std::vector<Drive>& drives, const Domain& domain) {
  return {settings,
          domain,
          nullptr,
          0,
          {.has_own_objects = true},
          nullptr,
          speeds_of(drives, settings, domain.longest_side(), 0),
          given_heat_span(settings)};
}

// Enough cells across each opening and the boundary layer for 1% in laminar flow, and for no eddy viscosity. Where too
// many would be needed even for a rough answer, it only shows the flow.
int resolution_for(const Settings& settings, const OpeningPlan& plan, const Domain& trial, const VesselShare& share) {
  constexpr double kCellsAcross = 24;
  constexpr double kCellsInLayer = 3;
  const std::vector<Drive> drives = drives_of(settings, plan, trial);
  if (drives.empty()) return trial.resolution();
  const double narrowest = std::ranges::min_element(drives, {}, &Drive::diameter)->diameter() / (trial.is_2d() ? 2 : 1);
  const double length = trial.longest_side();
  const Scales scales = scales_of(settings, drives, trial);
  const double stored = share.at(resolution_with(trial, kMaxChosenCells));
  const double cells =
      stored <= kMaxSparseShare ? std::min(kMaxChosenCells / stored, kMaxChosenSparseCells) : kMaxChosenCells;
  const double most = std::min(settings.schema()["resolution"].high, resolution_with(trial, cells));
  // With room for the flow to speed up inside.
  const double stable = 1.25 * scales.openings.likely_top * length / scales.viscosity() / kMaxCellReynolds;
  const double layers = length / scales.boundary_layer(scales.openings.likely_top);
  const bool is_resolved = scales.wanted_turbulence() != Turbulence::WallModel && std::max(stable, layers) <= most;
  const double wanted =
      std::max(kCellsAcross * length / narrowest,
               is_resolved ? std::max({stable, kCellsInLayer * layers, scales.resolution_for_transfer(most)}) : 0);
  const int least = std::max(static_cast<int>(std::ceil(std::min(wanted + 2, most))), 64);
  return is_fitted(settings) ? least : fitting_sides(settings, least, std::min(least * 5 / 4, static_cast<int>(most)));
}

}  // namespace

double resolution_with(const Domain& domain, double cells) {
  return domain.resolution() *
         std::pow(cells / static_cast<double>(cell_count(domain.grid.cells)), 1.0 / domain.grid.dimensions);
}

bool may_be_sparse(const Settings& settings) {
  return settings.integer("dimensions") == 3 && keeps_moments(storage_of(settings)) &&
         !settings.objects_in_use("vessel").empty() && !openings_in(settings).empty() && !asks_for_refinement(settings);
}

Box swept_box(const Settings& settings, const Object& object, const Mesh& mesh, const Pose& pose, Double3 pivot) {
  const int axis = settings.word(object.key("axis"))[0] - 'x';
  const bool spins = settings[object.key("rpm")] != Value(0.0);
  const Double3 amplitude = settings.vector(object.key("amplitude"));
  const Double3 along = pose.rotation * unit_step(axis).as<double>();
  Double3 across;
  for (int k = 0; k < 3; ++k) across[k] = std::sqrt(std::max(1 - along[k] * along[k], 0.0));
  const auto [low, high] = parallel_reduce<Extent>(std::ssize(mesh.vertices), [&](Index i, Extent& extent) {
    const Double3 p = mesh.vertices[i] - pivot;
    const Double3 centre = spins ? unit_step(axis).as<double>() * p[axis] : p;
    const Double3 reach = across * length(p - centre) + amplitude;
    extent.merge({pose.to_world(centre) - reach, pose.to_world(centre) + reach});
  });
  return {low, high};
}

// Sides are rounded to whole cells, and a channel's friction goes with the cube of its width.
int fitting_sides(const Settings& settings, int least, int most) {
  const Double3 size = given_size(settings);
  const auto misfit = [&](int resolution) {
    const Domain domain(settings, size, resolution);
    double worst = 1e-3;
    for (int axis = 0; axis < domain.grid.dimensions; ++axis)
      worst = std::max(worst, std::abs(domain.size()[axis] / size[axis] - 1));
    return worst;
  };
  int best = least;
  for (int resolution = least + 1; resolution <= most; ++resolution)
    best = misfit(resolution) < misfit(best) ? resolution : best;
  return best;
}

Domain domain_for(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                  OpeningPlan openings, int resolution) {
  if (openings.places.empty()) return domain_round(settings, objects, meshes, resolution);
  // Fine enough to measure the openings. No lattice is made for it.
  const Domain trial = domain_round(settings, objects, meshes, 512);
  const VesselShare share(settings, objects, meshes, trial);
  if (settings.integer("resolution") == 0) {
    OpeningPlan fitted = openings;
    fitted.fit_faces(trial);
    resolution = resolution_for(settings, fitted, trial, share);
  }
  Domain domain = domain_round(settings, objects, meshes, resolution);
  domain.grid.is_sparse = share.at(resolution) <= kMaxSparseShare && domain.grid.faces.are_closed();
  if (domain.grid.is_sparse) domain.stored_share = share.at(resolution);
  if (keeps_moments(domain.storage)) return domain;
  openings.fit_faces(domain);
  const Scales scales = scales_of(settings, drives_of(settings, openings, domain), domain);
  if (scales.wanted_turbulence() != Turbulence::Smagorinsky) domain.storage = Storage::Moments32;
  return domain;
}

}  // namespace dynascope::fluid
