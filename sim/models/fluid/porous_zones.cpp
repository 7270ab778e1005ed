#include "sim/models/fluid/porous_zones.h"

#include <fmt/format.h>

#include <numbers>

#include "sim/base/mesh_cells.h"

namespace dynascope::fluid {
namespace {

Mesh placed_mesh(ObjectMeshes& meshes, const Settings& settings, const Object& object) {
  const auto angle = [&](const char* key) { return settings.number(object.key(key)) * std::numbers::pi / 180; };
  const Pose pose = Placement{settings.vector(object.key("at")),
                              {.roll = angle("roll"), .pitch = angle("pitch"), .yaw = angle("yaw")}}
                        .pose();
  Mesh mesh = meshes(object);
  for (Double3& p : mesh.vertices) p = pose.to_world(p);
  return mesh;
}

// Each cell is sampled at several points, so that a thin zone keeps its thickness.
std::vector<PorousCell> cells_in(const Object& object, const Mesh& mesh, const Domain& domain,
                                 const RefinedLattice::Block& block) {
  constexpr double kMaxSamples = 0x1p22;
  constexpr double kMaxSamplesAcross = 2000;
  const Int3 grid = block.lattice.cells();
  const auto in_block = [&](Double3 metres) { return block.region.from_finest(domain.in_cells(metres)); };
  const Box bounds{in_block(mesh.bounds().low), in_block(mesh.bounds().high)};
  CellBox box = Capsule{bounds.low, bounds.high, 1}.within(grid);
  if (cell_count(box.cells) == 0) return {};
  const double across = std::max({bounds.size().x, bounds.size().y, bounds.size().z}) + 4;
  if (across > kMaxSamplesAcross)
    throw object_error(object.name,
                       fmt::format("it is over {} cells across. Check its unit and its size", kMaxSamplesAcross));
  // The flood fill needs cells outside the zone, so they go beyond the grid along x.
  box.corner.x = static_cast<int>(std::floor(bounds.low.x)) - 1;
  box.cells.x = static_cast<int>(std::ceil(bounds.high.x)) + 2 - box.corner.x;
  int parts = 16;
  while (parts > 1 &&
         (static_cast<double>(cell_count(box.cells)) * std::pow(parts, domain.grid.dimensions) > kMaxSamples ||
          across * parts > kMaxSamplesAcross))
    --parts;
  const Int3 split{parts, parts, domain.is_2d() ? 1 : parts};
  const Int3 samples{box.cells.x * split.x, box.cells.y * split.y, box.cells.z * split.z};
  const Double3 centre = mesh.bounds().centre();
  const double per_metre = parts / (domain.spacing * block.region.stride());
  Double3 origin =
      (in_block(centre) - box.corner.as<double>() + Double3{0.5, 0.5, 0.5}) * parts - Double3{0.5, 0.5, 0.5};
  if (domain.is_2d()) origin.z = (centre.z - domain.in_metres({}).z) * per_metre;
  const MeshCells inside(shape_of(mesh, centre, per_metre), samples, origin);
  std::vector<PorousCell> cells;
  for (Index i = 0; i < cell_count(box.cells); ++i) {
    const Int3 p = cell_at(box.cells, i);
    if (!contains(grid, box.corner + p)) continue;
    int count = 0;
    for (Index k = 0; k < cell_count(split); ++k)
      count += inside.voxels().solid(Int3{p.x * split.x, p.y * split.y, p.z * split.z} + cell_at(split, k)) ? 1 : 0;
    if (count > 0)
      cells.push_back({static_cast<std::uint32_t>(cell_index(grid, box.corner + p)),
                       static_cast<float>(count) / static_cast<float>(cell_count(split))});
  }
  return cells;
}

}  // namespace

PorousZones::PorousZones(const Setup& setup, const Domain& domain, RefinedLattice& lattice) : lattice_(lattice) {
  ObjectMeshes meshes(setup.settings, setup.files);
  for (const Object& object : setup.settings.objects_in_use("porous")) {
    if (!keeps_moments(domain.storage))
      throw object_error(object.name,
                         "it needs a storage of moments. Set storage to auto, and collision to regularised");
    const Mesh mesh = placed_mesh(meshes, setup.settings, object);
    Zone& zone = zones_.emplace_back(Zone{object});
    for (const RefinedLattice::Block& block : lattice.blocks())
      zone.cells.emplace_back(lattice.executor(), cells_in(object, mesh, domain, block));
    if (std::ranges::all_of(zone.cells, [](const Buffer<PorousCell>& cells) { return cells.size() == 0; }))
      throw object_error(object.name,
                         "it encloses no part of the domain. Check its unit and `at`, and that it is closed");
  }
}

PorousZone PorousZones::in_block(const Zone& zone, std::size_t block, const Scales& scales) const {
  const double stride = lattice_.blocks()[block].region.stride();
  const double permeability = scales.settings.number(zone.object.key("permeability"));
  const double linear = permeability > 0 ? scales.viscosity() / permeability * scales.time_step : 0;
  const double quadratic = scales.settings.number(zone.object.key("inertial_loss")) / 2 * scales.domain.spacing;
  // Beyond this it is as good as solid, and the square of the rate stays finite.
  constexpr double kMaxRate = 1e12;
  return {zone.cells[block].data(), zone.cells[block].size(), static_cast<float>(std::min(linear * stride, kMaxRate)),
          static_cast<float>(std::min(quadratic * stride, kMaxRate))};
}

void PorousZones::send(const Scales& scales) {
  for (std::size_t block = 0; block < lattice_.blocks().size() && !zones_.empty(); ++block) {
    std::vector<PorousZone> all;
    all.reserve(zones_.size());
    for (const Zone& zone : zones_) all.push_back(in_block(zone, block, scales));
    lattice_.blocks()[block].lattice.set_porous_zones(std::move(all));
  }
}

std::map<std::string, std::vector<double>> PorousZones::metrics(const Scales& scales) const {
  std::map<std::string, std::vector<double>> found;
  for (const Zone& zone : zones_) {
    SumPorousDrag::Result sum;
    for (std::size_t i = 0; i < zone.cells.size(); ++i) {
      const RefinedLattice::Block& block = lattice_.blocks()[i];
      sum.merge(
          reduce(lattice_.executor(), zone.cells[i].size(),
                 SumPorousDrag{in_block(zone, i, scales), block.lattice.reader(), block.lattice.own(), block.region}));
    }
    const Double3 force = merged(lattice_.executor(), sum).force *
                          (scales.unit_pressure() * scales.domain.spacing * scales.domain.spacing);
    found[zone.object.name] = {force.x, force.y, force.z};
  }
  return found;
}

}  // namespace dynascope::fluid
