#include "sim/models/fluid/species_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/time_mean.h"
#include "sim/models/fluid/roles.h"

namespace dynascope::fluid {
namespace {

using Kind = SpeciesCondition::Kind;

constexpr Index kReadings = 3;

// The largest concentration that is given, or a rough guess at what a flux brings about.
double scale_of(const Settings& settings, const std::string& species, std::span<const GivenCondition> conditions) {
  double scale = std::max(settings.number(species + ".initial"), ambient_of(settings, species));
  for (const GivenCondition& condition : conditions)
    scale = std::max(scale, std::abs(condition.value) / (condition.kind == Kind::Flux ? 0.01 : 1));
  return scale > 0 ? scale : 1;
}

// As long as advection and diffusion together allow.
int interval_for(const Scales& scales) {
  constexpr double kMaxCourant = 0.33;
  constexpr double kMaxDiffusion = 0.04;
  int steps = Transport::kMaxInterval;
  while (steps > 1 && (steps * scales.fastest_speed() / scales.unit_speed() > kMaxCourant ||
                       steps * scales.in_lattice(scales.max_diffusivity()) > kMaxDiffusion))
    steps /= 2;
  return steps;
}

SpeciesBalance::Contact sum_over_parts(std::span<const SpeciesBalance::Contact> contacts, const ObjectSet& objects,
                                       std::size_t body) {
  SpeciesBalance::Contact sum;
  for (int part = objects.first_part(body); part < objects.first_part(body + 1); ++part) sum.add(contacts[part], 1);
  return sum;
}

void set_faces(Species& species, const Scales& scales, float ambient, int heat_axis) {
  const Faces& faces = scales.domain.grid.faces;
  for (int axis = 0; axis < 3; ++axis) {
    const double wind = scales.has_wind() ? wind_axes(scales.settings)[0][axis] : 0;
    const auto condition = [&](Boundary face, bool is_upstream) -> SpeciesCondition {
      if (face != Boundary::Inlet && face != Boundary::Open) return {};
      return {face == Boundary::Inlet || is_upstream ? Kind::Value : Kind::Inflow, ambient};
    };
    species.low[axis] = condition(faces.low[axis], wind > 0);
    species.high[axis] = condition(faces.high[axis], wind < 0);
    if (axis != heat_axis) continue;
    species.low[axis] = {Kind::Value, 1};
    if (faces.high[axis] != Boundary::Outlet) species.high[axis] = {Kind::Value, 0};
  }
}

}  // namespace

std::vector<Quantity> heat_metrics() {
  return {{"nusselt", "Nusselt number"},
          {"wall_nusselt", "Nusselt number, hot wall"},
          {"mean_temperature", "Mean temperature", "K"}};
}

SpeciesSet::SpeciesSet(const Setup& setup, const Arrangement& arrangement, const ObjectSet& objects,
                       RefinedLattice& lattice)
    : arrangement_(arrangement),
      objects_(objects),
      lattice_(lattice),
      history_("species_reading", kReadings * std::ssize(species_names(setup.settings))) {
  const Settings& at_start = setup.first_settings;
  std::vector<float> initial;
  for (const std::string& name : species_names(setup.settings)) {
    species_.push_back({name});
    initial.push_back(0);
    if (name == kHeat || name == kDye) continue;
    Conditions given;
    for (const Object& object : at_start.objects_in_use()) {
      if (is_solid(object) || is_opening(object)) given.push_back(condition_of(at_start, object, name, {}));
    }
    species_.back().scale = scale_of(at_start, name, given);
    initial.back() = static_cast<float>(at_start.number(name + ".initial") / species_.back().scale);
  }
  if (empty()) return;
  if (species_.size() > kMaxSpecies)
    throw InputError(fmt::format("there are more species than the limit of {}", kMaxSpecies));
  apply(setup.settings);
  lattice.add_species(initial);
  balance_.emplace(lattice);
}

void SpeciesSet::start(const Scales& scales, std::uint32_t seed) {
  if (scales.heat_axis() < 0) return;
  Lattice& root = lattice_.root();
  for_each_cell(root.executor(), root.own(),
                InitialiseConduction{root.stored().map(), scales.heat_axis(),
                                     scales.settings.single("heat.disturbance"), seed, root.transport()->values(0)});
  lattice_.refine_species();
}

std::vector<SpeciesSet::Conditions> SpeciesSet::conditions_for(const Settings& settings) const {
  std::vector<Conditions> all;
  for (const One& one : species_) {
    Conditions& own = all.emplace_back();
    const GivenCondition common = common_condition(settings, one.name);
    for (const Body& body : objects_.bodies()) own.push_back(condition_of(settings, body.object(), one.name, common));
    own.push_back(common);
    for (const OpeningPlace& place : arrangement_.openings.places)
      own.push_back(condition_of(settings, place.object, one.name, common));
  }
  return all;
}

void SpeciesSet::apply(const Settings& settings) {
  conditions_ = conditions_for(settings);
  heat_span_ = std::max(heat_span_, given_heat_span(settings));
}

SpeciesSet::Units SpeciesSet::units(std::size_t species, const Settings& settings) const {
  if (species_[species].name == kHeat) return {0, settings.number("heat.cold"), settings.number("heat.difference")};
  return {static_cast<int>(species), 0, species_[species].scale};
}

std::optional<SpeciesSet::Units> SpeciesSet::units_of(const std::string& name, const Settings& settings) const {
  const auto found = std::ranges::find(species_, name, &One::name);
  if (found == species_.end()) return std::nullopt;
  Units own = units(found - species_.begin(), settings);
  const auto walls = std::span(conditions_[own.species]).first(std::max<std::size_t>(objects_.bodies().size(), 1));
  const auto is_like_first = [&](GivenCondition other) {
    return other.kind == Kind::Value && other.value == walls[0].value;
  };
  own.in_solids = name == kHeat || name == kDye ? own.offset : settings.number(name + ".initial");
  if (std::ranges::all_of(walls, is_like_first)) own.in_solids = walls[0].value;
  return own;
}

double SpeciesSet::capacity(std::size_t species, const Settings& settings) const {
  const bool is_heat = species_[species].name == kHeat;
  return units(species, settings).scale * (is_heat ? settings.number("density") * settings.number("heat.capacity") : 1);
}

Species SpeciesSet::in_lattice(std::size_t species, const Scales& scales) const {
  constexpr int kStreaks = 7;
  const Settings& settings = scales.settings;
  const std::string& name = species_[species].name;
  const Units own = units(species, settings);
  const auto stored = [&](GivenCondition given) -> SpeciesCondition {
    if (given.kind == Kind::Insulated) return {};
    return {given.kind, static_cast<float>(given.kind == Kind::Flux
                                               ? given.value / capacity(species, settings) / scales.unit_speed()
                                               : (given.value - own.offset) / own.scale)};
  };
  Species made{static_cast<float>(scales.in_lattice(diffusivity_of(settings, name, scales.viscosity())))};
  set_faces(made, scales, stored({Kind::Value, ambient_of(settings, name)}).value,
            name == kHeat ? scales.heat_axis() : -1);
  if (name == kDye && settings.word("dye.source") == "streaks" && (scales.has_wind() || !scales.has_openings()))
    made.streaks.count = kStreaks;
  const Conditions& given = conditions_[species];
  const std::size_t bodies = objects_.bodies().size();
  for (std::size_t i = 0; i < bodies; ++i) made.sources.resize(objects_.first_part(i + 1), stored(given[i]));
  // A lattice with no body still numbers one.
  made.sources.resize(lattice_.root().walls().bodies());
  for (std::size_t i = bodies; i < given.size(); ++i) made.sources.push_back(stored(given[i]));
  return made;
}

void SpeciesSet::send(const Scales& scales) {
  if (empty()) return;
  std::vector<Species> all;
  all.reserve(species_.size());
  for (std::size_t i = 0; i < species_.size(); ++i) all.push_back(in_lattice(i, scales));
  lattice_.set_species(all, interval_for(scales));
}

std::array<double, 3> SpeciesSet::readings(std::size_t species, const SpeciesBalance::Totals& totals) {
  const std::vector<SpeciesBalance::Contact> contacts = balance_->contacts(static_cast<int>(species));
  std::array<double, 3> found{0, 0, arrangement_.domain.grid.faces.are_closed() ? totals.mean() : 0};
  for (const SpeciesBalance::Contact& contact : contacts) found[0] += std::abs(contact.rate);
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    const SpeciesBalance::Contact sum = sum_over_parts(contacts, objects_, i);
    if (conditions_[species][i].kind == Kind::Flux && sum.weight > 0) found[1] += std::abs(sum.weighted / sum.weight);
  }
  return found;
}

