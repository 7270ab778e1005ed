#include "sim/models/granular/configuration.h"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/models/granular/builtin_shapes.h"
#include "sim/models/granular/granular.h"
#include "sim/models/granular/stiffness.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;

constexpr double kSolidFraction = 0.58;
constexpr double kSiteClearance = 1.04;  // a site's width over the largest grain's

Material material_of(const Settings& settings, const std::string& prefix, const Stiffness& chosen) {
  const auto number = [&](const char* key) {
    return settings.schema().has(prefix + key) ? settings.number(prefix + key) : 0;
  };
  const auto stiffness = [&](const char* key, double minimum, double otherwise) {
    if (number(key) > 0 && number(key) < minimum)
      throw InputError(fmt::format("{}{} = {} is too soft. Use at least {}, or 0 to have it chosen", prefix, key,
                                   number(key), minimum));
    return number(key) > 0 ? number(key) : otherwise;
  };
  return {stiffness("young", 1e4, chosen.young),
          number("poisson"),
          stiffness("stiffness", 1, chosen.spring),
          number("restitution"),
          number("friction"),
          number("rolling"),
          number("cohesion")};
}

// The mean cube of a log-uniform size whose median is 1.
double mean_cube(double spread) {
  return spread == 1 ? 1 : (std::pow(spread, 1.5) - std::pow(spread, -1.5)) / (3 * std::log(spread));
}

Box box_of(const Settings& settings, const Object& object) {
  const Double3 half = settings.vector(object.key("size")) * 0.5;
  return {settings.vector(object.key("at")) - half, settings.vector(object.key("at")) + half};
}

bool has_main_wall(const Settings& settings) { return settings.schema().has("wall.own_material"); }

double shortest_side(const Box& box) { return std::min({box.size().x, box.size().y, box.size().z}); }

}  // namespace

Double3 gravity_of(const Settings& settings) {
  const double slope = settings.number("slope") * pi / 180;
  return Double3{std::sin(slope), 0, -std::cos(slope)} * settings.number("gravity");
}

std::string material_prefix(const Settings& settings, const Object& wall) {
  return !settings.flag(wall.key("own_material")) && has_main_wall(settings) ? "wall." : wall.key("");
}

Container container_of(const Setup& setup) {
  const Settings& settings = setup.settings;
  const bool has_mesh = setup.input && settings.word("input.role") != "grain";
  if (has_mesh && settings.word("container") == "none")
    throw InputError(setup.input->path.filename().string() +
                     " is the container, but container = none. Make it an object's file");
  if (has_mesh) return mesh_container(parse_mesh(*setup.input->bytes, setup.input->path), settings);
  return settings.word("container") == "none" ? Container{.kind = "none"} : builtin_container(settings);
}

Configuration::Configuration(const Setup& setup, Container container, const WallLayout& walls)
    : container_(std::move(container)), kinds_(setup.settings.objects_in_use("grain")) {
  if (kinds_.empty() || kinds_.size() > kMaxKinds)
    throw InputError(fmt::format(
        "there are {} kinds of grain, and there must be 1 to {}. Change `kinds`, or the objects with role = grain",
        kinds_.size(), kMaxKinds));
  const Settings& settings = setup.settings;
  const bool shapes_grains = setup.input && settings.word("input.role") == "grain";
  const Mesh mesh = shapes_grains ? parse_mesh(*setup.input->bytes, setup.input->path) : Mesh{};
  if (setup.rebuild == nullptr) {
    fit_domain(setup.first_settings, walls);
  } else {
    fit_domain(setup.first_settings, WallLayout(setup.first(), container_));
  }
  system_ = {container_.domain.low, container_.domain.high, container_.is_periodic};
  system_.expected = settings.integer("count");
  system_.walls = walls.meshes();
  system_.tracks_orientations = settings.flag("orientations");
  for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
    const std::string prefix = kinds_[kind].key("");
    system_.shapes.push_back(kind == 0 && shapes_grains ? Shape(mesh.vertices)
                                                        : builtin_shape(settings.word(prefix + "shape")));
    system_.densities.push_back(settings.number(prefix + "density"));
  }
  if (shapes_grains) {
    const Shape& shape = system_.shapes[0];
    container_.warnings.push_back(
        fmt::format("Grains are convex, so they take the shape of the input's hull, with any hollows filled. Its {} "
                    "corners keep {:.0f}% of that hull's volume.",
                    shape.corners.size(), 100 * shape.volume_kept));
  }
  check_sizes(settings, walls, setup.rebuild != nullptr);
  size_grains(settings);
  for (const WallLayout::Wall& wall : walls.walls()) {
    const std::string& name = wall.object.name;
    if (!wall.mesh.triangles.empty() && !settings.flag(wall.object.key("own_material")) &&
        has_main_wall(setup.first_settings) && !has_main_wall(settings))
      throw object_error(name,
                         "it has the material of 'wall', which must then stay. Give it its own, or open the wall");
    if (!wall.swept_bounds) continue;
    if (const double across = length(wall.size); setup.files.contains(name) && across < system_.smallest)
      throw object_error(name, fmt::format("it is {:.3g} m across, under half of a grain. Check its unit", across));
    if (setup.rebuild != nullptr)
      check_within_domain(wall.object, *wall.swept_bounds, length(container_.domain.size()));
  }
}

