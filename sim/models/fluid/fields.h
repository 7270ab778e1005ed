// A lattice's fields in the user's units, and their averages over time.
#pragma once

#include <optional>

#include "kernels/fluid/lattice.h"
#include "sim/models/fluid/domain.h"

namespace dynascope::fluid {

class Fields {
 public:
  struct Units {
    double speed;
    double pressure;
    double pressure_offset = 0;
    int species = 0;  // where the field is one
    double scalar_offset = 0;
    double scalar_scale = 1;
    double scalar_in_solids = 0;
  };

  // As in Simulation::field_near.
  using Near = std::span<const Box>;

  Fields(Lattice& lattice, Subsampling subsampling, const GridShape& grid);

  // Includes a copy of each field for export.
  static double bytes_needed(const Subsampling& subsampling, bool with_averages);

  [[nodiscard]] const GridShape& grid() const { return grid_; }
  void invalidate_velocity() { velocity_is_current_ = false; }
  // If boxes are given, the field is valid only near them.
  FieldView field(const std::string& name, const Units& units, Near near = {});

  void add_to_averages(const Units& units);
  void restart_averages() { samples_ = 0; }
  [[nodiscard]] bool has_averages() const { return samples_ > 0; }
  void list_state(StateVisitor& visitor);

 private:
  // Empty if computing the whole field would be as fast.
  [[nodiscard]] BoxList boxes_around(Near near, int margin) const;
  template <class Kernel>
  void write(const Kernel& kernel, const BoxList& boxes);
  Float3* velocity(const Units& units, Near near);
  void clear_averages();
  Averages averages();
  [[nodiscard]] FieldView view_of(const float* values, int components) const {
    return {grid_, {values, components}, nullptr, own_};
  }

  Lattice& lattice_;
  Executor& executor_;
  Subsampling subsampling_;
  GridShape grid_;
  Slab own_;
  Halo halo_;
  Buffer<Float3> velocity_;
  bool velocity_is_current_ = false;
  Buffer<float> scratch_;
  Buffer<float> averages_;
  Index samples_ = 0;
};

}  // namespace dynascope::fluid