bool SpeciesSet::before_step(const Clock& clock) {
  const std::vector<SpeciesBalance::Totals> totals =
      balance_ ? balance_->before_step(clock.step) : std::vector<SpeciesBalance::Totals>();
  if (totals.empty() || clock.step % SpeciesBalance::kMaxInterval != 0) return false;
  for (std::size_t i = 0; i < totals.size(); ++i) species_[i].least = totals[i].least;
  std::vector<double> all;
  for (std::size_t i = 0; i < totals.size(); ++i) std::ranges::copy(readings(i, totals[i]), std::back_inserter(all));
  history_.add(clock.time(), all);
  // With room, so that the time step changes only now and then.
  const double span = totals[0].most - totals[0].least;
  if (species_[0].name != kHeat || span <= 1.2 * heat_span_) return false;
  heat_span_ = 1.2 * span;
  return true;
}

void SpeciesSet::paint(std::span<const Capsule> capsules, double value) {
  if (empty()) return;
  lattice_.paint(0, capsules, static_cast<float>(std::clamp(value, 0.0, 1.0)));
  restart_balance();
}

void SpeciesSet::restart_means(double time) { history_.restart(time); }

void SpeciesSet::restart_balance() {
  if (balance_) balance_->restart();
}

void SpeciesSet::list_state(StateVisitor& visitor) {
  if (!balance_) return;
  OptionalVisitor added(visitor);
  balance_->list_state(added);
  history_.list_state(added);
  added.value("heat_span", heat_span_);
}

