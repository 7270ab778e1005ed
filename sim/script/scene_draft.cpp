#include "sim/script/scene_draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/text.h"
#include "sim/scene/assignments.h"
#include "sim/scene/manifest.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

bool is_simulation(const std::string& name) {
  return std::ranges::count(simulation_types(), name, &SimulationType::name) > 0;
}

Scene bare_scene(const std::string& simulation) {
  Scene scene = scene_with(simulation, {});
  scene.title = simulation;
  return scene;
}

// A folder of results stands for its scene.
Scene scene_named(const std::string& source) {
  if (is_simulation(source)) return bare_scene(source);
  const Manifest results = Manifest::read(source);
  return load_scene(results.exists ? results.scene().string() : source);
}

}  // namespace

std::optional<Input> file_of(const Assignment& assignment, const std::string& key) {
  if (!key.ends_with(".file") && assignment.file)
    throw InputError(fmt::format("{} cannot be a mesh or an array. Give that as an object's file", quote(key)));
  if (!key.ends_with(".file") || assignment.file || assignment.text.empty()) return assignment.file;
  return read_object_file(key.substr(0, key.rfind('.')), std::filesystem::absolute(assignment.text).lexically_normal());
}

void check_end(const SimulationType& type, const Moment& end) {
  if (end.finished && !type.finishes && !type.settles)
    throw InputError(type.name + " never finishes. Give a count of steps or a time");
  if (end.steps.value_or(0) < 0) throw InputError("a count of steps cannot be negative");
}

SceneDraft::SceneDraft(const std::string& source)
    : base_(scene_named(source)), scene_(base_), is_bare_(is_simulation(source)) {
  follow_keys(scene_);
}

bool SceneDraft::was_given(const std::string& key) const {
  return std::ranges::count(given_, key, &Assignment::key) > 0;
}

void SceneDraft::follow_keys(Scene& scene) const {
  if (end_) scene.end = *end_;
  if (!is_bare_) return;
  const SimulationType& type = *scene.type;
  if (!end_) {
    scene.end = {.finished =
                     type.finishes || (type.ends_when_settled != nullptr && type.ends_when_settled(scene.parameters))};
  }
  if (std::ranges::any_of(given_, View::owns, &Assignment::key) && !scene.view.layers.empty()) return;
  scene.view = default_view(type);
  scene.view.plotted = type.first_plots();
}

void SceneDraft::assign(const Assignment& assignment, Scene& scene) const {
  const std::string& key = assignment.key;
  const std::string& text = assignment.text;
  if (key == "quality") return scene.set_quality(text);
  if (View::owns(key)) follow_keys(scene);
  const std::string name = key.substr(0, key.rfind('.'));
  const std::optional<Input> file = file_of(assignment, key);
  if (file) scene.files[name] = *file;
  scene.set(key, file ? file->path.string() : text);
  const Schema& schema = scene.parameters.schema();
  const Object* added = is_bare_ && key.ends_with(".role") ? schema.find_object(name) : nullptr;
  if (added == nullptr || added->is_stock) return;
  for (const auto& [own, value] : Changes(added->role->scene_defaults)) {
    if (!was_given(own)) scene.parameters.set(own, value);
  }
  scene.follow_parameters();
}

void SceneDraft::set(std::vector<Assignment> assignments) {
  std::ranges::stable_sort(assignments, {},
                           [&](const Assignment& each) { return turn_of(scene_.parameters.schema(), each.key); });
  Scene changed = scene_;
  const std::size_t before = given_.size();
  try {
    for (const Assignment& each : assignments) {
      assign(each, changed);
      given_.push_back(each);
    }
    follow_keys(changed);
  } catch (...) {
    given_.resize(before);
    throw;
  }
  scene_ = std::move(changed);
}

void SceneDraft::set_input(const Input& file) {
  if (base_.type->input.kind_of(file.path) == nullptr) Scene(base_).read_input(file.path);  // for its refusal
  SceneDraft fresh(base_);
  fresh.is_bare_ = is_bare_;
  fresh.end_ = end_;
  // With no view, it is taken for a scene file, whose own parameters follow.
  if (is_bare_) fresh.scene_.view.layers.clear();
  fresh.scene_.set_input(file);
  fresh.scene_.seed = base_.seed;
  fresh.scene_.follow_parameters();
  for (const Assignment& each : given_) {
    fresh.assign(each, fresh.scene_);
    fresh.given_.push_back(each);
  }
  fresh.follow_keys(fresh.scene_);
  *this = std::move(fresh);
}

void SceneDraft::set_input(const Path& path) {
  Scene reader = base_;
  reader.read_input(path);
  if (reader.input) set_input(*reader.input);
}

void SceneDraft::set_end(const Moment& end) {
  check_end(*scene_.type, end);
  scene_.end = end;
  scene_.opens_at.reset();
  end_ = end;
}

std::vector<std::string> SceneDraft::warnings() const {
  std::vector<std::string> found;
  std::set<std::string> seen;
  for (const Assignment& each : given_) {
    if (seen.insert(each.key).second)
      std::ranges::copy(why_idle(scene_, scene_.parameters, each.key, true), std::back_inserter(found));
  }
  return found;
}

}  // namespace dynascope
