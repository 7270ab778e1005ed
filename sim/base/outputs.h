// What a simulation publishes. Drawing and export know these types and nothing else of it.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "kernels/core/buffer.h"
#include "kernels/core/network.h"
#include "kernels/core/particle.h"
#include "kernels/core/slab.h"
#include "kernels/core/statistics.h"
#include "sim/base/features.h"
#include "sim/base/mesh.h"
#include "sim/base/quantity.h"

namespace dynascope {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

struct Output {
  enum class Type : std::uint8_t { ScalarField, VectorField, Network, Mesh, SpaceTime, Surface };
  Type type;
  Quantity quantity;
  std::vector<Quantity> attributes;  // of a network or a surface; categories are 32-bit integers, the rest floats
  bool has_particles = false;
  bool is_written = true;  // not if it only shows the input, or helps to read a picture
  bool is_graph = false;   // a surface whose points and lines are each a table worth having

  [[nodiscard]] bool is_field() const { return type == Type::ScalarField || type == Type::VectorField; }
};

// Point (i, j, k) lies at origin + spacing (i, j, k).
struct GridShape {
  Int3 points;
  Double3 origin;
  double spacing = 1;

  // In spacings from the first point.
  [[nodiscard]] Double3 place_of(Double3 position) const { return (position - origin) * (1 / spacing); }
  [[nodiscard]] int dimensions() const { return int{points.x > 1} + int{points.y > 1} + int{points.z > 1}; }
};

// Views point into the executor's memory, and last until the simulation is next called.
struct FieldView {
  GridShape grid;
  Samples samples;
  const double* precise = nullptr;  // the same values, if the solver has them in FP64
  Slab own;                         // where the grid is split, all that may be read
};

// On the host, in the solver's own precision.
std::vector<double> fetch_values(Executor& executor, const FieldView& field);

// A line of points over time. Row j of the field shows time j * interval, and only the first rows are filled.
struct SpaceTimeView {
  FieldView field;
  int rows = 0;
  double interval = 0;
};

// A parameter that varies along an axis, from the domain's low face to its high one.
struct ParameterAxis {
  int axis;
  std::string key;
  double from;
  double to;
};

// Where it is written, a node keeps its number for the whole run.
struct NetworkView {
  Double3 origin;
  Index nodes = 0;
  Index segments = 0;
  const Ball* balls = nullptr;
  const std::int32_t* parents = nullptr;  // -1 at a root
  const Segment* ends = nullptr;
  std::vector<const void*> attributes;  // in the order of Output::attributes
};

// Points, with triangles and lines between them, or with a solid body at each. Either may be absent, and a point may be
// in neither.
struct SurfaceView {
  Index point_count = 0;
  Index line_count = 0;
  Index triangle_count = 0;
  const Double3* points = nullptr;
  const Segment* lines = nullptr;
  const Int3* triangles = nullptr;
  std::vector<const void*> attributes;  // in the order of Output::attributes; null where one does not apply
  const Particle* particles = nullptr;
  const Bound* bounds = nullptr;
  Index bound_count = 0;

  [[nodiscard]] Index count(Quantity::On kind) const {
    if (kind == Quantity::On::Points) return point_count;
    return kind == Quantity::On::Lines ? line_count : triangle_count;
  }
};

// The starts of columns that lie one after another.
std::vector<const void*> columns_of(const float* first, int columns, Index length);

// There must be one.
const Output& output_named(const std::vector<Output>& outputs, const std::string& name);

// With every point, and a column for each attribute.
Features fetch_features(Executor& executor, const Output& output, const SurfaceView& surface);

// The other way: points and lines from the host, with their columns in that order as the attributes.
class UploadedFeatures {
 public:
  explicit UploadedFeatures(Executor& executor) : points_(executor), lines_(executor), values_(executor) {}

  SurfaceView show(const Features& features);

 private:
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
  Buffer<float> values_;
};

}  // namespace dynascope
