#include "sim/formats/points/coordinate_units.h"

#include <fmt/format.h>
#include <proj.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include "kernels/core/error.h"
#include "kernels/core/extent.h"
#include "sim/base/text.h"
#include "sim/base/units.h"

namespace dynascope {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

struct AxisUnit {
  std::string name;  // empty if none is stated
  double metres = 0;
  double degrees = 0;
};

using AxisUnits = std::array<AxisUnit, 3>;

AxisUnit unit_named(const std::string& name) {
  return {plain_text(name), unit_ratio(name, "m").value_or(0), unit_ratio(name, "degree").value_or(0)};
}

using ProjObject = std::unique_ptr<PJ, decltype(&proj_destroy)>;

void take_units(PJ_CONTEXT* context, const ProjObject& system, AxisUnits& units) {
  if (!system || proj_is_crs(system.get()) == 0) return;
  const PJ_TYPE type = proj_get_type(system.get());
  if (type == PJ_TYPE_BOUND_CRS)
    return take_units(context, {proj_get_source_crs(context, system.get()), proj_destroy}, units);
  if (type == PJ_TYPE_COMPOUND_CRS) {
    for (const int part : {0, 1})
      take_units(context, {proj_crs_get_sub_crs(context, system.get(), part), proj_destroy}, units);
    return;
  }
  const ProjObject axes(proj_crs_get_coordinate_system(context, system.get()), proj_destroy);
  if (!axes) return;
  const bool is_geographic = proj_cs_get_type(context, axes.get()) == PJ_CS_TYPE_ELLIPSOIDAL;
  for (int i = 0; i < std::min(proj_cs_get_axis_count(context, axes.get()), 3); ++i) {
    double size = 0;
    const char* name = "";
    proj_cs_get_axis_info(context, axes.get(), i, nullptr, nullptr, nullptr, &size, &name, nullptr, nullptr);
    const int axis = type == PJ_TYPE_VERTICAL_CRS ? 2 : i;
    units[axis] = is_geographic && axis < 2 ? AxisUnit{name, 0, size / kRadiansPerDegree} : AxisUnit{name, size};
  }
}

// A system that PROJ does not know states none.
void take_units(const std::string& coordinate_system, AxisUnits& units) {
  // PROJ would look any other text up as the name of a system, and take the nearest.
  if (coordinate_system.find_first_of(":[") == std::string::npos) return;
  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(proj_context_create(),
                                                                             proj_context_destroy);
  proj_log_level(context.get(), PJ_LOG_NONE);
  proj_context_set_enable_network(context.get(), 0);
  if (proj_context_get_database_path(context.get()) == nullptr)
    throw ResourceError("PROJ cannot read its table of coordinate systems. Install proj-data");
  take_units(context.get(), {proj_create(context.get(), coordinate_system.c_str()), proj_destroy}, units);
}

// On the WGS 84 ellipsoid, at the middle latitude. A scale, unlike a projection, keeps the rows of a grid straight.
Double3 metres_per_degree(double south, double north, double longitudes) {
  constexpr double kSemiMajorAxis = 6378137;
  constexpr double kEccentricitySquared = 6.69437999014e-3;
  constexpr double kMaxScaleError = 0.02;
  const double middle = (south + north) / 2 * kRadiansPerDegree;
  const double error = std::abs(std::tan(middle)) * (north - south) / 2 * kRadiansPerDegree + 1 -
                       std::cos((north - south) / 2 * kRadiansPerDegree);
  if (south < -90 || north > 90 || longitudes > 180 || !(error <= kMaxScaleError)) {
    throw InputError(
        fmt::format("its x and y are degrees, over latitudes {:g} to {:g} and {:g} of longitude, and no one scale "
                    "brings those to the unit "
                    "of its heights. Project it; or set input.height_unit = none to leave the heights out, or "
                    "input.unit if they are not degrees",
                    south, north, longitudes));
  }
  const double w = std::sqrt(1 - kEccentricitySquared * std::pow(std::sin(middle), 2));
  return Double3{std::cos(middle) / w, (1 - kEccentricitySquared) / (w * w * w), 0} *
         (kSemiMajorAxis * kRadiansPerDegree);
}

AxisUnits stated_units(const PointFile& file, const std::string& unit, const std::string& height_unit) {
  AxisUnits units;
  take_units(file.coordinate_system, units);
  take_units(file.vertical_system, units);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& given = axis < 2 ? unit : height_unit;
    if (const std::string& name = given.empty() ? file.units[axis] : given; !name.empty())
      units[axis] = unit_named(name);
  }
  if (file.dimensions == 2) units[2] = {};
  // A unit that is stated once stands for all. Heights beside degrees are metres, as in WGS 84 and GeoJSON.
  if (units[0].name.empty()) units[0] = units[units[1].name.empty() ? 2 : 1];
  if (units[1].name.empty()) units[1] = units[0];
  if (units[2].name.empty()) units[2] = units[0].degrees > 0 ? AxisUnit{"m", 1} : units[0];
  return units;
}

}  // namespace

CoordinateScale coordinate_scale(const PointFile& file, const std::string& unit, const std::string& height_unit) {
  const AxisUnits units = stated_units(file, unit, height_unit);
  const auto& [x, y, z] = units;
  if (x.name.empty()) return {};
  if (counts_pixels(x.name) && x.name == y.name && x.name == z.name) return {.unit = x.name};
  const bool is_geographic = x.degrees > 0 && y.degrees > 0;
  for (int axis = is_geographic ? 2 : 0; axis < 3; ++axis) {
    if (units[axis].metres > 0) continue;
    throw InputError(fmt::format("its {} is in {}, which is not a known length. Set {}", "xyz"[axis],
                                 quote(units[axis].name), axis < 2 ? "input.unit" : "input.height_unit"));
  }
  if (!is_geographic) {
    CoordinateScale scale{.unit = x.name};
    for (int axis = 1; axis < 3; ++axis) {
      // PROJ and UDUNITS round the same unit differently.
      const double ratio = units[axis].metres / x.metres;
      if (std::abs(ratio - 1) < 1e-12) continue;
      scale.factors[axis] = ratio;
      scale.unit += fmt::format(", with {} converted from {}", "xyz"[axis], units[axis].name);
    }
    return scale;
  }
  Extent extent;
  for (const Double3& p : file.points) extent.merge({p, p});
  const auto [low, high] = extent;
  if (low.z == high.z) return {.unit = x.name + ", as plain x and y"};
  const Double3 per_degree = metres_per_degree(low.y * y.degrees, high.y * y.degrees, (high.x - low.x) * x.degrees);
  return {{per_degree.x * x.degrees, per_degree.y * y.degrees, z.metres},
          fmt::format("m, from x and y in {} and z in {}", x.name, z.name)};
}

}  // namespace dynascope
