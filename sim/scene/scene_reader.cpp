#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/npy_file.h"
#include "sim/scene/curve_reader.h"
#include "sim/scene/manifest.h"
#include "sim/scene/migration.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "sim/scene/toml_reader.h"

namespace dynascope {
namespace {

constexpr std::size_t kMaxSceneBytes = 64'000'000;
constexpr long kMaxDotsInALine = 200;  // the TOML parser recurses once per dotted key, without limit

// Just past the comment or string that starts here.
std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  if (text[start] == '#') return std::min(text.find('\n', start), text.size());
  const std::string triple(3, text[start]);
  const std::string_view closer = std::string_view(triple).substr(0, text.substr(start, 3) == triple ? 3 : 1);
  std::size_t at = start + closer.size();
  while (at < text.size() && !text.substr(at).starts_with(closer)) at += text[at] == '\\' && text[start] == '"' ? 2 : 1;
  // A long string may end in quotes of its own.
  at += closer.size();
  while (closer.size() == 3 && at < text.size() && text[at] == text[start]) ++at;
  return std::min(at, text.size());
}

void refuse_deep_keys(std::string_view text, const Path& source) {
  long dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    at = c == '#' || c == '"' || c == '\'' ? end_of_quoted(text, at) : at + 1;
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > kMaxDotsInALine) {
      throw InputError(fmt::format("{}:{}: keys nest deeper than the limit of {}", source.string(),
                                   1 + std::ranges::count(text.substr(0, at), '\n'), kMaxDotsInALine));
    }
  }
}

// A picture names its input with no folder. These are the places to look, in order: beside it, where the scene of the
// run that drew it says, in the folders above it, and in the working folder.
std::vector<Path> places_of_input(const Path& picture, const Path& name) {
  const Path folder = std::filesystem::absolute(picture).lexically_normal().parent_path();
  std::vector<Path> places = {folder / name};
  for (const Path& results : {folder, folder.parent_path()}) {
    try {
      const Path file = Manifest::read(results).scene();
      const std::string text = read_start(file, kMaxSceneBytes);
      refuse_deep_keys(text, file);
      const toml::table record = toml::parse(text);
      if (const auto path = record["input"]["path"].value<std::string>()) places.push_back(results / *path);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is only a hint
    }
  }
  for (Path above = folder; above.has_relative_path();) places.push_back((above = above.parent_path()) / name);
  places.push_back(name);
  return places;
}

class SceneReader : public TomlReader {
 public:
  SceneReader(const Path& source, const EmbeddedFiles& embedded) : source_(source), embedded_(embedded) {}

  Scene read(const toml::table& root) {
    const Index format = root.contains("format") ? whole_number(root, "format") : kFormatVersion;
    if (format < 1 || format > kFormatVersion) {
      throw InputError(
          fmt::format("format = {} is not known to this version, which reads up to format {}. Update Dynascope", format,
                      kFormatVersion));
    }
    allow_only(root, {"format", "simulation", "title",   "description", "seed",  "pinned", "plotted", "input",
                      "end",    "parameters", "quality", "view",        "brush", "layers", "edits",   "step",
                      "branch", "branches",   "probes",  "plots",       "film",  "keys",   "objects", "hidden"});
    Scene scene(find_simulation(text(root, "simulation")));
    scene.title = root.contains("title") ? text(root, "title") : source_.stem().string();
    if (root.contains("description")) scene.description = text(root, "description");
    if (root.contains("seed")) scene.seed = whole_number(root, "seed");
    if (root.contains("input")) read_input(table(root, "input"), scene);
    if (scene.input && scene.type->input.adopt != nullptr) scene.type->input.adopt(scene);
    std::set<const Role*> declared;
    if (root.contains("objects")) declared = add_objects(table(root, "objects"), scene);
    std::vector<std::string> listed;
    if (root.contains("parameters")) {
      listed = fill(scene.parameters, table(root, "parameters"));
      if (format == 1) migrate(*scene.type, listed, scene.input.has_value(), scene.parameters);
    }
    if (root.contains("objects")) {
      fill_objects(table(root, "objects"), scene);
      bring_into_use(table(root, "objects"), declared, listed, scene.parameters);
    }
    read_object_files(root, scene);
    const bool has_own_view = !scene.view.layers.empty();
    scene.follow_parameters();
    if (!has_own_view) scene.view = default_view(*scene.type);
    scene.end = root.contains("end") ? read_end(table(root, "end"), *scene.type)
                                     : Moment{.finished = scene.type->ends_when_settled != nullptr &&
                                                          scene.type->ends_when_settled(scene.parameters)};
    if (root.contains("quality")) read_qualities(table(root, "quality"), scene);
    if (root.contains("step")) scene.opens_at = whole_number(root, "step");
    scene.edits = read_edits(root, scene);
    read_branches(root, scene);
    scene.follow_parameters();
    read_view(root, scene);
    read_probes(root, scene);
    read_plots(root, scene);
    read_film(root, scene);
    return scene;
  }

