#include "sim/models/fluid/domain.h"

#include <map>
#include <numbers>

namespace dynascope::fluid {
namespace {

LatticeGrid grid_of(const Settings& settings, Int3 cells) {
  using enum Boundary;
  static const std::map<std::string, std::pair<Boundary, Boundary>> kinds = {
      {"tunnel", {Inlet, Outlet}}, {"periodic", {Periodic, Periodic}},
      {"wall", {Wall, Wall}},      {"slip", {Slip, Slip}},
      {"open", {Open, Open}},      {"lid", {Wall, Moving}},
      {"road", {Moving, Open}},    {"floor", {Wall, Open}}};
  LatticeGrid grid{cells, settings.integer("dimensions"), {}};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    std::tie(grid.faces.low[axis], grid.faces.high[axis]) =
        kinds.at(settings.word(std::string("boundary.") + "xyz"[axis]));
  }
  if (grid.faces.low.x == Inlet && wind_axes(settings)[0].x != 1) grid.faces.low.x = grid.faces.high.x = Open;
  return grid;
}

}  // namespace

std::array<Double3, 3> wind_axes(const Settings& settings) {
  // Exact at right angles, so that a wind along a wall has no part through it.
  const auto turned = [](double degrees, double quarters) {
    const double whole = std::round(degrees / 90);
    return elementary::turned_sine<double>((degrees - 90 * whole) * std::numbers::pi / 180, whole + quarters) + 0.0;
  };
  const double heading = settings.number("wind_heading");
  const double climb = settings.integer("dimensions") == 2 ? 0 : settings.number("wind_climb");
  const Double3 level{turned(heading, 1), turned(heading, 0), 0};
  const Double3 along = level * turned(climb, 1) + Double3{0, 0, turned(climb, 0)};
  // In 2D, lift stays upwards.
  const Double3 side = Double3{-level.y, level.x, 0} * (settings.integer("dimensions") == 2 && level.x < 0 ? -1 : 1);
  return {along, side, cross(along, side)};
}

Double3 given_size(const Settings& settings) {
  return is_fitted(settings) ? kUsualSize : upper_corner(settings.vector("size"), Double3{0.001, 0.001, 0.001});
}

int resolution_of(const Settings& settings) {
  const int given = settings.integer("resolution");
  return given == 0 ? 96 : std::max(given, 4);
}

Domain::Domain(const Settings& settings, Double3 size, int resolution)
    : origin(is_fitted(settings) ? Double3{} : settings.vector("origin")), storage(storage_of(settings)) {
  if (settings.integer("dimensions") == 2) size.z = 0;
  spacing = std::max({size.x, size.y, size.z}) / resolution;
  Int3 cells;
  for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max(1, static_cast<int>(std::lround(size[axis] / spacing)));
  grid = grid_of(settings, cells);
}

Domain Domain::with_levels(int count) const {
  Domain refined = *this;
  refined.levels = count;
  refined.spacing = std::ldexp(spacing, 1 - count);
  for (int axis = 0; axis < grid.dimensions; ++axis) refined.grid.cells[axis] <<= count - 1;
  // The plane of a flat grid stays where it is.
  if (is_2d()) refined.origin.z += (spacing - refined.spacing) / 2;
  if (is_2d() && near_field) {
    refined.near_field->low.z = refined.origin.z;
    refined.near_field->high.z = refined.origin.z + refined.spacing;
  }
  return refined;
}

LatticeGrid Domain::root_grid() const {
  LatticeGrid root = grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) root.cells[axis] >>= levels - 1;
  return root;
}

Storage storage_of(const Settings& settings) {
  const auto* const named = std::ranges::find(kStorageNames, settings.word("storage"));
  if (named != kStorageNames.end()) return static_cast<Storage>(named - kStorageNames.begin());
  // 16 bits would be faster still, but their noise can drown a slow flow, and the speed may be lowered at any time.
  const std::string& model = settings.word("turbulence");
  const bool suits_moments = settings.integer("dimensions") == 3 || model == "vreman" || model == "wall_model" ||
                             !settings.objects_in_use("porous").empty();
  return suits_moments && settings.word("collision") == "regularised" ? Storage::Moments32 : Storage::Fp32;
}

bool allows_moments(const Settings& settings) {
  return keeps_moments(storage_of(settings)) ||
         (settings.word("storage") == "auto" && settings.word("collision") == "regularised");
}

bool is_regularised(const Settings& settings) {
  return keeps_moments(storage_of(settings)) || settings.word("collision") == "regularised";
}

Collision trt_collision(double relaxation_time) {
  constexpr double kMagic = 3.0 / 16;  // the product that puts a straight wall exactly half-way
  constexpr double kMaxOddTime = 20;   // beyond it the odd modes go undamped
  const double odd_time = std::min(0.5 + kMagic / (relaxation_time - 0.5), kMaxOddTime);
  return {static_cast<float>(relaxation_time), static_cast<float>(1 / relaxation_time),
          static_cast<float>(1 / odd_time)};
}

Collision collision_of(const Settings& settings, double relaxation_time) {
  Collision collision = trt_collision(relaxation_time);
  if (settings.word("collision") != "trt") collision.odd_rate = 0;
  collision.smagorinsky = static_cast<float>(18 * std::numbers::sqrt2 * std::pow(settings.number("smagorinsky"), 2));
  collision.regularised = is_regularised(settings);
  return collision;
}

GridShape field_grid(const Subsampling& subsampling, double spacing, Double3 origin) {
  return {subsampling.points(), (subsampling.cell({}).as<double>() + Double3{0.5, 0.5, 0.5}) * spacing + origin,
          spacing * subsampling.stride};
}

Subsampling subsampling_of(const Settings& settings, Int3 cells) {
  Subsampling subsampling{cells, std::max(settings.integer("field_stride"), 1)};
  // Whole fields of a grid this large would need more memory than the lattice does.
  if (settings.integer("field_stride") == 0 && cell_count(cells) > Index{1} << 29U) {
    while (cell_count(subsampling.points()) > Index{1} << 26U) ++subsampling.stride;
  }
  return subsampling;
}

}  // namespace dynascope::fluid