// A file in the wrong unit is the usual cause of a wall that dwarfs the rest.
void Configuration::check_sizes(const Settings& settings, const WallLayout& walls, bool is_domain_fixed) const {
  constexpr double kMaxRatio = 100;
  std::vector<std::pair<double, std::string>> sizes;
  for (const WallLayout::Wall& wall : walls.walls()) {
    if (!wall.mesh.triangles.empty()) sizes.emplace_back(length(wall.size), wall.object.name);
  }
  if (sizes.empty()) return;
  const auto [across, name] = std::ranges::max(sizes);
  const double grain = settings.number(kinds_[0].key("diameter"));
  if (is_domain_fixed ? across > kMaxRatio * length(container_.domain.size()) : grain > 0 && across > 1e4 * grain)
    throw object_error(name, fmt::format("it is {:.3g} m across, too large for {}. Check its unit", across,
                                         is_domain_fixed ? "the domain" : "grains of this diameter"));
}

std::vector<std::string> Configuration::warnings(const WallLayout& walls) const {
  std::vector<std::string> found = container_.warnings;
  const auto is_outside = [&](const Box& box, int axis) {
    const Box& domain = container_.domain;
    return container_.is_periodic[axis] == 0 &&
           (box.low[axis] < domain.low[axis] || box.high[axis] > domain.high[axis]);
  };
  for (const WallLayout::Wall& wall : walls.walls()) {
    const std::optional<Box>& box = wall.swept_bounds;
    if (!box || !(is_outside(*box, 0) || is_outside(*box, 1) || is_outside(*box, 2))) continue;
    found.push_back(
        fmt::format("{} reaches outside the domain, where grains are removed. Restart to fit the domain to it.",
                    quote(wall.object.name)));
    break;
  }
  return found;
}

void Configuration::check_within_domain(const Object& object, const Box& bounds, double reach) const {
  const Box& domain = container_.domain;
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.low[axis] - reach <= domain.high[axis] && bounds.high[axis] + reach >= domain.low[axis]) continue;
    throw object_error(object.name,
                       fmt::format("it lies outside the domain: along {} it is at {:.4g} m, and the domain reaches "
                                   "from {:.4g} to {:.4g} m. Check its `at` and its unit",
                                   "xyz"[axis], bounds.centre()[axis], domain.low[axis], domain.high[axis]));
  }
}

// The domain grows to hold the walls, sources and sinks. With a container, they must come near it.
void Configuration::fit_domain(const Settings& settings, const WallLayout& walls) {
  const std::vector<Object> sources = settings.objects_in_use("source");
  const bool has_container = !container_.walls.empty();
  if (!has_container && sources.empty())
    throw InputError("with container = none, grains need an object with role = source. Add one, or choose a container");
  std::vector<std::pair<Object, Box>> objects;
  for (const WallLayout::Wall& wall : walls.walls()) {
    if (wall.swept_bounds) objects.emplace_back(wall.object, *wall.swept_bounds);
  }
  const std::size_t wall_count = objects.size();
  const auto bounds_of = [&](std::size_t count) {
    Box all = has_container ? container_.domain : objects[0].second;
    for (std::size_t i = 0; i < count; ++i)
      all = {lower_corner(all.low, objects[i].second.low), upper_corner(all.high, objects[i].second.high)};
    return all;
  };
  for (const Object& source : sources) objects.emplace_back(source, box_of(settings, source));
  if (objects.empty()) return;
  for (const auto& [object, bounds] : has_container ? objects : decltype(objects)())
    check_within_domain(object, bounds, length(container_.domain.size()));
  if (!sources.empty()) {
    const auto side = [&](const Object& source) { return shortest_side(box_of(settings, source)); };
    container_.inlet = {box_of(settings, std::ranges::min(sources, {}, side))};
  }
  const Box all = bounds_of(objects.size());
  if (!has_container) {
    const Double3 size = bounds_of(wall_count).size();
    container_.volume =
        size.x * size.y * size.z > 0 ? 0.5 * size.x * size.y * size.z : all.size().x * all.size().y * all.size().z;
    container_.start = container_.inlet;
  }
  // Room for grains that bounce, and for those that fall to a sink.
  const double margin = 0.05 * length(all.size());
  Box wanted{all.low - Double3{margin, margin, 2 * margin}, all.high + Double3{margin, margin, margin}};
  for (const Object& sink : settings.objects_in_use("sink")) {
    const Double3 at = settings.vector(sink.key("at"));
    const Double3 nearest = lower_corner(upper_corner(at, wanted.low), wanted.high);
    if (!settings.word(sink.key("parent")).empty() ||
        length(at - nearest) > length(all.size()) + length(settings.vector(sink.key("size"))))
      continue;
    wanted = {lower_corner(wanted.low, box_of(settings, sink).low),
              upper_corner(wanted.high, box_of(settings, sink).high)};
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (container_.is_periodic[axis] != 0) continue;
    container_.domain.low[axis] = wanted.low[axis];
    container_.domain.high[axis] = wanted.high[axis];
  }
}