 private:
  Moment read_end(const toml::table& end, const SimulationType& type) {
    allow_only(end, {"steps", "time", "finished"});
    if (end.size() != 1) throw InputError("[end] takes one of steps, time and finished");
    if (end.contains("finished")) {
      if (!required(end, "finished").value_or(false)) throw InputError("finished can only be true");
      if (!type.finishes && !type.settles) throw InputError(type.name + " never finishes. Give steps or time");
      return {.finished = true};
    }
    if (end.contains("steps")) return {.steps = whole_number(end, "steps")};
    return {.time = as_number(time_parameter(type).checked(value_of("time", required(end, "time"))))};
  }

  // Returns the roles of the scene's own objects.
  std::set<const Role*> add_objects(const toml::table& objects, Scene& scene) {
    if (objects.size() > kMaxObjects) throw InputError(fmt::format("there are more than {} objects", kMaxObjects));
    const Schema& stock = *scene.type->schema;
    std::vector<std::pair<std::string, std::string>> roles;
    std::set<std::string> seen;
    for (const auto& [name, node] : entries_of(objects)) {
      const toml::table& object = table(objects, name);
      if (!object.contains("role") && stock.find_object(name) != nullptr) continue;
      if (!object.contains("role")) throw object_error(name, "it has no role");
      roles.emplace_back(name, text(object, "role"));
      // For the right line in a message, each role is tried alone once.
      if (seen.insert(roles.back().second).second) std::ignore = stock.with_objects({roles.back()});
    }
    visit(objects);
    scene.parameters.set_roles(roles);
    std::set<const Role*> declared;
    for (const Object& object : scene.parameters.schema().objects()) {
      if (object.is_stock || !declared.insert(object.role.get()).second) continue;
      for (const auto& [key, value] : object.role->scene_defaults) scene.parameters.set(key, value);
    }
    return declared;
  }

  // A role's defaults may turn its stock objects off, as `tumours = 0` does. One that the file names is wanted, unless
  // the file has itself turned it off.
  static void bring_into_use(const toml::table& objects, const std::set<const Role*>& declared,
                             const std::vector<std::string>& listed, Settings& settings) {
    for (const Object& object : settings.schema().objects()) {
      if (!object.is_stock || !declared.contains(object.role.get()) || !objects.contains(object.name)) continue;
      for (const Condition& condition : settings.schema()[object.key("role")].when) {
        if (settings.meets(condition) || std::ranges::count(listed, condition.key) > 0) continue;
        settings.set(condition.key,
                     condition.is_negated ? settings.schema()[condition.key].initial : condition.values.front());
      }
    }
  }

