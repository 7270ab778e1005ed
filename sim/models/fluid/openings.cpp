#include "sim/models/fluid/openings.h"

#include <fmt/format.h>

#include <numbers>

#include "sim/base/text.h"
#include "sim/base/time_mean.h"

namespace dynascope::fluid {
namespace {

constexpr double kBalance = 1e-3;

// Makes a laminar profile flatter, up to about the seventh-root law.
float profile_exponent(double reynolds) {
  return static_cast<float>(std::lerp(1.0, 1 / 6.0, std::clamp((reynolds - 2300) / (4000 - 2300), 0.0, 1.0)));
}

}  // namespace

std::vector<Quantity> through_flow_metrics() {
  return {{.name = "pressure_drop", .label = "Pressure drop", .unit = "Pa", .is_headline = true},
          {"mean_pressure_drop", "Mean pressure drop", "Pa"},
          {"mean_pressure_drop_error", "± of mean pressure drop", "Pa"},
          {"flow_rate", "Flow in", "m³/s"},
          {"flow_imbalance", "Flow out over flow in, less 1"}};
}

std::vector<Quantity> opening_metrics() {
  return {{"flow_rate", "flow rate", "m³/s"},           {"pressure", "pressure", "Pa"},
          {"mean_flow_rate", "mean flow rate", "m³/s"}, {"mean_flow_rate_error", "± of mean flow rate", "m³/s"},
          {"mean_pressure", "mean pressure", "Pa"},     {"mean_pressure_error", "± of mean pressure", "Pa"}};
}

Openings::Openings(const OpeningPlan& plan, const Domain& domain, const Settings& settings, Lattice& lattice,
                   bool walls_move)
    : plan_(plan),
      domain_(domain),
      lattice_(lattice),
      grid_(plan, domain, lattice, walls_move),
      controls_(plan.places.size()),
      // Sound crosses the domain twice in this time.
      start_steps_(settings.flag("smooth_start") ? std::max<Index>(Index{4} * domain.resolution(), 200) : 0),
      sample_ticks_(std::max<Index>(domain.resolution() / 64, 1)),
      history_("opening_reading", 2 * std::ssize(plan.places) + 1) {
  apply(settings, {});
}

std::vector<Drive> Openings::drives_for(const Settings& settings) const {
  std::vector<Drive> drives;
  for (std::size_t i = 0; i < plan_.places.size() && grid_.obstacle().empty(); ++i)
    drives.emplace_back(settings, plan_.places[i], grid_.raster(i), domain_);
  return drives;
}

std::string Openings::imbalance_of(const std::vector<Drive>& drives, double from, double span) const {
  const int samples = span > 0 && std::ranges::any_of(drives, &Drive::varies_in_time) ? 61 : 1;
  for (std::size_t first = 0; first < drives.size() && domain_.grid.faces.are_closed(); ++first) {
    std::vector<const Drive*> joined;
    for (std::size_t i = first; i < drives.size(); ++i) {
      if (grid_.chamber(i) == static_cast<int>(first)) joined.push_back(&drives[i]);
    }
    if (std::ranges::any_of(joined, &Drive::has_pressure)) continue;
    for (int k = 0; k < samples; ++k) {
      std::array<double, 2> flows{};
      for (const Drive* drive : joined) {
        const double inflow = drive->inflow(from + span * k / samples);
        flows[inflow > 0 ? 0 : 1] += std::abs(inflow);
      }
      if (std::abs(flows[0] - flows[1]) <= kBalance * flows[0]) continue;
      const bool is_cut_off = joined.size() < drives.size();
      return fmt::format("the flows cannot balance: {} m³/s enters the fluid at {}{}, and {} leaves. {}",
                         format_number(flows[0]), quote(joined[0]->name()),
                         joined.size() > 1 ? " and the openings that it reaches" : "", format_number(flows[1]),
                         is_cut_off ? "A wall, or a passage narrower than a cell, cuts the others off"
                                    : "Add an outlet, or give one a pressure");
    }
  }
  return "";
}

void Openings::check(const Settings& settings, const Clock& clock) const {
  const std::vector<Drive> drives = drives_for(settings);
  const OpeningSpeeds speeds = speeds_of(drives, settings, domain_.resolution() * domain_.spacing, clock.time());
  std::ignore = imbalance_of(drives, clock.time(), speeds.horizon);
}

void Openings::apply(const Settings& settings, const Clock& clock) {
  std::vector<Drive> drives = drives_for(settings);
  const double length = domain_.resolution() * domain_.spacing;
  const OpeningSpeeds speeds = speeds_of(drives, settings, length, clock.time());
  imbalance_ = imbalance_of(drives, clock.time(), speeds.horizon);
  const OpeningSpeeds before = std::exchange(speeds_, speeds);
  speeds_.measured_top = before.measured_top;
  speeds_.throat = before.throat;
  speeds_.stride_at_top = before.stride_at_top;
  drives_ = std::move(drives);
  has_profiles_ = has_areas_ = false;
}

double Openings::gauge(double time) const {
  if (!domain_.grid.faces.are_closed()) return 0;
  for (const bool is_inlet : {false, true}) {
    for (const Drive& drive : drives_) {
      if (drive.has_pressure() && drive.is_inlet() == is_inlet) return drive.value(time);
    }
  }
  return 0;
}

void Openings::choose_profiles(const Scales& scales) {
  profiles_.assign(grid_.points(), {1, 1});
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const Drive& drive = drives_[i];
    const bool is_developed = scales.settings.word(drive.name() + ".profile") == "developed";
    if (!is_developed || drive.varies_in_space() || (drive.has_pressure() && !drive.is_inlet())) continue;
    const double speed =
        drive.has_pressure() || drive.varies_in_time() ? speeds_.mean : std::abs(drive.inflow(0)) / drive.area();
    const float exponent = profile_exponent(speed * drive.diameter() / scales.viscosity());
    for (int at = grid_.frame(i).first; const float laminar : grid_.raster(i).developed_profile())
      profiles_[at++] = {std::pow(laminar, exponent), std::pow(laminar, exponent)};
  }
  lattice_.openings().set_profiles(profiles_);
}

