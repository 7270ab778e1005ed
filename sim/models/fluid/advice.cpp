#include "sim/models/fluid/advice.h"

#include <fmt/format.h>

#include <numbers>

#include "sim/base/text.h"
#include "sim/models/fluid/references.h"
#include "sim/models/fluid/refinement.h"

namespace dynascope::fluid {
namespace {

constexpr double kMaxMach = 0.3;

double lattice_speed(const Scales& scales) { return scales.fastest_speed() / scales.unit_speed(); }

// The setting that makes cells this many times smaller.
std::string resolution_advice(const Scales& scales, double factor) {
  const double needed = std::ceil(scales.domain.resolution() * factor);
  const bool is_allowed = needed <= scales.settings.schema()["resolution"].high;
  return fmt::format("resolution = {:.0f}{}", needed, is_allowed ? "" : " (past the limit)");
}

std::string refinement_advice(const Scales& scales, double factor) {
  const Domain& domain = scales.domain;
  const int levels = scales.wall_level + 1 + static_cast<int>(std::ceil(std::log2(factor)));
  if (levels <= domain.levels && scales.settings.objects_in_use("refine").empty())
    return "a wall lies outside the finest block, so put a refine object round the places that it takes";
  const bool can_refine = may_choose_levels(scales.settings) && levels <= kMaxLevels;
  // A chosen tunnel would shrink if it were given a resolution.
  if (can_refine && domain.near_field) return fmt::format("set levels = {}", levels);
  return fmt::format("set {}{}", can_refine ? fmt::format("levels = {}, or ", levels) : "",
                     resolution_advice(scales, factor));
}

// With no eddy viscosity, a sheared flow needs at least this much of a relaxation time above 0.5, per unit of speed.
double stable_margin(const Scales& scales) {
  // Convection stays well short of the speed of a free fall.
  if (!is_regularised(scales.settings)) return scales.heat_axis() >= 0 ? 0.125 : 0.25;
  const LatticeGrid& grid = scales.domain.grid;
  return scales.body == nullptr && !scales.walls.has_own_objects && grid.faces.cut_directions(grid.cells, {}) == 0
             ? 0.01
             : 0.0375;
}

}  // namespace

std::vector<std::string> flow_warnings(const Scales& scales) {
  std::vector<std::string> found;
  const double speed = lattice_speed(scales);
  if (const double mach = speed * std::numbers::sqrt3; mach > kMaxMach) {
    found.push_back(fmt::format(
        "The lattice's Mach number is {:.2f}, above {}, so the flow will be compressible and may diverge. Set "
        "lattice_speed to {}; {} then keeps the relaxation time as it is.",
        mach, kMaxMach, kDefaultLatticeSpeed, resolution_advice(scales, speed / kDefaultLatticeSpeed)));
  }
  const double margin = (scales.relaxation_time() - 0.5) / (speed * stable_margin(scales));
  if (margin < 1 && scales.settings.number("smagorinsky") == 0) {
    found.push_back(fmt::format(
        "The relaxation time, {:.6g}, is so near 0.5 that the run may diverge. It would take {} to do without a model. "
        "Otherwise set smagorinsky to 0.12 and collision to regularised, or lower the Reynolds number.",
        scales.relaxation_time(), resolution_advice(scales, 1 / margin)));
  }
  if (scales.has_openings() && !scales.resolves_walls()) {
    found.push_back(fmt::format(
        "The grid does not resolve the friction at the walls, so the pressures and flows that depend on it are "
        "undefined. It would at {}.",
        resolution_advice(scales, 1.1 * scales.refinement_for_walls())));
  }
  if (const char* key = scales.has_heat() ? "heat.source" : "dye.source";
      scales.settings.word("scalar") != "none" && scales.body == nullptr && !scales.walls.has_own_objects &&
      scales.settings.word(key) == "body") {
    found.push_back(fmt::format("{} is body, and there is none. Choose a body.shape or another source.", key));
  }
  return found;
}

std::vector<std::string> body_warnings(const Scales& scales) {
  const Body& body = *scales.body;
  const Settings& settings = scales.settings;
  std::vector<std::string> found;
  const double own_length = body.length() / body.scale();
  if (body.is_from_file() && settings.number("body.length") == 0 && settings.word("body.unit") == "none" &&
      own_length > 10 * scales.domain.size().x) {
    found.push_back(fmt::format(
        "The mesh is {} units long, so it may be in millimetres. It was scaled to {} m to fit the tunnel. For its true "
        "size, set body.unit = mm.",
        format_number(own_length), format_number(body.length())));
  }
  if (const double part = body.fraction_inside(); part < 0.999) {
    found.push_back(
        fmt::format("Only {:.0f}% of the body's bounding box lies in the tunnel, which has a corner at the origin. "
                    "Set body.keeps_place = false to put it at body.position.",
                    std::floor(100 * part)));
  }
  // A parabolic inlet means a channel, whose walls are part of the problem.
  if (scales.has_wind() && scales.blockage() > (scales.wind().is_parabolic ? 0.25 : 0.1)) {
    found.push_back(fmt::format("The body blocks {:.0f}% of the tunnel, which raises its drag. Lower {}.",
                                100 * scales.blockage(), body.object().key("length")));
  }
  if (const Object& wall = body.object();
      !wall.is_stock && body.length() > 100 && !settings.word(wall.key("file")).empty() &&
      settings.word(wall.key("unit")) == "auto" && settings.number(wall.key("length")) == 0) {
    found.push_back(fmt::format("{} is {} m long. If its file is in millimetres, set {} = mm.", quote(wall.name),
                                format_number(body.length()), wall.key("unit")));
  }
  if (!scales.resolves_loads() && scales.is_rotor() && scales.has_wind())
    found.emplace_back("The cells miss the blades' boundary layers, so the torque and the power may be far too high.");
  if (!scales.resolves_loads()) {
    found.push_back(fmt::format(
        "The cells are too large for the body or its boundary layer, so {}. Cells of {:.3g} m would do: {}.",
        scales.has_wind() ? "its coefficients are undefined" : "they do not give the friction on it",
        scales.spacing_for_loads(), refinement_advice(scales, scales.wall_spacing() / scales.spacing_for_loads())));
  }
  return found;
}

std::string transfer_warning(const Scales& scales, double factor) {
  return fmt::format(
      "The cells are too large for the layers of heat or species on the walls, so what depends on those is undefined: "
      "{}.",
      scales.body != nullptr ? refinement_advice(scales, 1.05 * factor)
                             : "set " + resolution_advice(scales, 1.1 * factor));
}

std::vector<std::string> object_warnings(const Arrangement& arrangement) {
  const auto is_small = [&](const Body& body) {
    const Double3 size = body.size();
    return !body.object().is_stock && std::max({size.x, size.y, size.z}) < 3 * arrangement.domain.spacing;
  };
  const auto count = std::ranges::count_if(arrangement.bodies, is_small);
  if (count == 0) return {};
  return {fmt::format("The object {}{} under 3 cells across, and may be missed by the grid. Raise the resolution.",
                      quote(std::ranges::find_if(arrangement.bodies, is_small)->object().name),
                      count > 1 ? fmt::format(" and {} more are", count - 1) : " is")};
}

std::string divergence_advice(const Scales& scales) {
  const Settings& settings = scales.settings;
  if (settings.number("lattice_speed") > kDefaultLatticeSpeed)
    return "Lower lattice_speed, or set it to 0 to have it chosen";
  if (settings.number("acceleration") != 0) return "Raise speed to what the body force drives, or lower acceleration";
  if (settings.number("smagorinsky") < 0.1 || !is_regularised(settings))
    return "Set smagorinsky to 0.12 and collision to regularised, raise the resolution, or lower the Reynolds number";
  return "Set lattice_speed to 0.04, raise smagorinsky, or make the body smaller";
}

std::vector<Derived> derived_numbers(const Scales& scales) {
  const Int3 cells = scales.domain.root_grid().cells;
  std::vector<Derived> rows = {{"Reynolds number", format_number(scales.reynolds())},
                               {"Grid", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
                               {"Cell size", format_number(scales.domain.spacing) + " m"},
                               {"Stable step", format_number(scales.time_step) + " s"},
                               {"Lattice speed", format_number(lattice_speed(scales), 3)},
                               {"Relaxation time", format_number(scales.relaxation_time(), 7)}};
  if (scales.models_walls()) rows.push_back({"Boundary layers", "turbulent, by the wall model"});
  if (scales.has_heat()) {
    const double capacity = scales.settings.number("density") * scales.settings.number("heat.capacity");
    rows.push_back({"Rayleigh number", format_number(scales.rayleigh() * scales.heat_span)});
    rows.push_back({"Conductivity", format_number(scales.diffusivity() * capacity, 3) + " W/(m K)"});
  }
  if (scales.heat_axis() > 0 && scales.domain.grid.faces.low[scales.heat_axis()] == Boundary::Wall)
    rows.push_back({"Convection begins at", format_number(kOnsetBetweenWalls)});
  if (scales.walls.allowed > 0 && scales.walls.has_own_objects)
    rows.push_back({"Fastest wall", format_number(scales.walls.allowed) + " m/s"});
  if (scales.max_diffusivity() > 0 || !scales.has_wind())
    rows.push_back({"Viscosity", format_number(scales.viscosity()) + " m²/s"});
  if (scales.body == nullptr) return rows;
  const Double3 size = scales.body->size();
  rows.push_back({"Body", fmt::format("{:.3g} × {:.3g} × {:.3g} m", size.x, size.y, size.z)});
  if (scales.body->is_from_file()) rows.push_back({"One unit of the file", format_number(scales.body->scale()) + " m"});
  if (!scales.has_wind()) return rows;
  rows.push_back({"Reference area", format_number(scales.reference_area()) + " m²"});
  rows.push_back({"Blockage", format_number(100 * scales.blockage(), 2) + "%"});
  return rows;
}

}  // namespace dynascope::fluid
