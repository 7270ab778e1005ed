#include "sim/models/fluid/block_fields.h"

#include <algorithm>

namespace dynascope::fluid {
namespace {

double max_joined_points(double cells) { return std::min(8 * cells, 0x1p24); }

// Over what is shown, with the cells of the finest level that it can afford.
GridShape joined_grid_for(const Domain& domain, double cells, int stride) {
  const Box shown = domain.shown();
  for (int coarsening = 0;; ++coarsening) {
    GridShape grid{{1, 1, 1}, domain.in_metres({}), std::ldexp(domain.spacing, coarsening)};
    double points = 1;
    for (int axis = 0; axis < domain.grid.dimensions; ++axis) {
      const double first = std::round((shown.low[axis] - domain.origin[axis]) / grid.spacing);
      grid.points[axis] =
          std::max(static_cast<int>(std::round((shown.high[axis] - domain.origin[axis]) / grid.spacing) - first), 1);
      grid.origin[axis] = domain.origin[axis] + (first + 0.5) * grid.spacing;
      points *= grid.points[axis];
    }
    if (coarsening + 1 == domain.levels || (points <= max_joined_points(cells) && 1 << coarsening >= stride))
      return grid;
  }
}

}  // namespace

BlockFields::BlockFields(RefinedLattice& lattice, const Domain& domain, const Settings& settings)
    : lattice_(lattice),
      domain_(domain),
      joined_(lattice.executor()),
      corners_(lattice.executor()),
      edges_(lattice.executor()) {
  double cells = 0;
  masks_.push_back({CellMask(lattice.executor())});
  for (RefinedLattice::Block& block : lattice.blocks()) {
    Subsampling subsampling = subsampling_of(settings, block.lattice.cells());
    subsampling.box = block.inset(kGhostLayers);
    GridShape grid = field_grid(subsampling, domain.spacing * block.region.stride(), domain.origin);
    if (lattice.is_refined()) grid.origin = domain.in_metres(block.region.to_finest(subsampling.cell({}).as<double>()));
    blocks_.emplace_back(block.lattice, subsampling, grid);
    masks_.push_back({CellMask(lattice.executor())});
    cells += static_cast<double>(cell_count(block.lattice.cells()));
  }
  joined_grid_ = joined_grid_for(domain, cells, settings.integer("field_stride"));
}

double BlockFields::bytes_needed(double cells) {
  constexpr int kWorkingAndWritten = 13;
  return max_joined_points(cells) * kWorkingAndWritten * sizeof(float);
}

Box BlockFields::owned_box(int block) const {
  const BlockRegion& region = lattice_.blocks()[block].region;
  const Double3 low = region.owned.corner.as<double>() - Double3{0.5, 0.5, 0.5};
  return {domain_.in_metres(region.to_finest(low)),
          domain_.in_metres(region.to_finest(low + region.owned.cells.as<double>()))};
}

int BlockFields::block_holding(Near near) const {
  // Each rank has other layers of each block, so a split run shows the root.
  if (!lattice_.is_refined() || !lattice_.root().own().is_whole()) return 0;
  const auto holds_all = [&](const Box& outer) {
    return std::ranges::all_of(near, [&](const Box& box) {
      const Double3 room =
          lower_corner(lower_corner(box.low, box.high) - outer.low, outer.high - upper_corner(box.low, box.high));
      return std::min({room.x, room.y, domain_.is_2d() ? 0 : room.z}) >= -1e-9 * domain_.spacing;
    });
  };
  if (near.empty()) return -1;
  int block = static_cast<int>(blocks_.size()) - 1;
  while (block > 0 && !holds_all(owned_box(block))) --block;
  return joined_grid_.spacing < 0.75 * blocks_[block].grid().spacing && holds_all(domain_.shown()) ? -1 : block;
}

FieldView BlockFields::field(const std::string& name, const Units& units, Near near) {
  const int block = block_holding(near);
  return block < 0 ? joined(name, units) : blocks_[block].field(name, units, near);
}

FieldView BlockFields::joined(const std::string& name, const Units& units) {
  const GridShape& grid = joined_grid_;
  int components = 1;
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    const FieldView own = blocks_[block].field(name, units);
    components = own.samples.components;
    joined_.reserve_uninitialised(cell_count(grid.points) * components);
    const Box box = owned_box(block);
    CellBox part{{}, {1, 1, 1}};
    for (int axis = 0; axis < domain_.grid.dimensions; ++axis) {
      const auto point_from = [&](Double3 position) {
        return static_cast<int>(
            std::clamp<double>(std::ceil(grid.place_of(position)[axis] - 1e-6), 0, grid.points[axis]));
      };
      part.corner[axis] = point_from(box.low);
      part.cells[axis] = point_from(box.high) - part.corner[axis];
    }
    for_each_cell(lattice_.executor(), part.cells,
                  ResampleBlock{own.samples.values, components, own.grid.points,
                                own.grid.place_of(grid.origin + part.corner.as<double>() * grid.spacing).as<float>(),
                                static_cast<float>(grid.spacing / own.grid.spacing), name == "solid" || name == "drawn",
                                part, grid.points, joined_.data()});
  }
  return {grid, {joined_.data(), components}, nullptr, Slab(grid.points, domain_.up())};
}