void Openings::note_areas(const std::vector<OpeningSums>& sums) {
  for (std::size_t i = 0; i < drives_.size(); ++i)
    controls_[i] = {controls_[i].bias, sums[i].area.value(), sums[i].profile_flow.value()};
}

void Openings::send_profiles(const std::array<double, 2>& times) {
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const OpeningFrame& frame = grid_.frame(i);
    for (int k = 0; k < frame.width * frame.height && drives_[i].varies_in_space(); ++k) {
      const Double3 place = domain_.in_metres(frame.position(frame.first + k).as<double>());
      const auto speed = [&](double time) {
        return grid_.raster(i).insets()[k] >= 0 ? static_cast<float>(drives_[i].value(time, place)) : 0;
      };
      profiles_[frame.first + k] = {speed(times[0]), speed(times[1])};
    }
  }
  lattice_.openings().set_profiles(profiles_);
}

std::vector<double> Openings::targets(double time) const {
  if (const std::string imbalance = vary_in_time() && imbalance_.empty() ? imbalance_of(drives_, time, 0) : "";
      !imbalance.empty())
    throw InputError(fmt::format("at t = {} s {}", format_number(time), imbalance));
  std::vector<double> values;
  // Of each chamber. Where nothing has a pressure, the outflows are made to match the inflows exactly.
  std::map<int, std::array<double, 3>> in_out_free;
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const Drive& drive = drives_[i];
    values.push_back(drive.has_pressure() ? drive.value(time) - gauge(time) : drive.inflow(time));
    in_out_free[grid_.chamber(i)][drive.has_pressure() ? 2
                                  : values[i] > 0      ? 0
                                                       : 1] += drive.has_pressure() ? 1 : std::abs(values[i]);
  }
  for (std::size_t i = 0; i < drives_.size() && domain_.grid.faces.are_closed(); ++i) {
    const auto [in, out, free] = in_out_free[grid_.chamber(i)];
    if (free == 0 && values[i] < 0) values[i] *= in / out;
  }
  return values;
}

double Openings::start_share(Index step) const {
  const double t = step < start_steps_ ? static_cast<double>(step) / static_cast<double>(start_steps_) : 1;
  return t * t * (3 - 2 * t);
}

void Openings::send(const Scales& scales, const Clock& clock) {
  using enum OpeningDrive::Kind;
  if (empty()) return;
  if (!std::exchange(has_profiles_, true)) choose_profiles(scales);
  if (!std::exchange(has_areas_, true)) note_areas(lattice_.measure_openings());
  const Index first = clock.step / kTick * kTick;
  const std::array times{std::max(clock.time_at(first), 0.0), clock.time_at(first + kTick)};
  const std::array shares{start_share(first), start_share(first + kTick)};
  const std::array wanted{targets(times[0]), targets(times[1])};
  if (std::ranges::any_of(drives_, &Drive::varies_in_space)) send_profiles(times);
  std::vector<OpeningDrive> sent;
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const Drive& drive = drives_[i];
    const Control& control = controls_[i];
    const auto value = [&](int end) {
      if (drive.has_pressure()) return 3 * (wanted[end][i] * shares[end] + control.bias) / scales.unit_pressure();
      if (drive.varies_in_space()) return (drive.is_inlet() ? 1 : -1) * shares[end] / scales.unit_speed();
      return control.profile_flow > 0 ? wanted[end][i] * shares[end] / scales.unit_flow() / control.profile_flow : 0;
    };
    sent.push_back({!drive.has_pressure() ? Speed
                    : drive.is_inlet()    ? PressureInlet
                                          : PressureOutlet,
                    {static_cast<float>(value(0)), static_cast<float>(value(1))},
                    static_cast<float>(control.area),
                    static_cast<float>(control.profile_flow)});
  }
  lattice_.openings().set_drives(sent, first, kTick);
}

