#include "sim/models/fluid/refinement.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/extent.h"
#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/block_boxes.h"
#include "sim/models/fluid/domain_fit.h"
#include "sim/models/fluid/inlet_turbulence.h"
#include "sim/models/fluid/ridges.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/species.h"
#include "sim/models/fluid/wall_speed.h"

namespace dynascope::fluid {
namespace {

// Of a chosen grid's cells, by the rounding of its resolution or by the level at its ridges.
constexpr double kMaxGrowth = 1.6;
// Where no grid of the usual size gives the loads, the coarsest that does may have this many, and a fifth more by
// rounding.
constexpr double kMaxNeededCells = 2.5 * kMaxChosenCells;
// Across a rotor, on the level below that of its blades: the least worth having, and the most that it asks for.
constexpr double kMinCellsAcrossRotor = 32;
constexpr double kMaxCellsAcrossRotor = 128;

// A chosen grid is this many times finer than the coarsest that gives the loads, if it can afford that.
double chosen_margin(const Scales& scales) { return scales.models_walls() ? 1.5 : 3; }

double size_along(Double3 size, Double3 unit) {
  return size.x * std::abs(unit.x) + size.y * std::abs(unit.y) + size.z * std::abs(unit.z);
}

// What the outer half of a spinning wall sweeps, which leaves out its shaft, with room for the vortices at its tips.
Box swept_by_blades(const Settings& settings, const Body& rotor, const Pose& pose) {
  const Double3 axis = unit_step(settings.word(rotor.object().key("axis"))[0] - 'x').as<double>();
  const auto radius_of = [&](Double3 p) { return length(cross(p - rotor.pivot(), axis)); };
  Mesh blades{rotor.mesh().vertices, {}};
  const double radius = radius_of(std::ranges::max(blades.vertices, {}, radius_of));
  std::erase_if(blades.vertices, [&](Double3 p) { return radius_of(p) < radius / 2; });
  const Box box = swept_box(settings, rotor.object(), blades, pose, rotor.pivot());
  const Double3 room = Double3{1, 1, 1} * (radius / 5);
  return {box.low - room, box.high + room};
}

class Planner {
 public:
  Planner(const Settings& settings, const Arrangement& root)
      : settings_(settings), root_(root), domain_(root.root), heat_span_(given_heat_span(settings)) {
    if (allows_moments(settings)) domain_.storage = Storage::Moments32;
    const Settings resolved = root.resolved(settings);
    const Kinematics kinematics = root.kinematics(resolved);
    for (std::size_t i = 0; i < root.bodies.size(); ++i) {
      const Body& body = root.bodies[i];
      if (body.is_vessel()) continue;
      walls_.push_back(swept_box(resolved, body.object(), body.mesh(), kinematics.pose(i), body.pivot()));
      if (resolved[body.object().key("rpm")] == Value(0.0)) {
        unturning_.emplace_back(&body, kinematics.pose(i));
      } else {
        blades_.push_back(swept_by_blades(resolved, body, kinematics.pose(i)));
      }
    }
    speeds_.nominal = speeds_.allowed = WallSpeed(settings, root.bodies).at(0, kinematics);
    speeds_.has_own_objects = !root.bodies.empty() && !root.bodies.back().object().is_stock;
  }

  [[nodiscard]] Scales scales() const {
    return {settings_, domain_, root_.main_wall(), 0, speeds_, root_.main_wall(), {}, heat_span_};
  }
  // Only the loads in a wind have a rule for their cells.
  [[nodiscard]] bool can_choose() const {
    return root_.main_wall() != nullptr && scales().has_wind() && may_choose_levels(settings_);
  }

