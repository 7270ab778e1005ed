// What the inlets and outlets are set to, and the speeds that follow from that. All is in SI units, and in 2D for a
// metre of depth.
#pragma once

#include "sim/base/time_function.h"
#include "sim/models/fluid/opening_raster.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class Drive {
 public:
  enum class Given : std::uint8_t { FlowRate, Speed, Pressure };

  Drive(const Settings& settings, const OpeningPlace& place, const OpeningRaster& raster, const Domain& domain);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_inlet() const { return is_inlet_; }
  [[nodiscard]] bool has_pressure() const { return given_ == Given::Pressure; }
  [[nodiscard]] bool varies_in_time() const { return function_.varies_in_time(); }
  [[nodiscard]] bool varies_in_space() const { return function_.varies_in_space(); }
  [[nodiscard]] double area() const { return area_; }
  [[nodiscard]] double diameter() const { return diameter_; }

  // What is given. These throw InputError, naming the object, if a formula leaves its range.
  [[nodiscard]] double value(double time, Double3 place = {}) const;
  // Into the domain. Not for one with a pressure.
  [[nodiscard]] double inflow(double time) const;

 private:
  std::string name_;
  std::string key_;
  Given given_;
  bool is_inlet_;
  TimeFunction function_;
  double area_;
  double diameter_;
  std::vector<Double3> samples_;  // spread evenly over it, if its speed varies with place
};

// `length` is the distance that the fluid travels.
OpeningSpeeds speeds_of(const std::vector<Drive>& drives, const Settings& settings, double length, double time);

// The speed for which a time step makes this difference of pressure change the lattice's density by 7%.
double speed_for_pressure(double difference, double density);

}  // namespace dynascope::fluid
