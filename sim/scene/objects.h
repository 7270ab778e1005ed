// What the objects of all simulations share: a geometry, a placement and a motion (see docs/objects.md).
#pragma once

#include <map>

#include "kernels/core/error.h"
#include "sim/formats/mesh/assembly.h"
#include "sim/scene/shapes.h"
#include "sim/scene/simulation_type.h"

namespace dynascope {

// The keys that a role takes these from. Lengths are in the simulation's unit.
// file, part, unit, centred, shape, size, outlet, wall_angle and scale.
std::vector<Parameter> geometry_parameters(const std::string& length_unit, double usual_size);
// `file` alone, for a role that reads it itself.
Parameter file_parameter(const char* help);
// at, roll, pitch, yaw and parent.
std::vector<Parameter> placement_parameters(const std::string& length_unit);
// rpm, axis, velocity, amplitude and frequency, in metres and seconds.
std::vector<Parameter> motion_parameters();
std::vector<Parameter> joined(std::initializer_list<std::vector<Parameter>> lists);

// The files that a scene's objects name, by the object's name.
using ObjectFiles = std::map<std::string, Input>;

// Throws InputError, naming the object.
Input read_object_file(const std::string& name, const Path& path);
// Reads the files that objects have newly named, makes those paths absolute, and drops the files that none names.
// Throws InputError.
void load_object_files(Settings& settings, ObjectFiles& files);

// The type with the metrics of these settings' objects added, and then those of `later` ones. It lives for ever.
const SimulationType& with_object_metrics(const SimulationType& type, const Settings& settings,
                                          const std::vector<Object>& later = {});

// The same, of the type that goes with these settings (see SimulationType::specialised).
const SimulationType& type_for(const SimulationType& type, const Settings& settings,
                               const std::vector<Object>& later = {});

Outlet outlet_of(const Settings& settings, const std::string& object);

// "object 'NAME': why".
InputError object_error(const std::string& name, const std::string& why);

// Makes objects' meshes, parsing each file once.
class ObjectMeshes {
 public:
  ObjectMeshes(const Settings& settings, const ObjectFiles& files) : settings_(settings), files_(files) {}

  // In the object's own frame and the simulation's unit, scaled but not placed. A file with no unit is taken to be in
  // the simulation's. Throws InputError, naming the object, also if it has neither a file nor a shape and is not stock.
  Mesh operator()(const Object& object);

 private:
  Mesh from_file(const Object& object, const Input& file);

  const Settings& settings_;
  const ObjectFiles& files_;
  std::map<Path, std::shared_ptr<const Assembly>> parsed_;
};

}  // namespace dynascope