  // `twin` has been set, and `key` has followed it.
  static void check_agrees(const Settings& settings, const std::string& key, const Value& given,
                           const std::string& twin) {
    const Value wanted = settings.schema()[key].checked(given);
    const auto* number = std::get_if<double>(&wanted);
    if (number != nullptr ? std::abs(*number - settings.number(key)) > 1e-9 * std::abs(*number)
                          : wanted != settings[key])
      throw InputError(fmt::format("{} and {} say the same thing, and disagree. Delete one", twin, key));
  }

  void fill_objects(const toml::table& objects, Scene& scene) {
    for (const auto& [name, node] : entries_of(objects)) {
      Entries flat;
      flatten(table(objects, name), name + ".", flat, &scene.parameters.schema());
      std::erase_if(flat,
                    [&](const auto& entry) { return entry.first == name + ".role" || entry.first == name + ".hash"; });
      // A key may change the default of one that is declared after it, so the order in the file must not matter.
      const Schema& schema = scene.parameters.schema();
      std::ranges::stable_sort(
          flat, {}, [&](const auto& entry) { return schema.has(entry.first) ? schema.index_of(entry.first) : 0; });
      std::string chosen;
      for (const auto& [key, value] : flat) {
        visit(*value);
        const Value given = value_of(key, *value);
        if (const std::string& twin = schema[key].same_as; !twin.empty() && table(objects, name).contains(twin))
          check_agrees(scene.parameters, key, given, name + "." + twin);
        scene.parameters.set(key, given);
        const std::string& choice = schema[key].chosen_by;
        if (choice.empty() || table(objects, name).contains(choice)) continue;
        if (!chosen.empty()) throw InputError(fmt::format("{} and {} cannot both hold. Delete one", chosen, key));
        chosen = key;
      }
    }
  }

  // `hash` is empty if the scene gives none.
  Input object_file(const std::string& name, const Path& given, const std::string& hash) {
    if (!embedded_files_) {
      embedded_files_.emplace();
      for (const ArchivedFile& file :
           embedded_.of_objects.empty() ? std::vector<ArchivedFile>() : unpack_frames(embedded_.of_objects, source_))
        (*embedded_files_)[hash_bytes(file.bytes)] = std::make_shared<const std::string>(file.bytes);
    }
    const auto embedded = embedded_files_->find(hash);
    const bool is_embedded = embedded != embedded_files_->end();
    Path path = source_.parent_path() / given;
    if (extension_of(source_) == ".png" && !is_embedded) {
      const std::vector<Path> places = places_of_input(source_, given);
      const auto found = std::ranges::find_if(places, [](const Path& place) { return !read_start(place, 1).empty(); });
      if (found != places.end()) path = *found;
    }
    path = std::filesystem::absolute(path).lexically_normal();
    if (is_embedded) return {path, hash, embedded->second};
    if (!read_files_.contains(path)) read_files_[path] = read_object_file(name, path);
    if (!hash.empty() && hash != read_files_[path].hash) {
      throw object_error(
          name,
          path.string() + " has changed since this scene was saved. Restore it, or delete its hash to use it as it is");
    }
    return read_files_[path];
  }

  void read_object_files(const toml::table& root, Scene& scene) {
    for (const Object& object : scene.parameters.schema().objects()) {
      const std::string key = object.key("file");
      if (!scene.parameters.schema().has(key) || scene.parameters.word(key).empty()) continue;
      const toml::node_view own = root["objects"][object.name];
      if (own["file"]) visit(*own["file"].node());
      const Input file = object_file(object.name, scene.parameters.word(key), lower_case(own["hash"].value_or("")));
      scene.files[object.name] = file;
      scene.parameters.set(key, file.path.string());
    }
  }

  void read_qualities(const toml::table& tiers, Scene& scene) {
    const std::vector<std::string> names = {"low", "standard", "high", "ultra"};
    allow_only(tiers, names);
    for (const std::string& name : names) {
      if (!tiers.contains(name)) continue;
      Settings settings = scene.parameters;
      Quality& quality = scene.qualities.emplace_back(Quality{name});
      for (const std::string& key : fill(settings, table(tiers, name))) quality.values.emplace_back(key, settings[key]);
    }
  }

