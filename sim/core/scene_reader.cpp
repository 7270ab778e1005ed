#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/core/registry.h"
#include "sim/core/scene_file.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

constexpr std::size_t kMostSceneBytes = 64'000'000;
constexpr long kMostDotsInALine = 200;  // the TOML parser recurses once per dotted key, without limit

using Entries = std::vector<std::pair<std::string, const toml::node*>>;

// In the file's order, which toml++ does not keep.
Entries entries_of(const toml::table& table) {
  Entries entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second->source().begin.line; });
  return entries;
}

Value value_of(const std::string& key, const toml::node& node) {
  if (node.is_boolean()) return node.as_boolean()->get();
  if (node.is_integer()) return Index{node.as_integer()->get()};
  if (node.is_floating_point()) return node.as_floating_point()->get();
  if (node.is_string()) return node.as_string()->get();
  const toml::array* array = node.as_array();
  if (array == nullptr || array->size() != 3 ||
      !std::all_of(array->begin(), array->end(), std::mem_fn(&toml::node::is_number))) {
    throw InputError(key + " must be a number, a word, true or false, or three numbers");
  }
  return Double3{(*array)[0].value_or(0.0), (*array)[1].value_or(0.0), (*array)[2].value_or(0.0)};
}

class SceneReader {
 public:
  SceneReader(const Path& source, std::shared_ptr<const std::string> embedded_input)
      : source_(source), embedded_input_(std::move(embedded_input)) {}

  [[nodiscard]] long line() const { return line_; }

  Scene read(const toml::table& root) {
    if (root.contains("format") && whole_number(root, "format") != kFormatVersion) {
      throw InputError(fmt::format("format = {} is not known to this version, which reads format {}. Update Dynascope",
                                   whole_number(root, "format"), kFormatVersion));
    }
    allow_only(root, {"format", "simulation", "title", "description", "seed", "pinned", "plotted", "input", "end",
                      "parameters", "quality", "view", "brush", "layers", "edits"});
    Scene scene(find_simulation(text(root, "simulation")));
    scene.title = root.contains("title") ? text(root, "title") : source_.stem().string();
    if (root.contains("description")) scene.description = text(root, "description");
    if (root.contains("seed")) scene.seed = whole_number(root, "seed");
    if (root.contains("input")) read_input(table(root, "input"), scene);
    if (scene.input && scene.type->adopt_input != nullptr) scene.type->adopt_input(scene);
    if (root.contains("parameters")) fill(scene.parameters, table(root, "parameters"));
    const bool has_own_view = !scene.view.layers.empty();
    scene.follow_parameters();
    if (!has_own_view) scene.view = default_view(*scene.type);
    if (root.contains("end")) scene.end = read_end(table(root, "end"), *scene.type);
    if (root.contains("quality")) read_qualities(table(root, "quality"), scene);
    if (root.contains("edits")) read_edits(root, scene);
    read_view(root, scene);
    return scene;
  }

 private:
  // Messages give the line of whatever was looked at last.
  void visit(const toml::node& node) { line_ = node.source().begin.line; }

