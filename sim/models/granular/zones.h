// The objects that are regions of space: sources that put grains in, sinks that take them out, and meters.
#pragma once

#include "sim/engine/kinematics.h"
#include "sim/models/granular/configuration.h"

namespace dynascope::granular {

class Zones {
 public:
  // Throws InputError, as apply does.
  Zones(const Settings& settings, const Configuration& configuration, const WallLayout& walls);

  [[nodiscard]] bool has_sources() const { return !sources_.empty(); }
  // Whether a source has yet to put anything in.
  [[nodiscard]] bool has_unused_source() const;
  // If it throws InputError, nothing has changed.
  void apply(const Settings& settings);
  // The flow rates of those that have just been added are measured from this time.
  void start_new_tallies(double time);
  // Removes and inserts grains, no more than `room` of them, for the `elapsed` time that ends now.
  void update(ParticleSystem& system, const Clock& clock, double elapsed, Index room, std::uint64_t seed);
  void list_state(StateVisitor& visitor);

  // Of one of its objects, as its role lists them.
  [[nodiscard]] std::vector<double> metrics(const Object& object, const ParticleSystem& system) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  // Flow rates are averaged over this many updates.
  static constexpr std::size_t kReadings = 41;

  // All doubles, so that it is checkpointed as an array.
  struct Tally {
    std::array<double, kReadings> times{};
    std::array<double, kReadings> masses{};  // so far
    double owed = 0;                         // of a source, in kg
    double is_crowded = 0;

    void add(double time, double mass);
    [[nodiscard]] double rate() const {
      return times.back() > times[0] ? (masses.back() - masses[0]) / (times.back() - times[0]) : 0;
    }
  };
  struct Source {
    std::string name;
    Inlet inlet;
    double mass_flow;
  };
  struct Extents {
    Double3 size;
    Region::Form form;
  };

  [[nodiscard]] Region region(std::size_t index) const {
    return {walls_.kinematics().pose(walls_.walls().size() + index), shapes_[index].size, shapes_[index].form};
  }

  const Configuration& configuration_;
  const WallLayout& walls_;
  std::vector<Object> placed_;  // the sinks, and then the meters
  std::size_t sink_count_;
  std::vector<Extents> shapes_;
  std::vector<Source> sources_;
  std::vector<Tally> tallies_;  // of the sinks, and then the sources
  std::vector<std::string> tally_names_;
};

}  // namespace dynascope::granular
