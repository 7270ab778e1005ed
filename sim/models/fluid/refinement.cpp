#include "sim/models/fluid/refinement.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/block_boxes.h"
#include "sim/models/fluid/domain_fit.h"
#include "sim/models/fluid/inlet_turbulence.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/species.h"
#include "sim/models/fluid/wall_speed.h"

namespace dynascope::fluid {
namespace {

// A chosen grid is this many times finer than the coarsest that gives the loads, if it can afford that.
double chosen_margin(const Scales& scales) { return scales.models_walls() ? 1.5 : 3; }

double size_along(Double3 size, Double3 unit) {
  return size.x * std::abs(unit.x) + size.y * std::abs(unit.y) + size.z * std::abs(unit.z);
}

class Planner {
 public:
  Planner(const Settings& settings, const Arrangement& root) : settings_(settings), root_(root), domain_(root.root) {
    if (allows_moments(settings)) domain_.storage = Storage::Moments32;
    const Settings resolved = root.resolved(settings);
    const Kinematics kinematics = root.kinematics(resolved);
    for (std::size_t i = 0; i < root.bodies.size(); ++i) {
      const Body& body = root.bodies[i];
      if (!body.is_vessel())
        walls_.push_back(swept_box(resolved, body.object(), body.mesh(), kinematics.pose(i), body.pivot()));
    }
    speeds_.nominal = speeds_.allowed = WallSpeed(settings, root.bodies).at(0, kinematics);
    speeds_.has_own_objects = !root.bodies.empty() && !root.bodies.back().object().is_stock;
  }

  [[nodiscard]] Scales scales() const {
    return {settings_, domain_, root_.main_wall(), 0, speeds_, root_.main_wall(), {}, given_heat_span(settings_)};
  }
  // Only the loads in a wind have a rule for their cells.
  [[nodiscard]] bool can_choose() const {
    return root_.main_wall() != nullptr && scales().has_wind() && prevents_refinement(settings_) == nullptr;
  }

  // With the walls on this level of a domain like the root's.
  [[nodiscard]] BlockPlans blocks(const Domain& domain, int wall_level) const {
    constexpr double kCellsInEddy = 8;
    const std::array<Double3, 3> axes = wind_axes(settings_);
    std::vector<WantedRegion> regions;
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

  // That bring a cell down to this size.
  static int halvings(double spacing, double wanted) {
    return static_cast<int>(std::clamp(std::ceil(std::log2(spacing / wanted) - 1e-3), 0.0, 100.0));
  }

 private:
  const Settings& settings_;
  const Arrangement& root_;
  Domain domain_;  // with the storage that refinement or a wall model would give it
  std::vector<Box> walls_;
  WallSpeeds speeds_;
};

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
  // With room for the rounding of a chosen resolution.
  constexpr double kMaxAdded = 1.6 * kMaxChosenCells;
  const auto cells = static_cast<double>(cell_count(root.grid.cells));
  return chooses_grid_for_walls(settings) ? kMaxAdded : cells + std::min(3 * cells, kMaxAdded);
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

const char* prevents_refinement(const Settings& settings) {
  if (!openings_in(settings).empty()) return "an inlet or an outlet object";
  return allows_moments(settings) ? nullptr : "a storage or a collision of populations";
}

bool chooses_grid_for_walls(const Settings& settings) {
  return settings.integer("resolution") == 0 && settings.integer("levels") != 1 &&
         settings.objects_in_use("vessel").empty() && prevents_refinement(settings) == nullptr;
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
  const double coarsest = planner.scales().spacing_for_loads();
  for (int eighths = 8; eighths >= 0; --eighths) {
    const double spacing = coarsest / std::pow(chosen_margin(planner.scales()), eighths / 8.0);
    const int level = static_cast<int>(std::floor(std::log2(std::max(side / spacing / least, 1.0))));
    if (level >= kMaxLevels) continue;
    const int resolution = static_cast<int>(std::max(std::ceil(std::ldexp(side / spacing, -level)), least));
    Domain domain(settings, trial.domain.size(), resolution);
    domain.origin = trial.domain.origin;
    if (cells_in(planner.blocks(domain, level)) <= kMaxChosenCells)
      return is_fitted(settings) ? resolution : fitting_sides(settings, resolution, resolution * 9 / 8);
  }
  return trial.domain.resolution();
}

BlockPlans plan_blocks(const Settings& settings, const Arrangement& root) {
  const int given = settings.integer("levels");
  const bool is_asked = given > 1 || !settings.objects_in_use("refine").empty();
  if (const char* cause = prevents_refinement(settings); cause != nullptr && is_asked)
    throw InputError(
        fmt::format("the grid cannot be refined with {}. Set levels to 1, and remove refine objects", cause));
  if (!is_asked && (given == 1 || root.main_wall() == nullptr)) return nested_blocks(root.domain, {});
  const Planner planner(settings, root);
  if (given > 0 || !planner.can_choose()) return planner.blocks(root.domain, std::max(given - 1, 0));
  const bool is_chosen = chooses_grid_for_walls(settings);
  const double coarsest = planner.scales().spacing_for_loads();
  const double budget = max_refined_cells(settings, root.domain);
  const int needed = Planner::halvings(root.domain.spacing, coarsest);
  for (int level = is_chosen ? Planner::halvings(root.domain.spacing, coarsest / chosen_margin(planner.scales()))
                             : needed;
       level >= needed; --level) {
    if (level >= kMaxLevels) continue;
    if (BlockPlans blocks = planner.blocks(root.domain, level); cells_in(blocks) <= budget) return blocks;
  }
  // No grid that it can afford gives the loads, so it only shows the flow.
  for (int level = is_chosen ? std::min(needed, kMaxLevels - 1) : 0; level > 0; --level) {
    if (BlockPlans blocks = planner.blocks(root.domain, level); cells_in(blocks) <= kMaxChosenCells / 8) return blocks;
  }
  return planner.blocks(root.domain, 0);
}

Storage storage_for(const Settings& settings, const Arrangement& made) {
  if (keeps_moments(made.domain.storage) || !allows_moments(settings)) return made.domain.storage;
  const bool needs_moments =
      made.blocks.size() > 1 || (openings_in(settings).empty() && Planner(settings, made).scales().models_walls());
  return needs_moments ? Storage::Moments32 : made.domain.storage;
}

}  // namespace dynascope::fluid