const std::uint8_t* BlockFields::excluded_cells(Near near) {
  Index solid_cells = 0;
  Index revision = 0;
  for (const RefinedLattice::Block& block : lattice_.blocks()) {
    solid_cells += block.lattice.walls().solid_cells();
    revision += block.lattice.walls().revision();
  }
  if (solid_cells == 0) return nullptr;
  const int block = block_holding(near);
  Mask& mask = masks_[block + 1];
  if (std::exchange(mask.revision, revision) != revision)
    mask.solids.mark(block < 0 ? joined("solid", {}) : blocks_[block].field("solid", {}), 1);
  return mask.solids.data();
}

SurfaceView BlockFields::outlines() {
  std::vector<Double3> corners;
  std::vector<Segment> edges;
  for (int block = 1; block < std::ssize(blocks_); ++block) {
    const Box box = owned_box(block);
    const Double3 room = lower_corner(box.low - domain_.shown().low, domain_.shown().high - box.high);
    if (std::min({room.x, room.y, domain_.is_2d() ? 0 : room.z}) < -domain_.spacing) continue;
    const auto first = static_cast<int>(corners.size());
    for (int corner = 0; corner < 1 << domain_.grid.dimensions; ++corner) {
      Double3& p = corners.emplace_back(box.centre());
      for (int axis = 0; axis < domain_.grid.dimensions; ++axis) {
        const bool is_high = (corner >> axis) % 2 == 1;
        p[axis] = (is_high ? box.high : box.low)[axis];
        if (is_high) edges.push_back({first + corner - (1 << axis), first + corner});
      }
    }
  }
  corners_.assign(corners);
  edges_.assign(edges);
  return {.point_count = std::ssize(corners),
          .line_count = std::ssize(edges),
          .points = corners_.data(),
          .lines = edges_.data()};
}

void BlockFields::invalidate_velocity() {
  for (Fields& block : blocks_) block.invalidate_velocity();
}

void BlockFields::add_to_averages(const Units& units) {
  for (Fields& block : blocks_) block.add_to_averages(units);
}

void BlockFields::restart_averages() {
  for (Fields& block : blocks_) block.restart_averages();
}

void BlockFields::list_state(StateVisitor& visitor) {
  for (int i = 0; Fields & block : blocks_) {
    PrefixedVisitor own(visitor, lattice_.is_refined() ? "block_" + std::to_string(i++) + "_" : "");
    block.list_state(own);
  }
}

}  // namespace dynascope::fluid
