#include "sim/base/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// It becomes part of keys, of metrics and of columns in tables.
void check_object_name(const std::string& name) {
  constexpr std::size_t kLongest = 40;
  constexpr std::array kReserved = {"view", "layers", "probes", "plots", "film", "input", "quality", "time"};
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kLongest || !is_letter(name[0]) || !std::ranges::all_of(name, is_allowed))
    throw InputError(fmt::format("{} cannot name an object. Use a letter, and then up to {} letters, digits, _ and -",
                                 quote(name), kLongest - 1));
  if (std::ranges::count(kReserved, name) > 0)
    throw InputError(
        fmt::format("{} cannot name an object, since other keys start with it. Choose another name", quote(name)));
}

void name_own_keys(std::vector<Condition>& conditions, const std::string& object) {
  for (Condition& condition : conditions) {
    if (condition.key.starts_with('.')) condition.key.insert(0, object);
    name_own_keys(condition.or_else, object);
  }
}

}  // namespace

std::vector<Parameter> rebuilding(std::vector<Parameter> parameters) {
  for (Parameter& parameter : parameters) {
    if (parameter.applies == Applies::OnRestart) parameter.applies = Applies::OnRebuild;
  }
  return parameters;
}

void Schema::add(Parameter parameter) {
  if (!indices_.emplace(parameter.key, parameters_.size()).second && !parameter.object.empty())
    throw InputError(fmt::format("{} cannot name an object, since the key {} is taken. Choose another name",
                                 quote(parameter.object), parameter.key));
  parameters_.push_back(std::move(parameter));
}

void Schema::add_group(const std::string& group, std::vector<Parameter> parameters,
                       const std::vector<Condition>& when) {
  for (Parameter& parameter : parameters) {
    parameter.group = group;
    parameter.when.insert(parameter.when.end(), when.begin(), when.end());
    add(std::move(parameter));
  }
}

void Schema::add_role(Role role) { roles_.push_back(std::make_shared<const Role>(std::move(role))); }

std::shared_ptr<const Role> Schema::role_for(const std::string& object, const std::string& role) const {
  std::vector<std::string> names;
  for (const auto& each : roles_) {
    if (each->name == role) return each;
    names.push_back(each->name);
  }
  throw InputError(fmt::format("object {}: this simulation has no role {}. {}", quote(object), quote(role),
                               names.empty() ? "It takes no objects" : suggest(role, names)));
}

void Schema::add_object(const Declared& declared) {
  const auto& [object, defaults, when, keys_when] = declared;
  std::vector<Parameter> own = {{.key = "role",
                                 .label = "Role",
                                 .initial = object.role->name,
                                 .applies = object.role->is_live ? Applies::OnRebuild : Applies::OnRestart,
                                 .help = object.role->help}};
  for (const auto& role : roles_) own[0].choices.push_back(role->name);
  own[0].choices.emplace_back(kNoRole);
  own.insert(own.end(), object.role->parameters.begin(), object.role->parameters.end());
  for (Parameter& parameter : own) {
    if (const auto given = std::ranges::find(defaults, parameter.key, &Changes::value_type::first);
        given != defaults.end())
      parameter.initial = parameter.checked(given->second);
    name_own_keys(parameter.when, object.name);
    if (parameter.key != "role") parameter.when.insert(parameter.when.end(), keys_when.begin(), keys_when.end());
    if (object.is_stock && !object.role->is_stock_live && parameter.applies == Applies::OnRebuild)
      parameter.applies = Applies::OnRestart;
    parameter.when.insert(parameter.when.begin(), when.begin(), when.end());
    parameter.when.insert(parameter.when.begin(), object.role->when.begin(), object.role->when.end());
    parameter.key = object.key(parameter.key);
    parameter.group = parameter.object = object.name;
    add(std::move(parameter));
  }
  objects_.push_back(object);
}

void Schema::add_stock_object(const std::string& name, const std::string& role, const Changes& defaults,
                              const std::vector<Condition>& when, const std::vector<Condition>& keys_when) {
  add_object(stock_.emplace_back(Declared{{name, role_for(name, role), true}, defaults, when, keys_when}));
}

std::shared_ptr<const Schema> Schema::with_objects(
    const std::vector<std::pair<std::string, std::string>>& changed) const {
  std::map<std::string, std::string> wanted;
  for (const auto& [name, role] : changed) wanted[name] = lower_case(trimmed(role));
  const auto stays = [&](const std::string& name) {
    const auto found = wanted.find(name);
    return found == wanted.end() || found->second == std::get<std::string>((*this)[name + ".role"].initial);
  };
  auto schema = std::make_shared<Schema>(declarations_);
  schema->roles_ = roles_;
  schema->stock_ = stock_;
  // A thousand objects have fifty thousand keys, which are slow to move.
  std::size_t most_keys = 0;
  for (const auto& role : roles_) most_keys = std::max(most_keys, role->parameters.size() + 1);
  schema->parameters_.reserve(parameters_.size() + most_keys * std::min(changed.size(), kMaxObjects));
  schema->indices_.reserve(schema->parameters_.capacity());
  const auto find_stock = [&](const Object& object) {
    return std::ranges::find_if(stock_, [&](const Declared& each) {
      return each.object.name == object.name && each.object.role == object.role;
    });
  };
  for (const Parameter& parameter : parameters_) {
    if (parameter.object.empty() || stays(parameter.object)) schema->add(parameter);
  }
  std::ranges::copy_if(objects_, std::back_inserter(schema->objects_), stays, &Object::name);
  for (const auto& [name, given] : changed) {
    check_object_name(name);
    if (wanted[name] == kNoRole && !has(name + ".role")) {
      std::vector<std::string> names(objects_.size());
      std::ranges::transform(objects_, names.begin(), &Object::name);
      throw InputError(fmt::format("there is no object {} to remove. {}", quote(name), suggest(name, names)));
    }
    if (wanted[name] == kNoRole || schema->has(name + ".role")) continue;
    if (schema->objects_.size() == kMaxObjects)
      throw InputError(fmt::format("a scene has at most {} objects", kMaxObjects));
    const Object added{name, role_for(name, wanted[name])};
    const auto stock = find_stock(added);
    schema->add_object(stock != stock_.end() ? *stock : Declared{added});
  }
  std::ranges::stable_sort(schema->objects_, {}, find_stock);
  return schema;
}

const Object* Schema::find_object(const std::string& name) const {
  const auto found = std::ranges::find(objects_, name, &Object::name);
  return found == objects_.end() ? nullptr : &*found;
}

bool Schema::is_role_key(std::string_view key) const {
  return key.ends_with(".role") && (!has(key) || !(*this)[key].object.empty());
}

std::size_t Schema::index_of(std::string_view key) const {
  if (const auto found = indices_.find(key); found != indices_.end()) return found->second;
  // Of an object's key, only that object's others can be meant.
  const Object* owner = find_object(std::string(key.substr(0, key.find('.'))));
  std::vector<std::string> keys;
  for (const Parameter& parameter : parameters_) {
    if (owner == nullptr || parameter.object == owner->name) keys.push_back(parameter.key);
  }
  throw InputError(fmt::format("unknown key {}{}. {}", quote(key),
                               owner != nullptr ? " in the role " + owner->role->name : "", suggest(key, keys)));
}

}  // namespace dynascope