std::vector<double> Openings::readings(const std::vector<OpeningSums>& sums, const Scales& scales, double time) const {
  std::vector<double> values;
  // Of the outlets and of the inlets: the sums of weights, and of weighted pressures.
  std::array<std::array<double, 2>, 2> sides{};
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const double inflow = sums[i].inflow.value() * scales.unit_flow();
    const double pressure = gauge(time) + sums[i].face_density() / 3 * scales.unit_pressure();
    values.insert(values.end(), {drives_[i].is_inlet() ? inflow : 0 - inflow, pressure});
    const double weight = std::abs(inflow) + 1e-100;
    auto& [weights, pressures] = sides[drives_[i].is_inlet() ? 1 : 0];
    weights += weight;
    pressures += weight * pressure;
  }
  values.push_back(sides[1][1] / sides[1][0] - sides[0][1] / sides[0][0]);
  return values;
}

void Openings::tick(const Scales& scales, const Clock& clock) {
  constexpr double kGain = 0.2;
  const std::vector<OpeningSums> sums = lattice_.measure_openings();
  const double sound = lattice_.openings().sound_density();
  const std::vector<double> wanted = targets(clock.time());
  note_areas(sums);
  double highest = 0;
  double fastest = 0;
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const double pressure = (sums[i].face_density() - sound) / 3 * scales.unit_pressure();
    if (!std::isfinite(pressure)) continue;
    highest = std::max(highest, std::abs(pressure));
    if (drives_[i].has_pressure()) {
      controls_[i].bias += kGain * (wanted[i] * start_share(clock.step) - pressure);
    } else {
      fastest = std::max(fastest, 2 * std::abs(wanted[i]) / drives_[i].area());
    }
  }
  if (vary_in_time() && clock.time() > speeds_.sought_at + speeds_.horizon / 2) {
    const OpeningSpeeds ahead =
        speeds_of(drives_, scales.settings, domain_.resolution() * domain_.spacing, clock.time());
    fastest = std::max(fastest, ahead.fastest);
    speeds_.top = std::max(speeds_.top, ahead.top);
    speeds_.sought_at = ahead.sought_at;
    speeds_.horizon = std::min(speeds_.horizon, ahead.horizon);
  }
  // With room, so that the time step changes only now and then.
  fastest = std::max(fastest, speed_for_pressure(highest, scales.settings.number("density")));
  if (fastest > 1.2 * speeds_.fastest) speeds_.fastest = fastest;
  if (clock.step / kTick % sample_ticks_ == 0) history_.add(clock.time(), readings(sums, scales, clock.time()));
}

void Openings::note_top_speed(double speed, double stride, const Scales& scales, const Clock& clock) {
  double flow = 0;
  for (const OpeningSums& sums : lattice_.measure_openings())
    flow += std::abs(sums.inflow.value()) / 2 * scales.unit_flow();
  // As in laminar flow. While a pulse turns round, the top speed says nothing of it.
  if (speed > 0 && clock.step > 2 * start_steps_ &&
      (!vary_in_time() || speed >= std::max(speeds_.top / 2, speeds_.measured_top)))
    speeds_.throat = domain_.is_2d() ? 1.5 * flow / speed : std::sqrt(8 / std::numbers::pi * flow / speed);
  if (speed > 1.5 * speeds_.fastest) speeds_.fastest = speed / 1.2;
  speeds_.stride_at_top = stride;
  speeds_.measured_top = std::max(speed, 0.98 * speeds_.measured_top);
}

void Openings::list_state(StateVisitor& visitor) {
  if (empty()) return;
  static_assert(sizeof(OpeningSpeeds) % sizeof(double) == 0);
  visitor.host_array("opening_speeds", &speeds_.mean, sizeof(OpeningSpeeds) / sizeof(double));
  visitor.host_array("opening_controls", &controls_[0].bias, 3 * std::ssize(controls_));
  history_.list_state(visitor);
  if (visitor.overwrites()) has_profiles_ = false;
}