bool SpeciesSet::have_settled(double share) const {
  // What is being flushed out has settled once this little of its scale is left.
  constexpr double kNegligible = 1e-4;
  for (Index i = 0; i < kReadings * std::ssize(species_); ++i) {
    const TimeMean mean(history_.column(i));
    if (!mean.has_settled(share * std::max(std::abs(mean.mean), kNegligible))) return false;
  }
  return true;
}

double SpeciesSet::refinement_needed(std::size_t species, const Scales& scales) const {
  const auto bodies = std::span(conditions_[species]).first(objects_.bodies().size());
  if (std::ranges::none_of(bodies, &GivenCondition::passes)) return 0;
  return scales.refinement_for_transfer(diffusivity_of(scales.settings, species_[species].name, scales.viscosity()));
}

double SpeciesSet::refinement_needed(const Scales& scales) const {
  double factor = 0;
  for (std::size_t i = 0; i < species_.size(); ++i) factor = std::max(factor, refinement_needed(i, scales));
  return factor;
}

std::vector<std::string> SpeciesSet::warnings(const Settings& settings) const {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < species_.size(); ++i) {
    if (const Units own = units(i, settings); own.offset + own.scale * species_[i].least < 0)
      found.push_back(fmt::format("{} has fallen below 0, since a wall's flux takes more than the fluid brings.",
                                  species_[i].name));
  }
  return found;
}

std::vector<double> SpeciesSet::nusselt_numbers(const Scales& scales) const {
  const int axis = scales.heat_axis();
  if (axis < 0) return {kUndefined, kUndefined};
  Lattice& root = lattice_.root();
  const auto sums = reduce_flow(root.executor(), root.reader(), SumHeatFlux{root.transport()->values(0), axis});
  const double across = root.cells()[axis];
  const auto cells = static_cast<double>(cell_count(root.cells()));
  const double diffusivity = scales.in_lattice(scales.diffusivity()) / lattice_.blocks()[0].region.stride();
  return {1 + sums.advected / cells * across / diffusivity, sums.wall_gradient * across * across / cells};
}

void SpeciesSet::add_contacts(std::size_t species, const Scales& scales, Metrics& metrics) {
  const std::vector<SpeciesBalance::Contact> contacts = balance_->contacts(static_cast<int>(species));
  const Conditions& given = conditions_[species];
  const Units own = units(species, scales.settings);
  const double unit_rate = capacity(species, scales.settings) * scales.unit_flow();
  const double if_resolved = refinement_needed(species, scales) <= 1 ? 1 : kUndefined;
  const auto add = [&](const Object& object, SpeciesBalance::Contact sum, double of_value, double of_rate) {
    std::vector<double>& values = metrics.of_objects[object.name];
    values.push_back((own.offset + own.scale * sum.weighted / sum.weight) * of_value);
    values.push_back(sum.rate * unit_rate * of_rate + 0);
  };
  bool has_fixed_wall = false;
  for (std::size_t i = 0; i < objects_.bodies().size(); ++i) {
    const bool is_fixed = given[i].kind == Kind::Value;
    add(objects_.bodies()[i].object(), sum_over_parts(contacts, objects_, i), is_fixed ? 1 : if_resolved,
        is_fixed ? if_resolved : 1);
    has_fixed_wall |= is_fixed;
  }
  for (std::size_t i = lattice_.root().walls().bodies() + 1; const OpeningPlace& place : arrangement_.openings.places) {
    const double if_known = has_fixed_wall && !place.is_inlet() ? if_resolved : 1;
    add(place.object, contacts[i++], if_known, place.is_inlet() ? 1 : -if_known);
  }
}

SpeciesSet::Metrics SpeciesSet::metrics(const Scales& scales) {
  Metrics found;
  for (std::size_t i = 0; i < species_.size(); ++i) {
    add_contacts(i, scales, found);
    const std::string& name = species_[i].name;
    if (name == kDye) continue;
    const SpeciesBalance::Totals totals = balance_->totals(static_cast<int>(i));
    const Units own = units(i, scales.settings);
    const double mean = own.offset + own.scale * totals.mean();
    if (name == kHeat) {
      found.of_heat = nusselt_numbers(scales);
      found.of_heat.push_back(mean);
    } else {
      found.of_objects[name] = {mean, own.scale * totals.spread.deviation(), own.scale * totals.least,
                                own.scale * totals.most};
    }
  }
  return found;
}

}  // namespace dynascope::fluid