  // With the walls on this level of a domain like the root's.
  [[nodiscard]] BlockPlans blocks(const Domain& domain, int wall_level, std::vector<WantedRegion> regions = {}) const {
    constexpr double kCellsInEddy = 8;
    const std::array<Double3, 3> axes = wind_axes(settings_);
    for (const Box& wall : walls_) {
      const Double3 size = lower_corner(wall.size(), domain.size());
      // Its lesser size across the wind.
      double thickness = std::numeric_limits<double>::max();
      for (int axis = 1; axis < domain.grid.dimensions; ++axis)
        thickness = std::min(thickness, size_along(size, axes[axis]));
      thickness = std::max(thickness, size_along(size, axes[0]) / 8);
      const Double3 wake = axes[0] * (scales().has_wind() ? thickness : 0);
      for (int level = wall_level; level > 0; --level) {
        const double growth = std::ldexp(1, wall_level - level);
        const double margin = std::max(thickness / 4 * growth, 4 * std::ldexp(domain.spacing, -level));
        const Double3 room{margin, margin, margin};
        regions.push_back(
            {{wall.low - room + lower_corner(wake * growth, {}), wall.high + room + upper_corner(wake * growth, {})},
             level});
      }
      if (!has_inlet_turbulence(settings_, domain)) continue;
      // So that the eddies reach it.
      const double eddy = eddy_size_of(settings_, domain, root_.main_wall());
      regions.push_back({{{domain.origin.x, wall.low.y - eddy, wall.low.z - eddy}, wall.high + Double3{0, eddy, eddy}},
                         std::min(halvings(domain.spacing, eddy / kCellsInEddy), wall_level)});
    }
    for (const Object& object : settings_.objects_in_use("refine")) {
      const Double3 at = settings_.vector(object.key("at"));
      const Double3 half = settings_.vector(object.key("size")) * 0.5;
      const double wanted = settings_.number(object.key("cell_size"));
      const int level = wanted > 0 ? halvings(domain.spacing, wanted) : std::max(wall_level, 1);
      if (level >= kMaxLevels) {
        throw object_error(object.name, fmt::format("its cell_size needs over {} levels from cells of {:.4g} m. Raise "
                                                    "it, or the resolution",
                                                    kMaxLevels, domain.spacing));
      }
      if (level > 0 && nested_blocks(domain, {{{at - half, at + half}, level}}).back().level < level)
        throw object_error(object.name, "it lies outside the domain, or at its outlet. Check `at` and its size");
      regions.push_back({{at - half, at + half}, level});
    }
    return nested_blocks(domain, regions);
  }

  // The root's blocks, with one more level at as many of the walls' ridges as it can afford.
  [[nodiscard]] BlockPlans blocks_with_ridges(int wall_level) const {
    BlockPlans plain = blocks(root_.domain, wall_level);
    for (std::vector<WantedRegion> regions = ridge_regions(wall_level); !regions.empty(); regions.pop_back()) {
      BlockPlans more = blocks(root_.domain, wall_level, regions);
      if (cells_in(more) <= kMaxGrowth * cells_in(plain)) return more;
    }
    return plain;
  }

  // The loads on blades that the walls' level does not resolve are of first order in the size of the cells, so they get
  // one more.
  [[nodiscard]] BlockPlans blocks_with_blades(const Domain& domain, int wall_level) const {
    std::vector<WantedRegion> regions;
    regions.reserve(blades_.size());
    for (const Box& box : blades_) regions.push_back({box, wall_level + 1});
    return blocks(domain, wall_level, regions);
  }

  // The root's blocks where the walls stay on it, with the blades' level if it can afford that.
  [[nodiscard]] BlockPlans blocks_on_root() const {
    if (blades_.empty() || root_.domain.is_2d() || !may_choose_levels(settings_) || scales().resolves_loads())
      return blocks(root_.domain, 0);
    const BlockPlans more = blocks_with_blades(root_.domain, 0);
    return cells_in(more) <= max_refined_cells(settings_, root_.domain) ? more : blocks(root_.domain, 0);
  }

  // That bring a cell down to this size.
  static int halvings(double spacing, double wanted) {
    return static_cast<int>(std::clamp(std::ceil(std::log2(spacing / wanted) - 1e-3), 0.0, 100.0));
  }

 private:
  // Two thicknesses of the boundary layer round each ridge, and ten behind it.
  [[nodiscard]] std::vector<WantedRegion> ridge_regions(int wall_level) const {
    constexpr std::size_t kMaxRidges = 16;
    if (wall_level == 0 || wall_level + 1 >= kMaxLevels || !can_choose() || !scales().models_walls() ||
        std::ldexp(root_.domain.spacing, -wall_level) > 1.002 * scales().spacing_for_loads())
      return {};
    const double layer = scales().layer_on_body();
    const Double3 room = Double3{2, 2, 2} * layer;
    std::vector<WantedRegion> regions;
    for (const auto& [body, pose] : unturning_) {
      Mesh placed = body->mesh().clone();
      placed.move_vertices([&, body = body, pose = pose](Double3 p) { return pose.to_world(p - body->pivot()); });
      for (const Box& box : ridges(placed, wind_axes(settings_)[0], root_.main_wall()->thickness() / 4, 10 * layer)) {
        if (regions.size() < kMaxRidges) regions.push_back({{box.low - room, box.high + room}, wall_level + 1});
      }
    }
    return regions;
  }

