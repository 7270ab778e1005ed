#include "sim/models/granular/surface_outputs.h"

namespace dynascope::granular {
namespace {

using enum Quantity::Kind;
using enum Quantity::On;

std::vector<Quantity> grain_attributes() {
  std::vector<Quantity> all = {{"speed", "Speed", "m/s", Magnitude, true},
                               {"diameter", "Diameter", "m"},
                               {"material", "Kind of grain"},
                               {"layer", "Starting layer"},
                               {"id", "Number", "", Category}};
  for (const std::string axis : {"x", "y", "z"})
    all.push_back({"velocity_" + axis, "Velocity along " + axis, "m/s", Signed, true});
  for (const std::string axis : {"x", "y", "z"})
    all.push_back({"spin_" + axis, "Spin about " + axis, "rad/s", Signed, true});
  for (const std::string part : {"w", "x", "y", "z"})
    all.push_back({"orientation_" + part, "Orientation, " + part, "", Signed});
  return all;
}

}  // namespace

const std::vector<Output>& outputs() {
  static const std::vector<Output> all = {{Output::Type::Surface, {"grains", "Grains"}, grain_attributes(), true},
                                          {Output::Type::Surface,
                                           {"contacts", "Contacts"},
                                           {{"normal_force", "Normal force", "N", Magnitude, false, Lines, true},
                                            {"shear_force", "Shear force", "N", Magnitude, false, Lines, true},
                                            {"first_id", "One grain", "", Category, false, Lines},
                                            {"second_id", "The other", "", Category, false, Lines}}},
                                          {Output::Type::Surface,
                                           {"walls", "Walls"},
                                           {{"pressure", "Wall pressure", "Pa", Magnitude, true, Triangles},
                                            {"wear", "Wear", "J/m²", Magnitude, true, Triangles}}}};
  return all;
}

SurfaceOutputs::SurfaceOutputs(Executor& executor)
    : executor_(executor),
      collector_(executor),
      points_(executor),
      particles_(executor),
      records_(executor),
      ends_(executor),
      triangles_(executor),
      columns_(executor) {}

SurfaceView SurfaceOutputs::grains(const ParticleSystem& system, Index count, const int* order) {
  const Index present = system.count();
  for_each(executor_, present,
           WriteGrains{system.grains(), present, 8 / static_cast<float>(count), points_.resize(present),
                       particles_.resize(present), columns_.resize(present * WriteGrains::Columns), order});
  return {.point_count = present,
          .points = points_.data(),
          .attributes = columns_of(columns_.data(), WriteGrains::Columns, present),
          .particles = particles_.data(),
          .bounds = system.bounds().data(),
          .bound_count = system.bounds().size()};
}

SurfaceView SurfaceOutputs::contacts(const ParticleSystem& system, double min_force) {
  collector_.collect(system.pairs().count, EmitContacts{system.grains(), system.pairs(), static_cast<float>(min_force)},
                     records_);
  const Index count = records_.count;
  for_each(executor_, count,
           UnpackContacts{records_.data(), count, points_.resize(2 * count), ends_.resize(count),
                          columns_.resize(4 * count)});
  return {2 * count, count, 0, points_.data(), ends_.data(), nullptr, columns_of(columns_.data(), 4, count)};
}

SurfaceView SurfaceOutputs::walls(const ParticleSystem& system, const float* pressures) {
  const Index count = system.facet_count();
  for_each(executor_, count,
           WriteFacets{system.walls(), system.loads(), static_cast<float>(system.wear_unit()),
                       points_.resize(3 * count), triangles_.resize(count), columns_.resize(count)});
  return {3 * count, 0, count, points_.data(), nullptr, triangles_.data(), {pressures, columns_.data()}};
}

}  // namespace dynascope::granular
