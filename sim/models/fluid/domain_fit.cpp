#include "sim/models/fluid/domain_fit.h"

#include <algorithm>

#include "kernels/core/extent.h"
#include "sim/engine/kinematics.h"
#include "sim/models/fluid/opening_drives.h"
#include "sim/models/fluid/roles.h"

namespace dynascope::fluid {
namespace {

// Whether its place is known before the domain's is.
bool stands_alone(const Settings& settings, const std::string& name) {
  if (const std::string& parent = settings.word(name + ".parent"); !parent.empty())
    return stands_alone(settings, parent);
  return !settings.schema().has(name + ".placed_by") || settings.word(name + ".placed_by") == "at";
}

// With the room that its own spin and oscillation take.
Extent swept_extent(const Settings& settings, const Object& object, const Mesh& mesh, const Pose& pose) {
  const int axis = settings.word(object.key("axis"))[0] - 'x';
  const bool spins = settings[object.key("rpm")] != Value(0.0);
  const Double3 amplitude = settings.vector(object.key("amplitude"));
  const Double3 along = pose.rotation * unit_step(axis).as<double>();
  Double3 across;
  for (int k = 0; k < 3; ++k) across[k] = std::sqrt(std::max(1 - along[k] * along[k], 0.0));
  Extent extent;
  for (const Double3& p : mesh.vertices) {
    const Double3 centre = spins ? unit_step(axis).as<double>() * p[axis] : p;
    const Double3 reach = across * length(p - centre) + amplitude;
    extent.merge({pose.to_world(centre) - reach, pose.to_world(centre) + reach});
  }
  return extent;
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

// The walls block at most a sixteenth of a 3D tunnel, and an eighth of a 2D one.
Domain tunnel_round(const Settings& settings, const Box& box, bool is_2d, int resolution) {
  const Double3 size = box.size();
  const double across = std::max({size.x / 4, size.y, is_2d ? 0 : size.z});
  const double beside = (is_2d ? 7 : 3) * across;
  Domain domain(settings, size + Double3{(is_2d ? 14 : 7) * across, beside, beside}, resolution);
  domain.origin = box.centre() - domain.size() * 0.5;
  domain.origin.x = box.low.x - (domain.size().x - size.x) * 2 / 7;
  return domain;
}

Domain domain_round(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                    int resolution) {
  const Kinematics kinematics(settings, objects);
  const bool is_2d = settings.integer("dimensions") == 2;
  Extent vessels;
  Extent walls;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const bool is_vessel = objects[i].role->name == "vessel";
    if ((is_vessel || is_fitted(settings)) && stands_alone(settings, objects[i].name))
      (is_vessel ? vessels : walls).merge(swept_extent(settings, objects[i], meshes[i], kinematics.pose(i)));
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

// Enough cells across each opening and the boundary layer for 1% in laminar flow, and for no eddy viscosity. Where too
// many would be needed even for a rough answer, it only shows the flow.
int resolution_for(const Settings& settings, const OpeningPlan& plan, const Domain& trial) {
  constexpr double kCellsAcross = 24;
  constexpr double kCellsInLayer = 3;
  std::vector<Drive> drives;
  double narrowest = std::numeric_limits<double>::max();
  for (const OpeningPlace& place : plan.places) {
    Drive drive(settings, place, OpeningRaster(place, trial), trial);
    if (!(drive.area() > 0)) continue;
    narrowest = std::min(narrowest, drive.diameter() / (trial.is_2d() ? 2 : 1));
    drives.push_back(std::move(drive));
  }
  if (drives.empty()) return trial.resolution();
  const double length = trial.resolution() * trial.spacing;
  const Scales scales{
      settings, trial, nullptr, 0, {.has_own_objects = true}, nullptr, speeds_of(drives, settings, length, 0)};
  const double most =
      std::min(settings.schema()["resolution"].high,
               trial.resolution() * std::pow(kMaxChosenCells / static_cast<double>(cell_count(trial.grid.cells)),
                                             1.0 / trial.grid.dimensions));
  // With room for the flow to speed up inside.
  const double stable = 1.25 * scales.openings.likely_top * length / scales.viscosity() / kMaxCellReynolds;
  const double layers = length / scales.boundary_layer(scales.openings.likely_top);
  const double wanted = std::max(kCellsAcross * length / narrowest,
                                 std::max(stable, layers) <= most ? std::max(stable, kCellsInLayer * layers) : 0);
  const int least = std::max(static_cast<int>(std::ceil(std::min(wanted + 2, most))), 64);
  return is_fitted(settings) ? least : fitting_sides(settings, least, std::min(least * 5 / 4, static_cast<int>(most)));
}

}  // namespace

Domain domain_for(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                  OpeningPlan openings) {
  if (settings.integer("resolution") > 0 || openings.places.empty())
    return domain_round(settings, objects, meshes, resolution_of(settings));
  // Fine enough to measure the openings. No lattice is made for it.
  const Domain trial = domain_round(settings, objects, meshes, 512);
  openings.fit_faces(trial);
  return domain_round(settings, objects, meshes, resolution_for(settings, openings, trial));
}

}  // namespace dynascope::fluid
