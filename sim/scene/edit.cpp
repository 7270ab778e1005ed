#include "sim/scene/edit.h"

#include <algorithm>
#include <utility>

namespace dynascope {

Value* Edit::file_value() {
  const auto found = std::ranges::find(with, "file", &Changes::value_type::first);
  Value* named = found != with.end() ? &found->second : key.ends_with(".file") ? &value : nullptr;
  return named != nullptr && *named != Value(std::string()) ? named : nullptr;
}

void Edit::set_file(const Input& given) {
  if (Value* named = file_value()) *named = given.path.string();
  file = given;
}

void Edit::apply_to(Settings& settings) const {
  if (key.empty()) return;
  if (!with.empty() && !settings.schema().is_role_key(key))
    throw InputError("`with` belongs to an edit that adds an object, whose key is NAME.role");
  settings.set(key, value);
  for (const auto& [own, held] : with) settings.set(object() + "." + own, held);
}

void Edit::apply_to(Settings& settings, ObjectFiles& files) const {
  if (key.empty()) return;
  apply_to(settings);
  const std::string name = object();
  if (file) {
    files[name] = *file;
  } else if (files.contains(name) &&
             (!settings.schema().has(name + ".file") || settings.word(name + ".file").empty())) {
    files.erase(name);
  }
}

void Edit::check_and_apply(Settings& settings) {
  const bool sets_role = settings.schema().is_role_key(key);
  if (!sets_role) value = settings.schema()[key].checked(value);
  apply_to(settings);
  if (sets_role) value = settings.schema().has(key) ? settings[key] : kNoRole;
  // A scene file can give a key only once, so the last value stands.
  for (const auto& [own, held] : std::exchange(with, {})) {
    std::erase_if(with, [&name = own](const auto& earlier) { return earlier.first == name; });
    with.emplace_back(own, settings.schema()[object() + "." + own].checked(held));
  }
}

}  // namespace dynascope
