#include "sim/script/python_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.h"
#include "sim/scene/registry.h"
#include "sim/script/scene_draft.h"

namespace dynascope {
namespace {

// TOML's numbers, strings and lists are Python's too.
std::string literal(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "True" : "False";
  return to_toml(value);
}

std::string path_of(const Input& file) {
  if (std::error_code ignored; !std::filesystem::exists(file.path, ignored)) {
    throw InputError(fmt::format("this scene's {} is in no file. Save the scene, and open that with dynascope.Run",
                                 file.path.filename().string()));
  }
  return literal(file.path.string());
}

bool is_same(const Value& one, const Value& other) {
  const auto* text = std::get_if<std::string>(&one);
  const auto* other_text = std::get_if<std::string>(&other);
  return text != nullptr && other_text != nullptr ? trimmed(*text) == trimmed(*other_text) : one == other;
}

std::string source_of(const Scene& scene) {
  for (const std::string& name : preset_names()) {
    if (name.starts_with(scene.type->name + "/") && load_preset(name).title == scene.title) return name;
  }
  return scene.type->name;
}

// Each line is tried on a draft as it is written, since setting one key may change another.
class SceneLines {
 public:
  explicit SceneLines(const Scene& scene) : scene_(scene), draft_(source_of(scene)) {
    text_ = fmt::format("scene = ds.Scene({}", literal(source_of(scene)));
    if (scene.input) {
      text_ += ", input=" + path_of(*scene.input);
      draft_.set_input(*scene.input);
    }
    text_ += scene.seed != draft_.scene().seed ? fmt::format(", seed={})\n", scene.seed) : ")\n";
    set_roles();
    for (int pass = 0; set_parameters(); ++pass) {
      if (pass == 4) throw InputError("its keys cannot be set one by one. Save it, and open that with dynascope.Run");
    }
    set_view();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[nodiscard]] const Settings& present() const { return draft_.scene().parameters; }

  void set(const std::string& key, const Value& value) {
    const auto* word = std::get_if<std::string>(&value);
    const auto file = key.ends_with(".file") ? scene_.files.find(key.substr(0, key.rfind('.'))) : scene_.files.end();
    const bool has_file = file != scene_.files.end();
    draft_.set(
        {{key, word != nullptr ? *word : to_toml(value), has_file ? std::optional(file->second) : std::nullopt}});
    text_ += fmt::format("scene[{}] = {}\n", literal(key), has_file ? path_of(file->second) : literal(value));
  }

  void set_roles() {
    const Schema& wanted = scene_.parameters.schema();
    for (const Object& object : std::vector(present().schema().objects())) {
      if (wanted.find_object(object.name) == nullptr) set(object.key("role"), kNoRole);
    }
    for (const Object& object : wanted.objects()) {
      const Object* there = present().schema().find_object(object.name);
      if (there == nullptr || there->role->name != object.role->name) set(object.key("role"), object.role->name);
    }
  }

  // Returns whether any differed. Coefficients go first, which often spares listing the equations that hold them.
  bool set_parameters() {
    bool differs = false;
    for (const bool is_declared : {true, false}) {
      for (const Parameter& parameter : scene_.parameters.schema().parameters()) {
        const std::string& key = parameter.key;
        if (parameter.is_declared != is_declared || !present().schema().has(key) ||
            is_same(present()[key], scene_.parameters[key]))
          continue;
        differs = true;
        try {
          set(key, scene_.parameters[key]);
        } catch (const InputError&) {
          if (key.ends_with(".file")) throw;  // any other may need a later key first
        }
      }
    }
    return differs;
  }

  void set_differences(const std::string& prefix, const Settings& wanted, const Settings& there) {
    for (const Parameter& parameter : wanted.schema().parameters()) {
      if (parameter.key != "opens_at" && there.schema().has(parameter.key) &&
          wanted[parameter.key] != there[parameter.key])
        set(prefix + parameter.key, wanted[parameter.key]);
    }
  }

  void set_view() {
    set_differences("view.", scene_.view.settings, Settings(draft_.scene().view.settings));
    for (const Probe& probe : scene_.view.probes) {
      if (std::ranges::count(draft_.scene().view.probes, probe) > 0) continue;
      set("probes." + probe.name + ".type", probe.type);
      set_differences("probes." + probe.name + ".", probe.settings,
                      Settings(draft_.scene().view.probes.back().settings));
    }
  }

  const Scene& scene_;
  SceneDraft draft_;
  std::string text_;
};

std::string line_for(const Edit& edit) {
  if (const std::optional<Stroke>& stroke = edit.stroke) {
    std::vector<std::string> points(stroke->points.size());
    std::ranges::transform(stroke->points, points.begin(), literal);
    return fmt::format("run.paint({}, [{}], radius={}, value={})\n", literal(stroke->target), fmt::join(points, ", "),
                       literal(stroke->radius), literal(stroke->value));
  }
  const std::string file = edit.file ? path_of(*edit.file) : "";
  if (edit.key.empty()) return fmt::format("run.write({}, numpy.load({}))\n", literal(edit.written), file);
  if (edit.with.empty()) return fmt::format("run.set({}, {})\n", literal(edit.key), literal(edit.value));
  std::vector<std::string> keys;
  keys.reserve(edit.with.size());
  for (const auto& [key, value] : edit.with) keys.push_back(literal(key) + ": " + literal(value));
  return fmt::format("run.add_object({}, {}, {{{}}})\n", literal(edit.object()), literal(edit.value),
                     fmt::join(keys, ", "));
}

std::string line_for(const Moment& end, Index step) {
  if (end.time) return fmt::format("run.advance(until={})\n", literal(*end.time));
  if (end.finished) return "run.advance(finished=True)\n";
  return end.steps > step ? fmt::format("run.advance({})\n", end.steps.value_or(0) - step) : "";
}

}  // namespace

std::string format_python(const Scene& scene, Index step) {
  const auto edits = std::span(scene.edits).first(step > 0 ? scene.edits_until(step) : scene.edits.size());
  const bool writes = std::ranges::any_of(edits, [](const Edit& edit) { return !edit.written.empty(); });
  std::string text = fmt::format("import dynascope as ds\n{}\n{}\nrun = ds.Run(scene)\n",
                                 writes ? "import numpy\n" : "", SceneLines(scene).text());
  Index reached = 0;
  for (const Edit& edit : edits)
    text += line_for(Moment{.steps = edit.step}, std::exchange(reached, edit.step)) + line_for(edit);
  return text + line_for(step > 0 ? Moment{.steps = step} : scene.end, reached) + "print(run.metrics)\n";
}

}  // namespace dynascope
