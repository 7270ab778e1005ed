#include "sim/scene/object_changes.h"

#include <algorithm>
#include <regex>

#include "sim/base/text.h"

namespace dynascope {
namespace {

bool can_add(Settings settings, const std::string& name, const std::string& role) {
  if (settings.schema().find_object(name) != nullptr) return false;
  try {
    settings.set(name + ".role", role);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void replace_prefix(std::string& text, const std::string& from, const std::string& to) {
  if (text.starts_with(from)) text.replace(0, from.size(), to);
}

}  // namespace

std::string free_object_name(const Settings& settings, const std::string& wanted, const std::string& role) {
  static const std::regex unfit("[^a-z0-9]+");
  static const std::regex ends("^[^a-z]+|_[0-9]*$");
  std::string stem = std::regex_replace(std::regex_replace(lower_case(wanted.substr(0, 20)), unfit, "_"), ends, "");
  if (stem.empty()) stem = role;
  if (can_add(settings, stem, role)) return stem;
  for (int number = 2;; ++number) {
    std::string name = stem + "_" + std::to_string(number);
    if (settings.schema().find_object(name) == nullptr) return name;
  }
}

Changes values_of_object(const Settings& settings, const std::string& name) {
  const std::string& role = settings.word(name + ".role");
  const std::string other = free_object_name(settings, "copy", role);
  Settings fresh = settings;
  fresh.set(other + ".role", role);
  Changes values;
  // Setting one key may change another, so each is compared with what those before it have left.
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (parameter.object != name) continue;
    const std::string own = parameter.key.substr(name.size());
    if (fresh[other + own] == settings[parameter.key]) continue;
    fresh.set(other + own, settings[parameter.key]);
    values.emplace_back(own.substr(1), settings[parameter.key]);
  }
  return values;
}

void rename_object(Scene& scene, const std::string& from, const std::string& to) {
  const Settings before = scene.parameters;
  if (before.schema().find_object(from)->is_stock) throw object_error(from, "a stock object keeps its name");
  if (before.schema().find_object(to) != nullptr) throw object_error(to, "there is one already. Choose another name");
  // All are added again, since their order counts.
  std::vector<std::pair<std::string, std::string>> removed;
  std::vector<std::pair<std::string, std::string>> added;
  for (const Object& object : before.schema().objects()) {
    if (object.is_stock) continue;
    removed.emplace_back(object.name, kNoRole);
    added.emplace_back(object.name == from ? to : object.name, object.role->name);
  }
  Settings after = before;
  after.set_roles(removed);
  after.set_roles(added);
  const std::regex mention("(^|[^\\w-])" + from + "(?![\\w-])");
  for (const Parameter& parameter : before.schema().parameters()) {
    std::string key = parameter.key;
    if (parameter.object == from) replace_prefix(key, from, to);
    Value value = before[parameter.key];
    if (key.ends_with(".parent") && value == Value(from)) value = to;
    if (parameter.check_names != nullptr) value = std::regex_replace(std::get<std::string>(value), mention, "$01" + to);
    if (after[key] != value) after.set(key, value);
  }
  scene.parameters = after;
  View& view = scene.view;
  for (std::string& key : view.pinned) replace_prefix(key, from + ".", to + ".");
  std::ranges::replace(view.hidden, from, to);
  for (KeyFrame& frame : view.keys) {
    for (auto& [key, value] : frame.values) replace_prefix(key, from + ".", to + ".");
  }
  for (Quality& quality : scene.qualities) {
    for (auto& [key, value] : quality.values) replace_prefix(key, from + ".", to + ".");
  }
  for (const Quantity& metric : scene.type->metrics) {
    if (!metric.label.starts_with(from + ": ")) continue;
    const std::string renamed = to + metric.name.substr(from.size());
    std::ranges::replace(view.plotted, metric.name, renamed);
    if (auto plot = view.plots.extract(metric.name)) view.plots.emplace(renamed, std::move(plot.mapped()));
  }
  if (auto file = scene.files.extract(from)) scene.files.emplace(to, std::move(file.mapped()));
  scene.follow_parameters();
}

}  // namespace dynascope
