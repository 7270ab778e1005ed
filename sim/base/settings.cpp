#include "sim/base/settings.h"

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"

namespace dynascope {

Settings::Settings(std::shared_ptr<const Schema> schema) : schema_(std::move(schema)) {
  for (const Parameter& parameter : schema_->parameters()) values_.push_back(parameter.initial);
}

void Settings::set(std::string_view key, const Value& value) {
  if (const auto* role = std::get_if<std::string>(&value); role != nullptr && schema_->is_role_key(key))
    return set_roles({{std::string(key.substr(0, key.rfind('.'))), *role}});
  const std::size_t index = schema_->index_of(key);
  const Parameter& parameter = schema_->parameters()[index];
  const Value checked = parameter.checked(value);
  if (parameter.check_names != nullptr) parameter.check_names(std::get<std::string>(checked), *this);
  const Declarations* declarations = schema_->declarations();
  if (parameter.is_declared) {
    std::string text = word(declarations->key);
    for (const auto& [name, held] : declarations->rewrite(text, parameter.key, checked))
      values_[schema_->index_of(name)] = held;
    values_[schema_->index_of(declarations->key)] = text;
  } else if (schema_->declares_others(key) && checked != values_[index]) {
    Settings fresh(declarations->schema_for(std::get<std::string>(checked)));
    std::vector<std::pair<std::string, std::string>> roles;
    for (const Object& object : schema_->objects()) roles.emplace_back(object.name, object.role->name);
    if (!roles.empty()) fresh.set_roles(roles);
    fresh.carry_over(*this);
    fresh.values_[fresh.schema_->index_of(key)] = checked;
    *this = std::move(fresh);
  } else if (!parameter.object.empty()) {
    set_of_object(index, checked);
  } else if (std::exchange(values_[index], checked) != checked) {
    // An object's keys may also be tied to one of the simulation's own, which `follow` is given as ".key".
    for (const Object& object : schema_->objects()) {
      if (object.role->follow == nullptr) continue;
      for (const auto& [own, held] : object.role->follow(*this, object.name, "." + parameter.key))
        values_[schema_->index_of(object.key(own))] = held;
    }
  }
}

void Settings::set_of_object(std::size_t index, const Value& checked) {
  const Parameter& parameter = schema_->parameters()[index];
  const Value before = std::exchange(values_[index], checked);
  const Object& object = *schema_->find_object(parameter.object);
  if (!parameter.turns_on.empty()) values_[schema_->index_of(object.key(parameter.turns_on))] = true;
  if (!parameter.chosen_by.empty())
    values_[schema_->index_of(object.key(parameter.chosen_by))] = parameter.key.substr(object.name.size() + 1);
  if (object.role->follow == nullptr || before == checked) return;
  try {
    Changes others =
        object.role->follow(*this, object.name, std::string_view(parameter.key).substr(object.name.size() + 1));
    for (auto& [key, value] : others) value = (*schema_)[object.key(key)].checked(value);
    for (const auto& [key, value] : others) values_[schema_->index_of(object.key(key))] = value;
  } catch (const InputError&) {
    values_[index] = before;
    throw;
  }
}

void Settings::set_from_text(std::string_view key, std::string_view text) {
  set(key, schema_->is_role_key(key) ? Parameter{.initial = std::string(), .is_text = true}.parsed(text)
                                     : (*schema_)[key].parsed(text));
}

void Settings::set_roles(const std::vector<std::pair<std::string, std::string>>& roles) {
  Settings fresh(schema_->with_objects(roles));
  fresh.carry_over(*this);
  // Texts, which that leaves out, declare what they did before.
  for (std::size_t i = 0; i < fresh.values_.size(); ++i) {
    const Parameter& parameter = fresh.schema_->parameters()[i];
    if (parameter.object.empty()) fresh.values_[i] = (*this)[parameter.key];
  }
  *this = std::move(fresh);
}

void Settings::carry_over(const Settings& other) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Parameter& parameter = schema_->parameters()[i];
    const bool is_own =
        parameter.object.empty() ? parameter.is_declared || parameter.is_text : schema_->is_role_key(parameter.key);
    if (is_own || !other.schema().has(parameter.key)) continue;
    const Value& value = other[parameter.key];
    const auto* word = std::get_if<std::string>(&value);
    // A default that nobody chose gives way to the new one.
    if ((value.index() != parameter.initial.index() && !parameter.varies_in_time) ||
        (value == other.schema()[parameter.key].initial && value != parameter.initial))
      continue;
    if (word == nullptr || parameter.choices.empty() || std::ranges::count(parameter.choices, *word) > 0)
      values_[i] = value;
  }
}

bool Settings::meets(const Condition& condition) const {
  return (std::ranges::count(condition.values, (*this)[condition.key]) > 0) != condition.is_negated ||
         std::ranges::any_of(condition.or_else, [&](const Condition& other) { return meets(other); });
}

bool Settings::is_active(const Parameter& parameter) const {
  return std::ranges::all_of(parameter.when, [&](const Condition& condition) { return meets(condition); });
}

std::vector<std::string> Settings::unmet_conditions(const Parameter& parameter) const {
  std::vector<std::string> unmet;
  for (const Condition& condition : parameter.when) {
    if (!meets(condition)) unmet.push_back(condition.key + " = " + to_toml((*this)[condition.key]));
  }
  return unmet;
}

std::vector<Object> Settings::objects_in_use(std::string_view role) const {
  std::vector<Object> found;
  std::ranges::copy_if(schema_->objects(), std::back_inserter(found), [&](const Object& object) {
    return (role.empty() || object.role->name == role) && is_active((*schema_)[object.key("role")]);
  });
  return found;
}

bool Settings::operator==(const Settings& other) const {
  return values_ == other.values_ &&
         std::ranges::equal(schema_->objects(), other.schema_->objects(), {}, &Object::name, &Object::name);
}

}  // namespace dynascope