bool Openings::have_settled(const Scales& scales, double share) const {
  const auto count = std::ssize(drives_);
  std::vector<TimeMean> means;
  means.reserve(2 * drives_.size());
  double flow = 0;
  double pressure = scales.settings.number("density") * speeds_.mean * speeds_.mean * 1e-3;
  for (Index column = 0; column < 2 * count; ++column) means.emplace_back(history_.column(column));
  for (Index i = 0; i < count; ++i) {
    flow = std::max(flow, std::abs(means[2 * i].mean));
    pressure = std::max(pressure, std::abs(means[2 * i + 1].mean - (count > 1 ? means[1].mean : gauge(0))));
  }
  for (Index column = 0; column < 2 * count; ++column) {
    if (!means[column].has_settled(share * (column % 2 == 0 ? flow : pressure))) return false;
  }
  return true;
}

Openings::Metrics Openings::metrics(const Scales& scales, const Clock& clock, bool resolves_walls) {
  if (empty()) return {std::vector(through_flow_metrics().size(), kUndefined)};
  const std::vector<double> now = readings(lattice_.measure_openings(), scales, clock.time());
  const auto count = std::ssize(drives_);
  const double if_resolved = resolves_walls ? 1 : kUndefined;
  const bool is_friction_needed =
      std::ranges::count_if(drives_, &Drive::has_pressure) > (domain_.grid.faces.are_closed() ? 1 : 0);
  const bool has_pressure_inlet =
      std::ranges::any_of(drives_, [](const Drive& drive) { return drive.is_inlet() && drive.has_pressure(); });
  Metrics found;
  std::array<double, 2> flows{};
  for (Index i = 0; i < count; ++i) {
    const TimeMean flow(history_.column(2 * i));
    const TimeMean pressure(history_.column(2 * i + 1));
    const double of_flow = drives_[i].has_pressure() && is_friction_needed ? if_resolved : 1;
    const double of_pressure = drives_[i].has_pressure() ? 1 : if_resolved;
    found.of_objects[drives_[i].name()] = {now[2 * i] * of_flow,        now[2 * i + 1] * of_pressure,
                                           flow.mean * of_flow,         flow.error * of_flow,
                                           pressure.mean * of_pressure, pressure.error * of_pressure};
    flows[(now[2 * i] > 0) == drives_[i].is_inlet() ? 0 : 1] += std::abs(now[2 * i]);
  }
  const auto inlet = std::ranges::find_if(drives_, &Drive::is_inlet);
  if (has_guessed_speed(scales))
    found.reynolds =
        std::abs(found.of_objects[inlet->name()][0]) / inlet->area() * inlet->diameter() / scales.viscosity();
  const TimeMean drop(history_.column(2 * count));
  found.totals = {now.back() * if_resolved, drop.mean * if_resolved, drop.error * if_resolved,
                  flows[0] * (is_friction_needed && has_pressure_inlet ? if_resolved : 1),
                  domain_.grid.faces.are_closed() && flows[0] > 0 ? flows[1] / flows[0] - 1 : kUndefined};
  return found;
}

bool Openings::has_guessed_speed(const Scales& scales) const {
  const auto inlet = std::ranges::find_if(drives_, &Drive::is_inlet);
  return inlet != drives_.end() && inlet->has_pressure() && !scales.has_wind();
}

std::vector<std::string> Openings::warnings() const {
  std::vector<std::string> found;
  if (!empty() && speeds_.likely_top == 0 && !vary_in_time())
    found.emplace_back("No inlet or outlet drives a flow. Give one a flow_rate, a speed or a pressure.");
  for (std::size_t i = 0; i < drives_.size(); ++i) {
    const Drive& drive = drives_[i];
    if (drive.has_pressure() && !drive.is_inlet() && grid_.chamber(i) != grid_.chamber(0) &&
        drive.value(0) != gauge(0)) {
      found.push_back(fmt::format(
          "Separate channels share one time step, which {}.pressure may make very short. Give their outlets "
          "one pressure: the flows and the drops stay the same.",
          drive.name()));
    }
  }
  return found;
}

std::vector<Derived> Openings::derived() const {
  constexpr std::size_t kMaxListed = 15;
  std::vector<Derived> rows;
  for (std::size_t i = 0; i < std::min(drives_.size(), kMaxListed); ++i) {
    const double across = drives_[i].diameter() / (domain_.is_2d() ? 2 : 1);
    rows.push_back(
        {drives_[i].name(), fmt::format("at {}, {:.3g} m or {:.0f} cells across", format_place(plan_.places[i].patch),
                                        across, across / domain_.spacing)});
  }
  return rows;
}

}  // namespace dynascope::fluid