  const toml::node& required(const toml::table& parent, const std::string& key) {
    visit(parent);
    if (!parent.contains(key)) throw InputError(fmt::format("the key '{}' is missing", key));
    visit(*parent.get(key));
    return *parent.get(key);
  }
  const toml::table& table(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_table()) throw InputError(fmt::format("{} must be a table, as in [{}]", key, key));
    return *parent.get(key)->as_table();
  }
  std::string text(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_string()) throw InputError(key + " must be text in quotes");
    return parent.get(key)->as_string()->get();
  }
  Index whole_number(const toml::table& parent, const std::string& key) {
    const toml::node& node = required(parent, key);
    const Index number = node.is_number() ? node.value_or(Index{-1}) : -1;
    if (number < 0) throw InputError(key + " must be a whole number, 0 or more, with no quotes");
    return number;
  }

  void allow_only(const toml::table& parent, const std::vector<std::string>& keys) {
    for (const auto& [key, node] : entries_of(parent)) {
      visit(*node);
      if (std::ranges::count(keys, key) == 0) {
        throw InputError(fmt::format("unknown key {}. {}", quote(key), suggest(key, keys)));
      }
    }
  }

  // Nested tables become dotted keys.
  static void flatten(const toml::table& parent, const std::string& prefix, Entries& flat) {
    for (const auto& [key, node] : entries_of(parent)) {
      if (node->is_table()) {
        flatten(*node->as_table(), prefix + key + ".", flat);
      } else {
        flat.emplace_back(prefix + key, node);
      }
    }
  }

  std::vector<std::string> fill(Settings& settings, const toml::table& parent, std::string_view except = {}) {
    Entries flat;
    flatten(parent, "", flat);
    std::ranges::stable_partition(flat,
                                  [&](const auto& entry) { return settings.schema().declares_others(entry.first); });
    std::vector<std::string> keys;
    for (const auto& [key, node] : flat) {
      if (key == except) continue;
      visit(*node);
      settings.set(key, value_of(key, *node));
      keys.push_back(key);
    }
    return keys;
  }

  Moment read_end(const toml::table& end, const SimulationType& type) {
    allow_only(end, {"steps", "time", "finished"});
    if (end.size() != 1) throw InputError("[end] takes one of steps, time and finished");
    if (end.contains("finished")) {
      if (!required(end, "finished").value_or(false)) throw InputError("finished can only be true");
      if (!type.finishes) throw InputError(type.name + " never finishes. Give steps or time");
      return {.finished = true};
    }
    if (end.contains("steps")) return {.steps = whole_number(end, "steps")};
    const double time = required(end, "time").value_or(-1.0);
    if (!std::isfinite(time) || time < 0) throw InputError("time must be a number, 0 or more");
    return {.time = time};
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

  double number(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_number()) throw InputError(key + " must be a number");
    return parent.get(key)->value_or(0.0);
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

  void read_edits(const toml::table& root, Scene& scene) {
    const toml::array* edits = required(root, "edits").as_array();
    if (edits == nullptr) throw InputError("edits must be a list, as in [[edits]]");
    Settings settings = scene.parameters;
    for (const toml::node& node : *edits) {
      visit(node);
      const toml::table* edit = node.as_table();
      if (edit == nullptr) throw InputError("an edit needs step, key and value");
      const Index step = whole_number(*edit, "step");
      if (!scene.edits.empty() && step < scene.edits.back().step) {
        throw InputError(
            fmt::format("step = {} comes after step {}. Put the edits in order", step, scene.edits.back().step));
      }
      if (edit->contains("paint") || edit->contains("points")) {
        scene.edits.push_back({.step = step, .stroke = read_stroke(*edit, *scene.type)});
        continue;
      }
      allow_only(*edit, {"step", "key", "value"});
      const std::string key = text(*edit, "key");
      const Settings before = settings;
      const bool is_live = settings.schema()[key].applies == Applies::Live;
      if (is_live) settings.set(key, value_of(key, required(*edit, "value")));
      if (scene.type->restarts(before, key, settings)) {
        throw InputError(key + (is_live ? " cannot change in this way" : " cannot change") +
                         " during a run. Set it under [parameters]");
      }
      scene.edits.push_back({step, key, before.schema()[key].checked(value_of(key, *edit->get("value")))});
    }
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
    known.resize(scene.type->metrics.size());
    std::ranges::transform(scene.type->metrics, known.begin(), &Quantity::name);
    scene.view.plotted = root.contains("plotted") ? names(root, "plotted", known) : std::vector{known.front()};
    if (root.contains("view")) fill(scene.view.settings, table(root, "view"));
    if (root.contains("brush")) fill(scene.view.brush, table(root, "brush"));
    if (!root.contains("layers")) return;
    scene.view.layers.clear();
    const toml::table& layers = table(root, "layers");
    if (layers.size() > kMostLayers) throw InputError(fmt::format("there are more than {} layers", kMostLayers));
    for (const auto& [name, node] : entries_of(layers)) {
      const toml::table& settings = table(layers, name);
      Layer layer = make_layer(*scene.type, name, lower_case(text(settings, "type")));
      fill(layer.settings, settings, "type");
      scene.view.layers.push_back(std::move(layer));
    }
  }

  void read_input(const toml::table& input, Scene& scene) {
    allow_only(input, {"path", "hash"});
    const Path path = source_.parent_path() / text(input, "path");
    Input read{std::filesystem::absolute(path).lexically_normal(), "", embedded_input_};
    if (embedded_input_) {
      read.hash = hash_bytes(*embedded_input_);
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
  std::shared_ptr<const std::string> embedded_input_;
  long line_ = 1;
};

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
    if (dots > kMostDotsInALine) {
      throw InputError(fmt::format("{}:{}: keys nest deeper than the limit of {}", source.string(),
                                   1 + std::ranges::count(text.substr(0, at), '\n'), kMostDotsInALine));
    }
  }
}

}  // namespace

Scene parse_scene(std::string_view text, const Path& source, std::shared_ptr<const std::string> embedded_input) {
  refuse_deep_keys(text, source);
  SceneReader reader(source, std::move(embedded_input));
  try {
    return reader.read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: this is not a valid scene (TOML): {}", source.string(),
                                 error.source().begin.line, error.description()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", source.string(), reader.line(), error.what()));
  }
}

Scene read_scene(const Path& path, std::shared_ptr<const std::string> embedded_input) {
  return parse_scene(as_utf8(read_file(path, kMostSceneBytes)), path, std::move(embedded_input));
}

}  // namespace dynascope