  const Settings& settings_;
  const Arrangement& root_;
  Domain domain_;  // with the storage that refinement or a wall model would give it
  std::vector<Box> walls_;
  std::vector<Box> blades_;  // of those that spin
  std::vector<std::pair<const Body*, Pose>> unturning_;
  double heat_span_;
  WallSpeeds speeds_;
};

// Only the root has openings.
void check_clear_of_openings(const Arrangement& root, const BlockPlans& blocks) {
  constexpr double kClearance = 3;  // in its cells
  for (const OpeningPlace& place : root.openings.places) {
    Extent opening;
    for (const auto& edge : place.patch.edges) opening.merge({edge[0], edge[0]});
    for (const BlockPlan& block : blocks) {
      if (block.level != 1) continue;
      const Double3 low = block.box.corner.as<double>() * 0.5;
      const Double3 gap = upper_corner(low - root.domain.in_cells(opening.high),
                                       root.domain.in_cells(opening.low) - low - block.box.cells.as<double>() * 0.5);
      if (std::max({gap.x, gap.y, root.domain.is_2d() ? gap.y : gap.z}) >= kClearance) continue;
      throw object_error(place.object.name,
                         fmt::format("the refined cells reach it at {}. Keep refine objects, and with levels above 1 "
                                     "the walls, about {:.2g} m from it, or raise the resolution in their place",
                                     format_place(place.patch), 3 * kClearance * root.domain.spacing));
    }
  }
}

}  // namespace

double updates_per_step(const BlockPlans& blocks) {
  double updates = 0;
  for (const BlockPlan& block : blocks) updates += std::ldexp(cells_in({block}), block.level - blocks.back().level);
  return updates;
}

double cells_in(const BlockPlans& blocks) {
  double cells = 0;
  for (const BlockPlan& block : blocks) cells += 1.0 * block.box.cells.x * block.box.cells.y * block.box.cells.z;
  return cells;
}

double max_refined_cells(const Settings& settings, const Domain& root) {
  const auto cells = static_cast<double>(cell_count(root.grid.cells));
  return chooses_grid_for_walls(settings) ? 1.2 * kMaxNeededCells
                                          : cells + std::min(3 * cells, kMaxGrowth * kMaxChosenCells);
}

int level_at_walls(const Arrangement& made, const std::function<Pose(std::size_t)>& pose_of) {
  constexpr std::size_t kSamples = 500;
  const Domain& domain = made.domain;
  int coarsest = domain.levels - 1;
  for (std::size_t i = 0; i < made.bodies.size() && coarsest > 0; ++i) {
    if (made.bodies[i].is_vessel()) continue;
    const std::vector<Double3>& vertices = made.bodies[i].mesh().vertices;
    const Pose pose = pose_of(i);
    for (std::size_t k = 0; k < vertices.size(); k += vertices.size() / kSamples + 1) {
      const Double3 place = domain.in_cells(pose.to_world(vertices[k])) + Double3{0.5, 0.5, 0.5};
      const Int3 cell =
          lower_corner(upper_corner(place, {}), (domain.grid.cells - Int3{1, 1, 1}).as<double>()).as<int>();
      const auto has_it = [&](const BlockPlan& block) {
        const int shift = domain.levels - 1 - block.level;
        return block.level == coarsest && holds(block.box, {cell.x >> shift, cell.y >> shift, cell.z >> shift});
      };
      while (std::ranges::none_of(made.blocks, has_it)) --coarsest;
    }
  }
  return coarsest;
}

bool asks_for_refinement(const Settings& settings) {
  return settings.integer("levels") > 1 || !settings.objects_in_use("refine").empty();
}

bool may_choose_levels(const Settings& settings) { return openings_in(settings).empty() && allows_moments(settings); }

bool chooses_grid_for_walls(const Settings& settings) {
  return settings.integer("resolution") == 0 && settings.integer("levels") != 1 &&
         settings.objects_in_use("vessel").empty() && may_choose_levels(settings);
}

int resolution_for_walls(const Settings& settings, const Arrangement& trial) {
  const Planner planner(settings, trial);
  if (!planner.can_choose()) {
    const double for_transfer =
        planner.scales().resolution_for_transfer(resolution_with(trial.domain, kMaxChosenCells));
    return std::max(resolution_of(settings), static_cast<int>(std::ceil(for_transfer)));
  }
  const double least = trial.domain.resolution() * 2.0 / 3;
  const double side = trial.domain.longest_side();
  // The finest from `coarsest` down by `margin` whose blocks have no more cells than this.
  const auto finest = [&](double coarsest, double margin, double cells, bool with_blades) -> std::optional<int> {
    for (int eighths = margin > 1 ? 8 : 0; eighths >= 0; --eighths) {
      const double spacing = coarsest / std::pow(margin, eighths / 8.0);
      const int level = static_cast<int>(std::floor(std::log2(std::max(side / spacing / least, 1.0))));
      if (level + (with_blades ? 1 : 0) >= kMaxLevels) continue;
      const int resolution = static_cast<int>(std::max(std::ceil(std::ldexp(side / spacing, -level)), least));
      Domain domain(settings, trial.domain.size(), resolution);
      domain.origin = trial.domain.origin;
      if (cells_in(with_blades ? planner.blocks_with_blades(domain, level) : planner.blocks(domain, level)) <= cells)
        return is_fitted(settings) ? resolution : fitting_sides(settings, resolution, resolution * 9 / 8);
    }
    return std::nullopt;
  };
  const double coarsest = planner.scales().spacing_for_loads();
  std::optional<int> found = finest(coarsest, chosen_margin(planner.scales()), kMaxChosenCells, false);
  if (!found) found = finest(coarsest, 1, kMaxNeededCells, false);
  if (const double across = planner.scales().rotor_diameter(); !found && across > 0)
    found = finest(across / kMinCellsAcrossRotor, kMaxCellsAcrossRotor / kMinCellsAcrossRotor, kMaxChosenCells, true);
  return found.value_or(trial.domain.resolution());
}

BlockPlans plan_blocks(const Settings& settings, const Arrangement& root) {
  const int given = settings.integer("levels");
  const bool is_asked = asks_for_refinement(settings);
  if (is_asked && !allows_moments(settings)) {
    throw InputError(
        "the grid cannot be refined with a storage or a collision of populations. Set levels to 1, and remove refine "
        "objects");
  }
  if (!is_asked && (given == 1 || root.main_wall() == nullptr)) return nested_blocks(root.domain, {});
  const Planner planner(settings, root);
  if (given > 0 || !planner.can_choose()) {
    BlockPlans blocks = given > 0 ? planner.blocks_with_ridges(given - 1) : planner.blocks_on_root();
    check_clear_of_openings(root, blocks);
    return blocks;
  }
  const bool is_chosen = chooses_grid_for_walls(settings);
  const double coarsest = planner.scales().spacing_for_loads();
  const double most = max_refined_cells(settings, root.domain);
  const double usual = is_chosen ? kMaxGrowth * kMaxChosenCells : most;
  const int needed = Planner::halvings(root.domain.spacing, coarsest);
  for (int level = is_chosen ? Planner::halvings(root.domain.spacing, coarsest / chosen_margin(planner.scales()))
                             : needed;
       level >= needed; --level) {
    if (level >= kMaxLevels) continue;
    if (cells_in(planner.blocks(root.domain, level)) <= (level == needed ? most : usual))
      return planner.blocks_with_ridges(level);
  }
  // A rotor's boundary layers are too thin for any grid, but its thrust comes from the pressure.
  const double across = is_chosen ? planner.scales().rotor_diameter() : 0;
  for (int level = across > 0 ? Planner::halvings(root.domain.spacing, across / kMaxCellsAcrossRotor) : 0; level > 0;
       --level) {
    if (level + 1 >= kMaxLevels) continue;
    if (BlockPlans blocks = planner.blocks_with_blades(root.domain, level); cells_in(blocks) <= usual) return blocks;
  }
  // No grid that it can afford gives the loads, so it only shows the flow.
  for (int level = is_chosen ? std::min(needed, kMaxLevels - 1) : 0; level > 0; --level) {
    if (BlockPlans blocks = planner.blocks(root.domain, level); cells_in(blocks) <= kMaxChosenCells / 8) return blocks;
  }
  return planner.blocks_on_root();
}

Storage storage_for(const Settings& settings, const Arrangement& made) {
  if (keeps_moments(made.domain.storage) || !allows_moments(settings)) return made.domain.storage;
  const bool needs_moments =
      made.blocks.size() > 1 || (openings_in(settings).empty() && Planner(settings, made).scales().models_walls());
  return needs_moments ? Storage::Moments32 : made.domain.storage;
}

}  // namespace dynascope::fluid
