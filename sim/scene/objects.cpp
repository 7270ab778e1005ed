#include "sim/scene/objects.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "sim/base/text.h"
#include "sim/base/units.h"

namespace dynascope {
namespace {

constexpr std::size_t kMaxObjectFileBytes = 2'000'000'000;

Parameter one_line(const char* key, const char* label, const char* help, Parameter::Line line,
                   std::vector<Condition> when = {}) {
  return {.key = key,
          .label = label,
          .initial = std::string(),
          .help = help,
          .when = std::move(when),
          .is_text = true,
          .line = line};
}

Parameter over_time(Parameter parameter, double slider_limit) {
  parameter.varies_in_time = true;
  parameter.slider_range = {-slider_limit, slider_limit};
  return parameter;
}

}  // namespace

Parameter file_parameter(const char* help) { return one_line("file", "File", help, Parameter::Line::Path); }

// clang-format off
std::vector<Parameter> geometry_parameters(const std::string& length_unit, double usual_size) {
  using namespace std::string_literals;
  using enum Applies;
  using enum Scale;
  const Condition has_file{".file", {""s}, true};
  const Condition has_no_file{".file", {""s}};
  const std::vector<Condition> has_outlet = {has_no_file, {".shape", {"hopper"s, "slot"s}}};
  return {
    file_parameter("A mesh, which takes the shape's place."),
    one_line("part", "Part", "One named part of the file, or a group of them. If it is empty, all are taken.", Parameter::Line::One, {has_file}),
    {"unit", "Unit of the file", "auto"s, 0, 0, "", OnRestart, Linear, "Auto is the file's own or, if it has none, the scene's.",
     {"auto", "m", "cm", "mm", "um", "in", "ft"}},
    {"centred", "Centred", false, 0, 0, "", OnRestart, Linear, "Takes the middle of its bounding box for its origin, in place of the file's.", {}, {has_file}},
    {"shape", "Shape", "none"s, 0, 0, "", OnRestart, Linear, "Round shapes stand along z. A screw and a trough lie along x, and a drum along y.", shape_names(), {has_no_file}},
    {"size", "Size", Double3{usual_size, usual_size, usual_size}, 0, 1e7 * usual_size, length_unit, OnRestart, Logarithmic,
     "Of the box that the shape fills, along its own axes.", {}, {has_no_file}, "", false, false, std::pair(usual_size / 100, usual_size * 100)},
    {"outlet", "Outlet", 0.0, 0, 1e7 * usual_size, length_unit, OnRestart, Logarithmic,
     "Its diameter, or the slot's width. At 0 it is a quarter of the shape's.", {}, has_outlet},
    {"wall_angle", "Wall angle", 0.0, 0, 90, "°", OnRestart, Linear,
     "From the vertical. At 90 the bottom is flat, and at 0 the sloping part is half of the height.", {}, has_outlet},
    {"scale", "Scale", 1.0, 1e-9, 1e9, "", OnRestart, Linear, "Multiplies its size.", {}, {}, "", false, false, std::pair(0.1, 4.0)}};
}

std::vector<Parameter> placement_parameters(const std::string& length_unit) {
  using enum Applies;
  using enum Scale;
  return {
    {"at", "At", Double3{}, -1e30, 1e30, length_unit, Live, Linear, "Where the file's origin, or the shape's centre, stands."},
    {"roll", "Roll", 0.0, -180, 180, "°", Live, Linear, "About x, first."},
    {"pitch", "Pitch", 0.0, -180, 180, "°", Live, Linear, "About y, second."},
    {"yaw", "Yaw", 0.0, -180, 180, "°", Live, Linear, "About z, last."},
    one_line("parent", "Parent", "Another object, which carries this one. Its place and motion are then in the parent's frame.", Parameter::Line::One)};
}

std::vector<Parameter> motion_parameters() {
  using namespace std::string_literals;
  using enum Applies;
  using enum Scale;
  return {
    over_time({"rpm", "Rotation", 0.0, -60000, 60000, "rpm", Live, Linear, "Right-handed about its axis, through `at`."}, 600),
    {"axis", "Axis", "z"s, 0, 0, "", OnRestart, Linear, "One of its own, before roll, pitch and yaw.", {"x", "y", "z"}},
    over_time({"velocity", "Velocity", Double3{}, -1000, 1000, "m/s", Live, Linear, "It moves on from `at`."}, 2),
    {"amplitude", "Amplitude", Double3{}, 0, 100, "m", Live, Logarithmic, "Of its oscillation along each axis."},
    {"frequency", "Frequency", 1.0, 0.001, 1000, "Hz", Live, Logarithmic, "Of its oscillation.", {}, {{".amplitude", {Double3{}}, true}}}};
}
// clang-format on

std::vector<Parameter> joined(std::initializer_list<std::vector<Parameter>> lists) {
  std::vector<Parameter> all;
  for (const std::vector<Parameter>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Outlet outlet_of(const Settings& settings, const std::string& object) {
  return {settings.number(object + ".outlet"), settings.number(object + ".wall_angle")};
}

InputError object_error(const std::string& name, const std::string& why) {
  return InputError(fmt::format("object {}: {}", quote(name), why));
}

Input read_object_file(const std::string& name, const Path& path) {
  try {
    const auto bytes = std::make_shared<const std::string>(read_file(path, kMaxObjectFileBytes));
    return {path, hash_bytes(*bytes), bytes};
  } catch (const InputError& error) {
    throw object_error(name, error.what());
  }
}

void load_object_files(Settings& settings, ObjectFiles& files) {
  std::map<Path, Input> known;
  for (const auto& [name, file] : files) known.emplace(file.path, file);
  ObjectFiles named;
  for (const Object& object : settings.schema().objects()) {
    const std::string key = object.key("file");
    if (!settings.schema().has(key) || settings.word(key).empty()) continue;
    if (const auto own = files.find(object.name); own != files.end() && own->second.path == settings.word(key)) {
      named.insert(*own);
      continue;
    }
    const Path path = std::filesystem::absolute(settings.word(key)).lexically_normal();
    if (!known.contains(path)) known[path] = read_object_file(object.name, path);
    named[object.name] = known[path];
  }
  files = std::move(named);
  for (const auto& [name, file] : files) settings.set(name + ".file", file.path.string());
}

const SimulationType& with_object_metrics(const SimulationType& type, const Settings& settings,
                                          const std::vector<Object>& later) {
  const SimulationType& bare = type.without_objects != nullptr ? *type.without_objects : type;
  std::vector<Object> measured = settings.objects_in_use();
  std::erase_if(measured, [](const Object& object) { return object.role->metrics.empty(); });
  const std::size_t present = measured.size();
  measured.insert(measured.end(), later.begin(), later.end());
  if (measured.empty()) return bare;
  std::string names = std::to_string(present) + " ";
  for (const Object& object : measured) names += object.key(object.role->name) + " ";

  static std::mutex mutex;
  static std::map<std::pair<const SimulationType*, std::string>, SimulationType> types;
  const std::lock_guard lock(mutex);
  if (const auto found = types.find({&bare, names}); found != types.end()) return found->second;
  SimulationType made = bare;
  made.without_objects = &bare;
  std::set<std::string> taken;
  for (const Quantity& metric : bare.metrics) taken.insert(metric.name);
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const Object& object = measured[i];
    std::vector<Quantity> metrics = object.role->metrics;
    if (object.role->further_metrics != nullptr)
      std::ranges::copy(object.role->further_metrics(settings, object), std::back_inserter(metrics));
    for (Quantity& metric : metrics) {
      metric.name.insert(0, object.name + "_");
      metric.label.insert(0, object.name + ": ");
      // One that comes later may take up the column of one that has gone.
      if (taken.insert(metric.name).second) {
        made.metrics.push_back(std::move(metric));
      } else if (i < present) {
        throw object_error(object.name, fmt::format("there is already a metric {}. Choose another name", metric.name));
      }
    }
  }
  return types.emplace(std::pair(&bare, names), std::move(made)).first->second;
}

const SimulationType& type_for(const SimulationType& type, const Settings& settings, const std::vector<Object>& later) {
  return with_object_metrics(type.specialised != nullptr ? type.specialised(settings) : type, settings, later);
}

Mesh ObjectMeshes::from_file(const Object& object, const Input& file) {
  // Objects that name one file need not have read it together.
  if (!parsed_.contains(file.path / file.hash)) parsed_[file.path / file.hash] = file.assembly();
  const Assembly& assembly = *parsed_[file.path / file.hash];
  Mesh mesh = assembly.mesh_of(settings_.word(object.key("part")));
  const std::string& unit = settings_.word(object.key("unit"));
  const std::string& scene_unit = settings_.schema()[object.key("size")].unit;
  // A scene with no unit takes the numbers as they are.
  const double factor = unit != "auto" ? unit_ratio(unit, scene_unit).value_or(1)
                        : assembly.metres
                            ? *assembly.metres * unit_ratio("m", scene_unit).value_or(1 / *assembly.metres)
                            : 1;
  const Double3 origin = settings_.flag(object.key("centred")) ? mesh.bounds().centre() : Double3{};
  mesh.move_vertices([&](Double3 p) { return (p - origin) * factor; });
  return mesh;
}

Mesh ObjectMeshes::operator()(const Object& object) {
  try {
    Mesh mesh;
    if (const auto file = files_.find(object.name); file != files_.end()) {
      mesh = from_file(object, file->second);
    } else if (const std::string& shape = settings_.word(object.key("shape")); shape != "none") {
      const Double3 size = settings_.vector(object.key("size"));
      if (size.x * size.y * (shape == "plane" || shape == "disc" ? 1 : size.z) == 0)
        throw InputError(fmt::format("size = {} leaves its {} flat. Give each side a length", to_toml(size), shape));
      mesh = make_shape(shape, size, outlet_of(settings_, object.name));
    } else if (!object.is_stock) {
      throw InputError("it has no geometry. Give it a file or a shape");
    }
    const double scale = settings_.number(object.key("scale"));
    mesh.move_vertices([&](Double3 p) { return p * scale; });
    return mesh;
  } catch (const InputError& error) {
    throw object_error(object.name, error.what());
  }
}

}  // namespace dynascope
