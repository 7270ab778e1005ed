// Chooses the levels of the grid, and places its blocks round the walls, their wakes and the refine objects.
#pragma once

#include "kernels/fluid/blocks.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

struct Arrangement;

constexpr int kMaxLevels = 14;

// The root is first, and parents come before their children.
using BlockPlans = std::vector<BlockPlan>;

double cells_in(const BlockPlans& blocks);
// Of cells, in a step of the finest level.
double updates_per_step(const BlockPlans& blocks);

// The most that a grid may have where its levels are left to be chosen.
double max_refined_cells(const Settings& settings, const Domain& root);

// The coarsest level that has a part of a wall. `pose_of` takes a body's mesh into the scene.
int level_at_walls(const Arrangement& made, const std::function<Pose(std::size_t)>& pose_of);

// By `levels` or a refine object.
bool asks_for_refinement(const Settings& settings);

// Whether anything but that may refine the grid.
bool may_choose_levels(const Settings& settings);

// Whether the grid is left to follow from the walls.
bool chooses_grid_for_walls(const Settings& settings);

// The resolution at which refining reaches the cells that the walls need. `trial` has one level.
int resolution_for_walls(const Settings& settings, const Arrangement& trial);

// `root` has one level. Throws InputError if the settings ask for what cannot be refined.
BlockPlans plan_blocks(const Settings& settings, const Arrangement& root);

// `made` has its blocks.
Storage storage_for(const Settings& settings, const Arrangement& made);

}  // namespace dynascope::fluid
