#include "sim/models/fluid/opening_drives.h"

#include <algorithm>
#include <numbers>

namespace dynascope::fluid {
namespace {

// Of laminar flow in a pipe.
constexpr double kPeakOverMean = 2;

struct Instant {
  double first = 0;   // the mean speed through the first inlet
  double given = 0;   // the highest mean speed that given flows cause
  double likely = 0;  // or given pressures
  double pressure_range = 0;
};

Instant instant_at(const std::vector<Drive>& drives, const Settings& settings, double length, double time) {
  Instant now;
  double net = 0;
  std::array<double, 2> free_areas{};  // of outlets, and of inlets
  double narrowest = length;
  std::vector<double> pressures;
  for (const Drive& drive : drives) {
    narrowest = std::min(narrowest, drive.diameter());
    if (drive.has_pressure()) {
      pressures.push_back(drive.value(time));
      free_areas[drive.is_inlet() ? 1 : 0] += drive.area();
    } else {
      net += drive.inflow(time);
      now.given = std::max(now.given, std::abs(drive.inflow(time)) / drive.area());
    }
  }
  if (pressures.empty()) pressures.push_back(0);
  if (const double area = free_areas[0] + free_areas[1]; area > 0)
    now.given = std::max(now.given, std::abs(net) / area);
  now.pressure_range = std::ranges::max(pressures) - std::ranges::min(pressures);
  // By Bernoulli or, through a straight pipe, by Poiseuille.
  const double head = now.pressure_range / settings.number("density");
  double driven = std::sqrt(2 * head);
  if (settings.number("reynolds") == 0)
    driven = std::min(driven, head * narrowest * narrowest / (32 * settings.number("viscosity") * length));
  now.likely = std::max(now.given, driven);
  const auto inlet = std::ranges::find_if(drives, &Drive::is_inlet);
  now.first = inlet != drives.end() && !inlet->has_pressure() ? std::abs(inlet->inflow(time)) / inlet->area() : 0;
  return now;
}

// That of a sine which travels as far, within the same range.
double pulsation_of(const std::vector<double>& signal, double duration) {
  double travel = 0;
  for (std::size_t i = 1; i < signal.size(); ++i) travel += std::abs(signal[i] - signal[i - 1]);
  return travel > 0 ? std::numbers::pi * travel / (std::ranges::max(signal) - std::ranges::min(signal)) / duration : 0;
}

// Over the time in which fluid at this speed would pass through ten times. A formula's range ends the search.
OpeningSpeeds speeds_ahead(const std::vector<Drive>& drives, const Settings& settings, double length, double time,
                           double speed) {
  const int samples = std::ranges::any_of(drives, &Drive::varies_in_time) ? 509 : 0;
  OpeningSpeeds found{.horizon = 10 * length / speed};
  double pressure_range = 0;
  std::vector<std::vector<double>> signals(drives.size());
  for (int k = 0; k <= samples; ++k) {
    Instant now;
    try {
      now = instant_at(drives, settings, length, time + found.horizon * k / std::max(samples, 1));
    } catch (const InputError&) {
      if (k == 0) throw;
      break;
    }
    found.mean = std::max(found.mean, now.first);
    found.top = std::max(found.top, kPeakOverMean * now.given);
    found.likely_top = std::max(found.likely_top, kPeakOverMean * now.likely);
    pressure_range = std::max(pressure_range, now.pressure_range);
    for (std::size_t i = 0; i < drives.size() && samples > 0; ++i) {
      const double at = time + found.horizon * k / samples;
      signals[i].push_back(drives[i].has_pressure() ? drives[i].value(at) : drives[i].inflow(at));
    }
  }
  if (found.mean == 0) found.mean = found.likely_top / kPeakOverMean;
  // For the flow out to follow the flow in to 1%, sound must cross the domain in a small part of a period, also where
  // friction slows it.
  double sound = 0;
  const double narrowest = std::ranges::min_element(drives, {}, &Drive::diameter)->diameter();
  const double viscosity = settings.number("reynolds") > 0 ? found.mean * narrowest / settings.number("reynolds")
                                                           : settings.number("viscosity");
  for (const std::vector<double>& signal : signals) {
    const double pulsation = pulsation_of(signal, found.horizon);
    sound = std::max({sound, 10 * pulsation * length, 40 * length / narrowest * std::sqrt(pulsation * viscosity)});
  }
  found.fastest = std::max({found.likely_top, speed_for_pressure(pressure_range, settings.number("density")),
                            sound * kDefaultLatticeSpeed / kSoundSpeed});
  return found;
}

}  // namespace

Drive::Drive(const Settings& settings, const OpeningPlace& place, const OpeningRaster& raster, const Domain& domain)
    : name_(place.object.name),
      key_(settings.word(place.object.key("given"))),
      given_(key_ == "pressure" ? Given::Pressure
             : key_ == "speed"  ? Given::Speed
                                : Given::FlowRate),
      is_inlet_(place.is_inlet()),
      function_(settings.schema()[place.object.key(key_)], settings[place.object.key(key_)]),
      area_(raster.area() * domain.spacing * (domain.is_2d() ? 1 : domain.spacing)),
      diameter_(raster.diameter() * domain.spacing) {
  for (int i = 0; i < std::ssize(raster.insets()) && varies_in_space(); ++i) {
    if (raster.insets()[i] > 0) samples_.push_back(domain.in_metres(raster.frame().position(i).as<double>()));
  }
}

double Drive::value(double time, Double3 place) const {
  try {
    return function_.at(time, place).x;
  } catch (const InputError& error) {
    throw object_error(name_, key_ + " " + error.what());
  }
}

double Drive::inflow(double time) const {
  constexpr std::size_t kMaxSamples = 499;
  const double sign = is_inlet_ ? 1 : -1;
  if (samples_.empty()) return sign * value(time) * (given_ == Given::Speed ? area_ : 1);
  const std::size_t count = std::min(samples_.size(), kMaxSamples);
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += value(time, samples_[i * samples_.size() / count]);
  return sign * sum / static_cast<double>(count) * area_;
}

double speed_for_pressure(double difference, double density) {
  return kDefaultLatticeSpeed * std::sqrt(3 * difference / (0.07 * density));
}

OpeningSpeeds speeds_of(const std::vector<Drive>& drives, const Settings& settings, double length, double time) {
  if (drives.empty()) return {};
  // A slower speed looks further ahead, so the least is sought that covers all that it sees.
  OpeningSpeeds found;
  for (double speed = 1e-9; speed < 1e6; speed *= 1.5) {
    found = speeds_ahead(drives, settings, length, time, speed);
    if (found.fastest <= speed && (found.fastest > 0 || speed > 1e-6)) break;
    if (!std::ranges::any_of(drives, &Drive::varies_in_time)) break;
  }
  const auto inlet = std::ranges::find_if(drives, &Drive::is_inlet);
  found.sought_at = time;
  found.diameter = (inlet != drives.end() ? *inlet : drives[0]).diameter();
  return found;
}

}  // namespace dynascope::fluid