  Stroke read_stroke(const toml::table& edit, const SimulationType& type) {
    allow_only(edit, {"step", "paint", "value", "radius", "points"});
    Stroke stroke{text(edit, "paint"), number(edit, "value"), number(edit, "radius")};
    const toml::array* points = required(edit, "points").as_array();
    if (points == nullptr) throw InputError("points must be a list, such as [[0.5, 0.5, 0]]");
    for (const toml::node& point : *points) {
      const toml::array* coordinates = point.as_array();
      if (coordinates == nullptr || coordinates->empty() || coordinates->size() > 3 ||
          !std::all_of(coordinates->begin(), coordinates->end(), std::mem_fn(&toml::node::is_number))) {
        throw InputError("each of the points must be one to three numbers, such as [0.5, 0.5, 0]");
      }
      Double3& added = stroke.points.emplace_back();
      for (int axis = 0; axis < std::ssize(*coordinates); ++axis) added[axis] = (*coordinates)[axis].value_or(0.0);
    }
    visit(edit);
    stroke.check(type.brush.targets);
    return stroke;
  }

  Edit read_write(const toml::table& entry, Index step) {
    allow_only(entry, {"step", "write", "file", "hash"});
    const std::string name = text(entry, "write");
    const Input file = object_file(name, text(entry, "file"), lower_case(entry["hash"].value_or("")));
    try {
      std::ignore = parse_npy(*file.bytes);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.path.string(), error.what()));
    }
    return {.step = step, .file = file, .written = name};
  }

  // Applies it to the settings.
  Edit read_change(const toml::table& entry, Index step, const SimulationType& type, Settings& settings) {
    allow_only(entry, {"step", "key", "value", "with", "hash"});
    const std::string key = text(entry, "key");
    const auto refuse = [&](const char* how) {
      return InputError(fmt::format("{} cannot change {}during a run. Set it {}", key, how,
                                    settings.schema().is_role_key(key) ? "under [objects]" : "under [parameters]"));
    };
    if (!settings.schema().is_role_key(key) && settings.schema()[key].applies == Applies::OnRestart) throw refuse("");
    Edit edit{step, key, value_of(key, required(entry, "value"))};
    for (const auto& [own, node] : entry.contains("with") ? entries_of(table(entry, "with")) : Entries())
      edit.with.emplace_back(own, value_of(own, *node));
    const Settings before = settings;
    edit.check_and_apply(settings);
    if (type.effect_of(before, key, settings) == Applies::OnRestart) throw refuse("in this way ");
    if (const Value* path = edit.file_value())
      edit.set_file(object_file(edit.object(), std::get<std::string>(*path), lower_case(entry["hash"].value_or(""))));
    return edit;
  }

  std::vector<Edit> read_edits(const toml::table& parent, const Scene& scene) {
    std::vector<Edit> edits;
    Settings settings = scene.parameters;
    for (const toml::table* edit : tables(parent, "edits", kMaxSceneBytes)) {
      const Index step = whole_number(*edit, "step");
      if (!edits.empty() && step < edits.back().step) {
        throw InputError(fmt::format("step = {} comes after step {}. Put the edits in order", step, edits.back().step));
      }
      if (edit->contains("paint") || edit->contains("points")) {
        edits.push_back({.step = step, .stroke = read_stroke(*edit, *scene.type)});
        continue;
      }
      if (edit->contains("write")) {
        edits.push_back(read_write(*edit, step));
        continue;
      }
      edits.push_back(read_change(*edit, step, *scene.type, settings));
    }
    return edits;
  }

  void read_branches(const toml::table& root, Scene& scene) {
    const auto name_in = [&](const toml::table& parent, const std::string& key) {
      std::string name = text(parent, key);
      check_branch_name(name);
      return name;
    };
    if (root.contains("branch")) scene.branch = name_in(root, "branch");
    for (const toml::table* branch : tables(root, "branches", kMaxBranches - 1)) {
      allow_only(*branch, {"name", "steps", "edits"});
      const std::string name = name_in(*branch, "name");
      if (name == scene.branch || std::ranges::count(scene.branches, name, &Branch::name) > 0)
        throw InputError(fmt::format("two branches are named {}. Rename one", quote(name)));
      scene.branches.push_back(
          {name, branch->contains("steps") ? whole_number(*branch, "steps") : 0, read_edits(*branch, scene)});
    }
  }

  void read_probes(const toml::table& root, Scene& scene) {
    if (!root.contains("probes")) return;
    const toml::table& probes = table(root, "probes");
    if (probes.size() > kMaxProbes) throw InputError(fmt::format("there are more than {} probes", kMaxProbes));
    for (const auto& [name, node] : entries_of(probes)) {
      const toml::table& settings = table(probes, name);
      Probe probe = make_probe(*scene.type, name, lower_case(text(settings, "type")));
      fill(probe.settings, settings, "type");
      scene.view.probes.push_back(std::move(probe));
    }
  }

  std::vector<Reference> read_references(const toml::table& entry, const std::string& plot, const Scene& scene) {
    allow_only(entry, {"path", "label", "points"});
    if (entry.contains("path")) return read_curves(source_.parent_path() / text(entry, "path"), plot, scene.type);
    Reference reference{plot, entry.contains("label") ? text(entry, "label") : "Reference"};
    const toml::array* points = required(entry, "points").as_array();
    for (std::size_t i = 0; points != nullptr && i < points->size(); ++i) {
      const toml::node_view point((*points)[i]);
      reference.points.emplace_back(point[0].value_or(kUndefined), point[1].value_or(kUndefined));
    }
    const auto is_finite = [](const auto& point) { return std::isfinite(point.first) && std::isfinite(point.second); };
    if (reference.points.empty() || reference.points.size() > kMaxCurvePoints ||
        !std::ranges::all_of(reference.points, is_finite))
      throw InputError(
          fmt::format("points must be 1 to {} pairs of numbers, such as [[0, 1.5], [1, 2]]", kMaxCurvePoints));
    return {reference};
  }

  void read_plots(const toml::table& root, Scene& scene) {
    if (!root.contains("plots")) return;
    for (const auto& [name, node] : entries_of(table(root, "plots"))) {
      const toml::table& settings = table(table(root, "plots"), name);
      PlotStyle& style = scene.view.plot(*scene.type, name);
      fill(style.settings, settings, "references");
      for (const toml::table* entry : tables(settings, "references", kMaxCurves))
        add_references(style, read_references(*entry, name, scene));
    }
  }

  void read_film(const toml::table& root, Scene& scene) {
    if (root.contains("film")) fill(scene.view.film, table(root, "film"));
    std::vector<KeyFrame> keys;
    for (const toml::table* entry : tables(root, "keys", kMaxKeys)) {
      KeyFrame key{number(*entry, "time")};
      if (!std::isfinite(key.time) || (!keys.empty() && key.time <= keys.back().time))
        throw InputError(fmt::format("time = {} is not later than the key before. Put the keys in order", key.time));
      Entries flat;
      flatten(*entry, "", flat);
      for (const auto& [name, node] : flat) {
        visit(*node);
        if (name != "time") key.values.emplace_back(name, scene.checked_for_key(name, value_of(name, *node)));
      }
      keys.push_back(key);
    }
    scene.view.keys = keys;
  }

  std::vector<std::string> names(const toml::table& root, const std::string& key,
                                 const std::vector<std::string>& known) {
    std::vector<std::string> found;
    if (!root.contains(key)) return found;
    const toml::array* list = required(root, key).as_array();
    if (list == nullptr) throw InputError(key + " must be a list of names");
    for (const toml::node& node : *list) {
      const std::string& name = found.emplace_back(node.value_or(std::string()));
      if (std::ranges::count(known, name) == 0) {
        throw InputError(fmt::format("{} cannot list {}. {}", key, quote(name), suggest(name, known)));
      }
    }
    return found;
  }

  void read_view(const toml::table& root, Scene& scene) {
    std::vector<std::string> known;
    for (const Parameter& parameter : scene.parameters.schema().parameters()) {
      if (parameter.applies == Applies::Live && !parameter.is_text) known.push_back(parameter.key);
    }
    scene.view.pinned = names(root, "pinned", known);
    known.resize(scene.parameters.schema().objects().size());
    std::ranges::transform(scene.parameters.schema().objects(), known.begin(), &Object::name);
    scene.view.hidden = names(root, "hidden", known);
    known.resize(scene.type->metrics.size());
    std::ranges::transform(scene.type->metrics, known.begin(), &Quantity::name);
    scene.view.plotted = root.contains("plotted") ? names(root, "plotted", known) : scene.type->first_plots();
    if (root.contains("view")) fill(scene.view.settings, table(root, "view"));
    if (root.contains("brush")) fill(scene.view.brush, table(root, "brush"));
    if (!root.contains("layers")) return;
    scene.view.layers.clear();
    const toml::table& layers = table(root, "layers");
    if (layers.size() > kMaxLayers) throw InputError(fmt::format("there are more than {} layers", kMaxLayers));
    for (const auto& [name, node] : entries_of(layers)) {
      const toml::table& settings = table(layers, name);
      Layer layer = make_layer(*scene.type, name, lower_case(text(settings, "type")));
      fill(layer.settings, settings, "type");
      scene.view.layers.push_back(std::move(layer));
    }
  }

  Input find_input(const Path& name, const std::string& hash, Scene& scene) const {
    for (const Path& place : places_of_input(source_, name)) {
      try {
        scene.read_input(place);
        if (scene.input && scene.input->hash == hash) return *scene.input;
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it may be in the next place
      }
    }
    throw InputError(fmt::format("this picture needs its input, {}, as it was when it was drawn. Put that beside it",
                                 name.string()));
  }

  void read_input(const toml::table& input, Scene& scene) {
    allow_only(input, {"path", "hash"});
    const Path path = source_.parent_path() / text(input, "path");
    Input read{std::filesystem::absolute(path).lexically_normal(), "", embedded_.input};
    if (embedded_.input) {
      read.hash = hash_bytes(*embedded_.input);
    } else if (extension_of(source_) == ".png") {
      read = find_input(text(input, "path"), lower_case(text(input, "hash")), scene);
    } else {
      scene.read_input(path);
      read = scene.input.value_or(read);
    }
    if (input.contains("hash") && lower_case(text(input, "hash")) != read.hash) {
      throw InputError(path.string() +
                       " has changed since this scene was saved. Restore it, or delete this line to use it as it is");
    }
    scene.input = read;
  }

  const Path& source_;
  const EmbeddedFiles& embedded_;
  std::optional<std::map<std::string, std::shared_ptr<const std::string>>> embedded_files_;  // by hash
  std::map<Path, Input> read_files_;
};

}  // namespace

Scene parse_scene(std::string_view text, const Path& source, const EmbeddedFiles& embedded) {
  refuse_deep_keys(text, source);
  SceneReader reader(source, embedded);
  try {
    return reader.read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: this is not a valid scene (TOML): {}", source.string(),
                                 error.source().begin.line, error.description()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", source.string(), reader.line(), error.what()));
  }
}

std::optional<Scene> scene_in_picture(const Path& path) {
  PngMetadata found = read_png_metadata(path);
  if (found.scene.empty()) return std::nullopt;
  return parse_scene(found.scene, path,
                     {found.input.empty() ? nullptr : std::make_shared<const std::string>(std::move(found.input)),
                      std::move(found.object_files)});
}

Scene read_scene(const Path& path, const EmbeddedFiles& embedded) {
  return parse_scene(as_utf8(read_file(path, kMaxSceneBytes)), path, embedded);
}

}  // namespace dynascope
