#include "sim/models/angiogenesis/initial_condition.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/random.h"
#include "kernels/vasculature/sprouting.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/measured_vessels.h"
#include "sim/models/angiogenesis/roles.h"
#include "sim/scene/objects.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

// Of a bed's edges. A junction then has 3.3 vessels on average, near the 3 of real capillaries.
constexpr float kBedDensity = 0.55F;

// Along a parabola whose middle lies `bend` from that of the straight line.
void add_curve(NetworkBuilder& plan, Segment ends, Float3 bend, int pieces, float radius, int source) {
  const Float3 from = plan.nodes[ends.from].position;
  const Float3 run = plan.nodes[ends.to].position - from;
  for (int k = 1, last = ends.from; k <= pieces; ++k) {
    const float t = static_cast<float>(k) / static_cast<float>(pieces);
    const int next = k == pieces ? ends.to : plan.add_node(from + run * t + bend * (4 * t * (1 - t)));
    plan.add_tube(std::exchange(last, next), next, radius, source);
  }
}

int pieces_for(float length) { return std::max(static_cast<int>(std::lround(length / kTipSegmentLength)), 2); }

Float3 across(Float3 bend, Float3 run) { return bend - run * (dot(bend, run) / dot(run, run)); }

NetworkBuilder parent_vessels(const Settings& settings, const Grid& grid) {
  NetworkBuilder plan;
  int source = 0;
  for (const Object& vessel : settings.objects_in_use("parent")) {
    const Float3 from = place_of(settings, vessel, kInletKeys, grid);
    const Float3 to = place_of(settings, vessel, kOutletKeys, grid);
    if (length(to - from) < 1)
      throw object_error(vessel.name, "its inlet and outlet are the same place, so it has no length. Move one");
    const Float3 bend = across(position_in(grid, settings.vector(vessel.key("bend"))), to - from);
    const Segment ends{plan.add_node(from), plan.add_node(to)};
    plan.set_boundary_pressure(ends.from, settings.single(vessel.key("inlet")));
    plan.set_boundary_pressure(ends.to, settings.single(vessel.key("outlet")));
    add_curve(plan, ends, bend, pieces_for(length(to - from) + length(bend)), settings.single(vessel.key("radius")),
              source++);
  }
  for (Tube& tube : plan.tubes) tube.is_fixed = 1;
  return plan;
}

CapillaryBed bed_of(const Settings& settings, const Grid& grid) {
  const Double3 size = grid.size().as<double>();
  const Int3 sites = (size * (1 / settings.number("bed.spacing")) + Double3{1.5, 0.5, 0.5}).as<int>();
  return {upper_corner(sites, Int3{2, 1, 1}), size, settings.number("bed.radius"), settings.number("inlet_pressure"),
          settings.number("outlet_pressure")};
}

}  // namespace

Grid grid_over(Double3 size, int resolution) {
  const double spacing = std::max({size.x, size.y, size.z}) / resolution;
  return {upper_corner((size * (1 / spacing) + Double3{0.5, 0.5, 0.5}).as<int>(), Int3{1, 1, 1}),
          static_cast<float>(spacing)};
}

double initial_tube_count(const Settings& settings) {
  if (settings.word("network") != "bed") return 0;
  const CapillaryBed bed = bed_of(settings, grid_over(settings.vector("tissue.size"), settings.integer("resolution")));
  return 3 * kBedDensity * static_cast<double>(cell_count(bed.sites)) *
         pieces_for(1.2F * settings.single("bed.spacing"));
}

NetworkBuilder capillary_bed(const CapillaryBed& bed, std::uint64_t seed) {
  const Float3 pitch =
      Double3{bed.size.x / (bed.sites.x - 1), bed.size.y / bed.sites.y, bed.size.z / bed.sites.z}.as<float>();
  const auto jitter = [&](const RandomWords& random) {
    return Float3{(random.uniform(1) - 0.5F) * pitch.x, (random.uniform(2) - 0.5F) * pitch.y,
                  (random.uniform(3) - 0.5F) * pitch.z};
  };
  const auto is_open = [&](Int3 p) { return p.x == 0 || p.x == bed.sites.x - 1; };
  NetworkBuilder plan;
  std::vector<int> numbers(cell_count(bed.sites), kNone);
  const auto node_at = [&](Int3 p) {
    const Index i = cell_index(bed.sites, p);
    if (numbers[i] != kNone) return numbers[i];
    Float3 shift = jitter(draw(seed, Stream::BedNode, 3, i)) * 0.7F;
    if (is_open(p)) shift.x = 0;
    const Float3 site = p.as<float>() + Float3{0, 0.5F, 0.5F};
    numbers[i] = plan.add_node(Float3{site.x * pitch.x, site.y * pitch.y, site.z * pitch.z} + shift);
    if (is_open(p))
      plan.set_boundary_pressure(numbers[i], static_cast<float>(p.x == 0 ? bed.inlet_pressure : bed.outlet_pressure));
    return numbers[i];
  };
  int source = 0;
  for (Index i = 0; i < cell_count(bed.sites); ++i) {
    const Int3 p = cell_at(bed.sites, i);
    for (int axis = 0; axis < 3; ++axis) {
      const RandomWords random = draw(seed, Stream::BedNode, axis, i);
      const float chance = random.uniform(0) / kBedDensity;
      if (chance >= 1 || !contains(bed.sites, p + unit_step(axis)) || (axis > 0 && is_open(p))) continue;
      const Segment ends{node_at(p), node_at(p + unit_step(axis))};
      const Float3 run = plan.nodes[ends.to].position - plan.nodes[ends.from].position;
      const auto radius = static_cast<float>(bed.radius) * (0.7F + 0.6F * chance);
      add_curve(plan, ends, across(jitter(random) * 0.35F, run), bed.is_curved ? pieces_for(1.1F * length(run)) : 1,
                radius, source++);
    }
  }
  return plan;
}

InitialCondition initial_condition(const Setup& setup) {
  const Settings& settings = setup.settings;
  if (setup.input) {
    InitialCondition measured = measured_vessels(*setup.input, settings);
    if (!std::ranges::all_of(settings.objects_in_use("parent"), &Object::is_stock))
      measured.warnings.emplace_back("The input's network takes the place of the scene's parent vessels.");
    return measured;
  }
  const Grid grid = grid_over(settings.vector("tissue.size"), settings.integer("resolution"));
  if (settings.word("network") == "parents") return {grid, {}, parent_vessels(settings, grid)};
  if (initial_tube_count(settings) > Network::kMaxTubes / 2.0) {
    throw InputError(fmt::format(
        "this bed would have {:.0f} segments, and the limit is {}. Raise bed.spacing, or shrink tissue.size",
        initial_tube_count(settings), Network::kMaxTubes / 2));
  }
  return {grid, {}, capillary_bed(bed_of(settings, grid), setup.seed)};
}

}  // namespace dynascope::angiogenesis