void Configuration::size_grains(const Settings& settings) {
  // First for a diameter of 1.
  const double given = settings.number(kinds_[0].key("diameter"));
  double numbers = 0;
  double parts = 0;
  double masses = 0;
  system_.smallest = HUGE_VAL;
  for (std::size_t kind = 0; kind < system_.shapes.size(); ++kind) {
    const std::string prefix = kinds_[kind].key("");
    const double own = settings.number(prefix + "diameter");
    if (own > 0 && given == 0)
      throw object_error(
          kinds_[kind].name,
          fmt::format("it has a diameter, so {} needs one too. Or give it a `size` instead", quote(kinds_[0].name)));
    const double size =
        own > 0 ? own / given
                : settings.number(prefix + "size") / (given > 0 ? 1 : settings.number(kinds_[0].key("size")));
    const double spread = settings.number(prefix + "spread");
    const double radius = size / 2 / system_.shapes[kind].equivalent_radius() / std::sqrt(spread);
    parts += settings.number(prefix + "share");
    masses += settings.number(prefix + "share") * system_.densities[kind];
    numbers += settings.number(prefix + "share") / (pi / 6 * size * size * size * mean_cube(spread));
    system_.sizes.push_back({static_cast<float>(numbers), static_cast<float>(radius), static_cast<float>(spread)});
    system_.smallest = std::min(system_.smallest, radius);
    system_.largest = std::max(system_.largest, radius * spread);
  }
  diameter_ = given;
  if (diameter_ == 0) {
    const double filling = std::cbrt(kSolidFraction * settings.number("fill") * container_.volume * numbers / parts /
                                     settings.integer("count"));
    const FeedRegion& tightest =
        settings.word("feed") == "once" && !container_.kind.empty() ? container_.start : container_.inlet;
    diameter_ = std::min(filling, shortest_side(tightest.box) / (3 * system_.largest));
    for (int axis = 0; axis < 3; ++axis) {
      if (system_.is_periodic[axis] != 0)
        diameter_ = std::min(diameter_, container_.domain.size()[axis] / (5 * system_.largest));
    }
  }
  if (diameter_ < 1e-5)
    throw InputError(
        fmt::format("grains {:.3g} m across are below the limit of 1e-5 m. Raise grain.diameter", diameter_));
  mean_grain_mass_ = masses / numbers * diameter_ * diameter_ * diameter_;
  system_.smallest *= diameter_;
  system_.largest *= diameter_;
  if (length(container_.domain.size()) > 2e4 * system_.smallest)
    throw InputError(
        fmt::format("the domain is over 10,000 times as wide as the smallest grain, of {:.3g} m. Raise grain.diameter",
                    2 * system_.smallest));
  for (SizeDistribution& sizes : system_.sizes) {
    sizes.cumulative_share = static_cast<float>(sizes.cumulative_share / numbers);
    sizes.smallest *= static_cast<float>(diameter_);
  }
}

double Configuration::grain_mass() const { return system_.densities[0] * pi / 6 * diameter_ * diameter_ * diameter_; }

