#include "sim/scene/scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/scene/migration.h"

namespace dynascope {
namespace {

void for_each_edit(auto& scene, const auto& work) {
  for (auto& edit : scene.edits) work(edit);
  for (auto& branch : scene.branches) {
    for (auto& edit : branch.edits) work(edit);
  }
}

}  // namespace

Index Moment::steps_from(const Clock& clock) const {
  constexpr double kFarAway = 1e18;
  if (finished && clock.is_finished) return 0;
  if (steps) return std::max<Index>(*steps - clock.step, 0);
  if (!time) return static_cast<Index>(kFarAway);
  // Counted from the clock's base, so that the answer does not depend on where it is asked. A time that is a whole
  // number of steps but for rounding counts as reached.
  const double last = std::ceil((*time - clock.base_time) / clock.time_step - 1e-6);
  return static_cast<Index>(std::clamp(last - static_cast<double>(clock.step - clock.base_step), 0.0, kFarAway));
}

Moment Moment::part_way(const Clock& start, double fraction) const {
  if (fraction >= 1 || finished) return *this;
  if (steps) return {.steps = start.step + std::llround(fraction * static_cast<double>(*steps - start.step))};
  if (time) return {.time = start.time() + fraction * (*time - start.time())};
  return {};
}

Index Scene::edits_until(Index step) const {
  return std::ranges::count_if(edits, [&](const Edit& edit) { return edit.step <= step; });
}

Settings Scene::parameters_after(Index edit_count) const {
  Settings settings = parameters;
  for (Index i = 0; i < edit_count; ++i) edits[i].apply_to(settings);
  return settings;
}

std::vector<std::pair<std::string, Input>> Scene::all_object_files() const {
  std::vector<std::pair<std::string, Input>> all(files.begin(), files.end());
  for_each_edit(*this, [&](const Edit& edit) {
    if (edit.file) all.emplace_back(edit.key.empty() ? edit.written : edit.object(), *edit.file);
  });
  return all;
}

void Scene::change_files(const std::function<void(Input&)>& change) {
  if (input) change(*input);
  for (auto& [name, file] : files) {
    change(file);
    parameters.set(name + ".file", file.path.string());
  }
  for_each_edit(*this, [&](Edit& edit) {
    if (!edit.file) return;
    Input file = *edit.file;
    change(file);
    edit.set_file(file);
  });
}

void Scene::strip_folders() {
  change_files([](Input& file) { file.path = file.path.filename(); });
}

void Scene::follow_parameters() {
  load_object_files(parameters, files);
  for_each_edit(*this, [&](const Edit& edit) {
    if (!edit.key.ends_with(".role")) return;
    for (const auto& role : parameters.schema().roles()) {
      const auto is_it = [&](const Object& object) { return object.name == edit.object() && object.role == role; };
      if (edit.value == Value(role->name) && !role->metrics.empty() && std::ranges::none_of(later_objects, is_it))
        later_objects.push_back({edit.object(), role});
    }
  });
  const SimulationType& wanted = type_for(*type, parameters, later_objects);
  view.adapt(*type, wanted);
  type = &wanted;
}

void check_branch_name(const std::string& name) {
  if (name.empty() || name.size() > 40 || plain_text(name) != name)
    throw InputError("a branch's name must be one line of 1 to 40 letters");
}

Scene Scene::from_step(Index step) const {
  Scene fresh = *this;
  for (const Edit& edit : std::span(edits).first(edits_until(step))) edit.apply_to(fresh.parameters, fresh.files);
  fresh.edits.clear();
  fresh.later_objects.clear();
  fresh.branch = Scene(*type).branch;
  fresh.branches.clear();
  fresh.opens_at.reset();
  fresh.view.settings.set("opens_at", Index{0});
  for (const Parameter& parameter : fresh.parameters.schema().parameters()) {
    if (parameter.is_counter) fresh.parameters.set(parameter.key, parameters[parameter.key]);
  }
  return fresh;
}

void Scene::set_input(const Path& path) {
  Scene changed = *this;
  changed.read_input(path);
  set_input(*changed.input);
}

void Scene::set_input(const Input& file) {
  Scene changed = *this;
  changed.input = file;
  if (input && input->hash != changed.input->hash) forget_migrated_reading(*type, changed.parameters);
  // Its brush moves the input's own points, which a drag to look round them must not do.
  if (type->finishes && view.brush.schema().has("on")) changed.view.brush.set("on", false);
  if (type->input.adopt != nullptr) type->input.adopt(changed);
  *this = std::move(changed);
}

void Scene::read_input(const Path& path) {
  constexpr std::size_t kMaxInputBytes = 2'000'000'000;
  std::vector<std::string> known(type->input.kinds.size());
  std::ranges::transform(type->input.kinds, known.begin(), &InputKind::extension);
  if (known.empty()) throw InputError(fmt::format("{}: {} takes no input file", path.string(), type->name));
  const InputKind* kind = type->input.kind_of(path);
  if (kind == nullptr) {
    throw InputError(fmt::format("{}: {} reads only {} files", path.string(), type->name, fmt::join(known, ", ")));
  }
  const auto bytes = std::make_shared<const std::string>(kind->read(path, kMaxInputBytes));
  const Path whole = std::filesystem::absolute(path).lexically_normal();
  input = Input{whole.has_filename() ? whole : whole.parent_path(), hash_bytes(*bytes), bytes};
}

void Scene::set_quality(std::string_view name) {
  std::vector<std::string> names;
  for (const Quality& quality : qualities) {
    names.push_back(quality.name);
    if (quality.name != lower_case(name)) continue;
    for (const auto& [key, value] : quality.values) {
      if (parameters.schema().has(key)) parameters.set(key, value);
    }
    return follow_parameters();
  }
  throw InputError(fmt::format("quality = {} is not one of this scene's tiers. {}", quote(name), suggest(name, names)));
}

void Scene::set(std::string_view key, std::string_view text) {
  const std::size_t dot = key.rfind('.');
  if (key.starts_with("probes.") && key.ends_with(".type") && dot > 7) {
    const Probe added = make_probe(*type, std::string(key.substr(7, dot - 7)), lower_case(trimmed(text)));
    std::erase_if(view.probes, [&](const Probe& probe) { return probe.name == added.name; });
    if (view.probes.size() >= kMaxProbes) throw InputError(fmt::format("a scene has at most {} probes", kMaxProbes));
    return view.probes.push_back(added);
  }
  if (key.starts_with("layers.") && key.ends_with(".type") && dot > 7) {
    const Layer added = make_layer(*type, std::string(key.substr(7, dot - 7)), lower_case(trimmed(text)));
    std::erase_if(view.layers, [&](const Layer& layer) { return layer.name == added.name; });
    if (view.layers.size() >= kMaxLayers) throw InputError(fmt::format("a scene has at most {} layers", kMaxLayers));
    return view.layers.push_back(added);
  }
  Settings* target = view.settings_for(key);
  if (target == nullptr && key.starts_with("plots.") && dot > 6) {
    target = &view.plot(*type, std::string(key.substr(6, dot - 6))).settings;
    key.remove_prefix(dot + 1);
  }
  if (target == nullptr) target = &parameters;
  const Settings before = *target;
  target->set_from_text(key, text);
  try {
    follow_parameters();
  } catch (const InputError&) {
    *target = before;
    throw;
  }
}

void Scene::take_branch(std::string_view name) {
  if (name == branch) return;
  std::vector<std::string> names = {branch};
  for (Branch& other : branches) {
    names.push_back(other.name);
    if (other.name != name) continue;
    std::swap(other.name, branch);
    std::swap(other.edits, edits);
    // Steps may differ in length, so a count of them holds only for its own branch.
    const Index own_steps = std::exchange(
        other.steps, opens_at.value_or(end.steps.value_or(other.edits.empty() ? 0 : other.edits.back().step)));
    if (end.steps && own_steps > 0) end.steps = own_steps;
    if (opens_at) opens_at = own_steps;
    return;
  }
  throw InputError(fmt::format("unknown branch {}. {}", quote(name), suggest(name, names)));
}

Value Scene::checked_for_key(const std::string& key, const Value& value) const {
  View shown = view;
  std::string_view own = key;
  const Settings* settings = key.starts_with("view.") || key.starts_with("layers.") ? shown.settings_for(own) : nullptr;
  if (settings != nullptr) return settings->schema()[own].checked(value);
  const Parameter& parameter = parameters.schema()[key];
  if (parameter.applies != Applies::Live || parameter.is_text)
    throw InputError(key + " cannot change during a film. Set it under [parameters]");
  Value checked = parameter.checked(value);
  if (checked.index() != parameter.initial.index())
    throw InputError(key + " cannot be a formula or a table in a film's key");
  return checked;
}

std::string Scene::quality_of(const Settings& settings) const {
  for (const Quality& quality : qualities) {
    if (std::ranges::all_of(quality.values, [&](const auto& entry) {
          return settings.schema().has(entry.first) && settings[entry.first] == entry.second;
        })) {
      return quality.name;
    }
  }
  return {};
}

}  // namespace dynascope
