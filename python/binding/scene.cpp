// Scenes, and what their simulations declare.
#include "python/binding/binding.h"
#include "sim/engine/checkpoint.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "sim/script/python_writer.h"

namespace dynascope::python {
namespace {

using namespace py::literals;

py::dict describe(const Parameter& parameter) {
  return py::dict("key"_a = parameter.key, "label"_a = parameter.label, "type"_a = parameter.type_name(),
                  "unit"_a = parameter.unit, "default"_a = to_python(parameter.initial),
                  "allowed"_a = parameter.allowed(), "choices"_a = parameter.choices,
                  "live"_a = parameter.applies != Applies::OnRestart, "varies_in_time"_a = parameter.varies_in_time,
                  "help"_a = parameter.help);
}

py::list describe_roles(const SceneDraft& draft) {
  py::list roles;
  for (const auto& role : draft.scene().parameters.schema().roles()) {
    py::list parameters;
    for (const Parameter& parameter : role->parameters) parameters.append(describe(parameter));
    roles.append(py::make_tuple(role->name, role->help, parameters));
  }
  return roles;
}

py::object value_of(const SceneDraft& draft, const std::string& key) {
  View view = draft.scene().view;
  std::string_view own = key;
  const Settings* settings = view.settings_for(own);
  return to_python((settings != nullptr ? *settings : draft.scene().parameters)[own]);
}

// All that it needs, as a checkpoint carries it.
py::tuple packed(const SceneDraft& draft) {
  const EmbeddedFiles files = embedded_files_of(draft.scene());
  return py::make_tuple(py::bytes(format_scene(draft.scene(), "/")), py::bytes(files.input ? *files.input : ""),
                        py::bytes(files.of_objects));
}

SceneDraft unpacked(const std::string& text, const std::string& input, const std::string& object_files) {
  return SceneDraft(parse_scene(text, "/scene.toml",
                                {input.empty() ? nullptr : std::make_shared<const std::string>(input), object_files}));
}

}  // namespace

py::object to_python(const Value& value) {
  if (const auto* vector = std::get_if<Double3>(&value)) return py::make_tuple(vector->x, vector->y, vector->z);
  if (const auto* text = std::get_if<std::string>(&value)) return to_str(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return py::bool_(*flag);
  if (const auto* integer = std::get_if<Index>(&value)) return py::int_(*integer);
  return py::float_(std::get<double>(value));
}

py::dict describe(const Quantity& quantity) {
  constexpr std::array kPlaces = {"points", "lines", "triangles"};
  return py::dict("name"_a = quantity.name, "label"_a = to_str(quantity.label), "unit"_a = quantity.unit,
                  "on"_a = kPlaces.at(static_cast<std::size_t>(quantity.on)));
}

py::list describe(const Settings& settings) {
  py::list rows;
  for (const Parameter& parameter : settings.schema().parameters()) {
    const py::dict row = describe(parameter);
    row["value"] = to_python(settings[parameter.key]);
    row["in_use"] = settings.is_active(parameter);
    rows.append(row);
  }
  return rows;
}

std::vector<Assignment> assignments_of(const std::vector<GivenAssignment>& given) {
  std::vector<Assignment> all;
  all.reserve(given.size());
  for (const auto& [key, text, file] : given) all.push_back({key, text, file});
  return all;
}

Moment moment_of(const SimulationType& type, std::optional<Index> steps, const std::optional<std::string>& time,
                 bool finished) {
  if (int{steps.has_value()} + int{time.has_value()} + int{finished} > 1)
    throw InputError("give only one of steps, until and finished");
  return {steps, time ? std::optional(as_number(time_parameter(type, "until").parsed(*time))) : std::nullopt, finished};
}

// A scene has no lock of its own, so these keep the GIL.
void bind_scene(py::module_& module) {
  module.def("presets", preset_names);
  module.def("simulations", [] {
    std::vector<std::string> names(simulation_types().size());
    std::ranges::transform(simulation_types(), names.begin(), &SimulationType::name);
    return names;
  });
  module.def("is_checkpoint", [](const Path& path) { return !is_preset(path.string()) && is_checkpoint(path); });
  module.def("load_scene", [](const Path& source) {
    if (!is_preset(source.string()) && is_checkpoint(source)) return SceneDraft(read_checkpoint_scene(source));
    return SceneDraft(source.string());
  });
  module.def("unpack_scene", unpacked);
  py::class_<SceneDraft>(module, "Scene")
      .def("copy", [](const SceneDraft& draft) { return draft; })
      .def("pack", packed)
      .def("simulation", [](const SceneDraft& draft) { return draft.scene().type->name; })
      .def("title", [](const SceneDraft& draft) { return to_str(draft.scene().title); })
      .def("seed", [](const SceneDraft& draft) { return draft.scene().seed; })
      .def("end",
           [](const SceneDraft& draft) {
             const auto& [steps, time, finished] = draft.scene().end;
             return std::tuple(steps, time, finished);
           })
      .def("parameters", [](const SceneDraft& draft) { return describe(draft.scene().parameters); })
      .def("roles", describe_roles)
      .def("value", value_of)
      .def("warnings", &SceneDraft::warnings)
      .def("set",
           [](SceneDraft& draft, const std::vector<GivenAssignment>& given) { draft.set(assignments_of(given)); })
      .def("set_input", py::overload_cast<const Input&>(&SceneDraft::set_input))
      .def("set_input", py::overload_cast<const Path&>(&SceneDraft::set_input))
      .def("set_seed", [](SceneDraft& draft, std::uint64_t seed) { draft.set_seed(seed); })
      .def("set_end", [](SceneDraft& draft, std::optional<Index> steps, const std::optional<std::string>& time,
                         bool finished) { draft.set_end(moment_of(*draft.scene().type, steps, time, finished)); })
      .def("save", [](const SceneDraft& draft, const Path& path) { write_scene(draft.scene(), path); })
      .def("script", [](const SceneDraft& draft, Index step) { return to_str(format_python(draft.scene(), step)); });
}

}  // namespace dynascope::python