Physics Configuration::physics(const Settings& settings, double object_speed) const {
  const Stiffness chosen = chosen_stiffness(settings, system_, object_speed);
  const double wall_young = std::max(1e9, settings.number(kinds_[0].key("young")) == 0 ? 100 * chosen.young : 0);
  Physics physics{settings.word("contact") == "hertz"};
  for (const Object& wall : settings.objects_in_use("wall"))
    physics.walls.push_back(material_of(settings, material_prefix(settings, wall), {wall_young}));
  double critical = HUGE_VAL;
  for (std::size_t kind = 0; kind < system_.shapes.size(); ++kind) {
    const Shape& shape = system_.shapes[kind];
    physics.materials.push_back(material_of(settings, kinds_[kind].key(""), chosen));
    // A polyhedron that is struck on a corner rotates, so its effective mass is lower.
    critical = std::min(critical, critical_step(physics.is_hertz, physics.materials.back(), system_.densities[kind],
                                                system_.sizes[kind].smallest * shape.equivalent_radius()) *
                                      std::sqrt(shape.inner_radius) * (shape.faces.empty() ? 1 : 0.8));
  }
  physics.time_step =
      settings.number("time_step") > 0 ? std::max(settings.number("time_step"), 1e-12) : kDefaultStep * critical;
  if (physics.time_step > kMaxStep * critical) {
    throw InputError(
        fmt::format("time_step = {} s is too long for these grains, which would fly apart. Use at most {:.3g} s, or 0 "
                    "to have it chosen",
                    physics.time_step, kMaxStep * critical));
  }
  physics.drag = settings.number("drag");
  physics.gravity = gravity_of(settings);
  return physics;
}

Inlet Configuration::sites_in(const FeedRegion& region, const char* name) const {
  constexpr double kMaxSites = 2e9;
  Inlet inlet{.largest = static_cast<float>(system_.largest)};
  inlet.low = region.box.low;
  inlet.size = region.box.size();
  inlet.cylinder_axis = region.cylinder_axis;
  const Double3 sites = inlet.size * (1 / (2 * kSiteClearance * system_.largest));
  if (shortest_side(region.box) < 2 * kSiteClearance * system_.largest) {
    throw InputError(fmt::format(
        "the largest grains are {:.3g} m across and need 4% more, too big for the {}, whose shortest side is {:.3g} m. "
        "Lower grain.diameter, or enlarge it",
        2 * system_.largest, name, shortest_side(region.box)));
  }
  if (sites.x * sites.y * sites.z > std::min(kMaxSites, 1e3 * static_cast<double>(system_.expected) + 1e7))
    throw InputError(
        fmt::format("the {} has room for {:.2g} grains, far more than count. Raise grain.diameter or count", name,
                    sites.x * sites.y * sites.z));
  inlet.sites = sites.as<int>();
  // With two sites across, all are corner sites. None lies wholly outside a round wall, so all are offered.
  if (inlet.cylinder_axis != kNone && inlet.sites[(inlet.cylinder_axis + 1) % 3] == 2) inlet.cylinder_axis = kNone;
  inlet.velocity_noise = static_cast<float>(0.2 * std::sqrt(9.81 * diameter_));
  return inlet;
}

Inlet Configuration::start() const { return sites_in(container_.start, "container"); }

Inlet Configuration::inlet(const Settings& settings, const Object& inlet) const {
  FeedRegion region = container_.inlet;
  const Box& domain = container_.domain;
  for (int axis = 0; axis < 3; ++axis) {
    if (system_.is_periodic[axis] != 0) continue;
    const double given = settings.vector(inlet.key("size"))[axis];
    const double half = std::min(given > 0 ? given : region.box.size()[axis], domain.size()[axis]) / 2;
    const double middle = clamp(region.box.centre()[axis] + settings.vector(inlet.key("shift"))[axis],
                                domain.low[axis] + half, domain.high[axis] - half);
    region.box.low[axis] = middle - half;
    region.box.high[axis] = middle + half;
  }
  Inlet sites = sites_in(region, "inlet");
  sites.velocity = {0, 0, -settings.single(inlet.key("speed"))};
  return sites;
}

Inlet Configuration::source(const Settings& settings, const Object& source) const {
  const FeedRegion region{box_of(settings, source), settings.word(source.key("shape")) == "cylinder" ? 2 : -1};
  const Box& domain = container_.domain;
  try {
    if (lower_corner(region.box.low, domain.low) != domain.low ||
        upper_corner(region.box.high, domain.high) != domain.high)
      throw InputError("it reaches outside the domain, which was fitted to the objects at the start. Move it back");
    Inlet inlet = sites_in(region, "source");
    inlet.velocity = settings.vector(source.key("velocity")).as<float>();
    return inlet;
  } catch (const InputError& error) {
    throw object_error(source.name, error.what());
  }
}

}  // namespace dynascope::granular
