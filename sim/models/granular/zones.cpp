#include "sim/models/granular/zones.h"

#include <fmt/format.h>

#include "sim/base/text.h"

namespace dynascope::granular {

void Zones::Tally::add(double time, double mass) {
  const double total = masses.back() + mass;
  std::shift_left(times.begin(), times.end(), 1);
  std::shift_left(masses.begin(), masses.end(), 1);
  times.back() = time;
  masses.back() = total;
}

Zones::Zones(const Settings& settings, const Configuration& configuration, const WallLayout& walls)
    : configuration_(configuration),
      walls_(walls),
      placed_(placed_zones(settings)),
      sink_count_(settings.objects_in_use("sink").size()) {
  for (const char* role : {"sink", "source"}) {
    for (const Object& object : settings.objects_in_use(role)) tally_names_.push_back(object.key(role));
  }
  tallies_.resize(tally_names_.size());
  apply(settings);
}

bool Zones::has_unused_source() const {
  return std::ranges::any_of(std::span(tallies_).subspan(sink_count_),
                             [](const Tally& tally) { return tally.masses.back() == 0; });
}

void Zones::start_new_tallies(double time) {
  for (Tally& tally : tallies_) {
    if (tally.times.back() == 0) tally.times.fill(time);
  }
}

void Zones::apply(const Settings& settings) {
  std::vector<Source> sources;
  for (const Object& source : settings.objects_in_use("source"))
    sources.push_back({source.name, configuration_.source(settings, source), settings.number(source.key("mass_flow"))});
  std::vector<Extents> shapes;
  for (const Object& object : placed_) {
    const bool is_sink = shapes.size() < sink_count_;
    const std::string shape = is_sink ? settings.word(object.key("shape")) : "box";
    const Double3 size = settings.vector(object.key("size"));
    shapes.push_back({size, shape == "box"        ? Region::Form::Box
                            : shape == "cylinder" ? Region::Form::Cylinder
                                                  : Region::Form::Sphere});
    // Sinks take their grains only now and then.
    if (const double thinnest = 4 * configuration_.system().largest;
        is_sink && std::min({size.x, size.y, size.z}) < thinnest)
      throw object_error(
          object.name,
          fmt::format("grains could pass through so thin a sink. Make each side {:.3g} m or more", thinnest));
    if (!object.is_stock && settings.word(object.key("parent")).empty())
      configuration_.check_within_domain(
          object, Box{settings.vector(object.key("at")), settings.vector(object.key("at"))}, length(size) / 2);
  }
  sources_ = std::move(sources);
  shapes_ = std::move(shapes);
}

void Zones::update(ParticleSystem& system, const Clock& clock, double elapsed, Index room, std::uint64_t seed) {
  for (std::size_t k = 0; k < sink_count_; ++k)
    tallies_[k].add(clock.time(), static_cast<double>(system.remove_in(region(k)).mass) * system.mass_unit());
  const double grain_mass = configuration_.mean_grain_mass();
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    const Source& source = sources_[k];
    Tally& tally = tallies_[sink_count_ + k];
    // What a crowded source could not place is made up for only over the next few updates.
    const double due = source.mass_flow * elapsed;
    const double backlog = 20 * due + 2 * grain_mass;
    tally.is_crowded = tally.owed > backlog && room > 0 ? 1 : 0;
    tally.owed = std::min(tally.owed, backlog) + due;
    // Each source may have its share of the room.
    const double share = std::ceil(static_cast<double>(room) / static_cast<double>(sources_.size() - k));
    const auto wanted = static_cast<Index>(source.mass_flow > 0 ? std::min(share, tally.owed / grain_mass) : share);
    const Index insertion = clock.step + (static_cast<Index>(k + 1) << 40U);
    const Amount added = wanted > 0 ? system.feed(source.inlet, wanted, true, seed, insertion) : Amount{};
    const double mass = static_cast<double>(added.mass) * system.mass_unit();
    room -= added.count;
    tally.owed = source.mass_flow > 0 ? tally.owed - mass : 0;
    tally.add(clock.time(), mass);
  }
}

void Zones::list_state(StateVisitor& visitor) {
  if (!tallies_.empty())
    visitor.object_rows("zone_tallies", tallies_[0].times.data(), sizeof(Tally) / sizeof(double), tally_names_);
}

std::vector<double> Zones::metrics(const Object& object, const ParticleSystem& system) const {
  const std::size_t index =
      object.role->name == "source"
          ? sink_count_ + (std::ranges::find(sources_, object.name, &Source::name) - sources_.begin())
          : std::ranges::find(placed_, object.name, &Object::name) - placed_.begin();
  if (object.role->name != "meter") return {tallies_[index].masses.back(), tallies_[index].rate()};
  // The flow along each of its axes is the mean over all cuts across the box.
  const Region box = region(index);
  if (box.size.x * box.size.y * box.size.z == 0) return {kUndefined, kUndefined, kUndefined, kUndefined};
  const auto [mass, momentum] =
      reduce(system.executor(), system.count(),
             ReadMeter{system.grains(), box, walls_.kinematics().velocity(walls_.walls().size() + index)});
  const Double3 along = box.pose.rotation.transpose_times(momentum);
  return {mass, along.x / box.size.x, along.y / box.size.y, along.z / box.size.z};
}

std::vector<std::string> Zones::warnings() const {
  std::vector<std::string> found;
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    if (tallies_[sink_count_ + k].is_crowded != 0)
      found.push_back(fmt::format(
          "The source {} has no room for its mass_flow. Enlarge it, raise its velocity, or move it clear of walls.",
          quote(sources_[k].name)));
  }
  return found;
}

}  // namespace dynascope::granular
