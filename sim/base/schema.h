// The parameters that a simulation has, with those of a scene's objects.
//
// An object has a name and a role, and each parameter of its role appears as "NAME.key". So files, forms, edits and
// sweeps treat an object's keys as they treat any other.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/base/parameter.h"
#include "sim/base/quantity.h"

namespace dynascope {

class Schema;

// How the text of one parameter declares further ones, as equations name their coefficients. These throw InputError.
struct Declarations {
  std::string key;
  std::shared_ptr<const Schema> (*schema_for)(const std::string& text);
  // Writes a declared parameter's new value into the text, and returns all that the text then declares.
  std::vector<std::pair<std::string, Value>> (*rewrite)(std::string& text, const std::string& key, const Value& value);
};

struct Object;

// What an object can be to a simulation.
struct Role {
  std::string name;
  std::string help;
  std::vector<Parameter> parameters;
  // Each object's are named "NAME_metric". They follow the simulation's own, in the order of the objects in use.
  std::vector<Quantity> metrics;
  // Objects in this role are in use only while these hold.
  std::vector<Condition> when;
  // For a scene file that declares such an object. Its own [parameters] override them.
  Changes scene_defaults;
  // Null, or what keeps keys in step that say one thing in two ways. It is called after a key has changed, and returns
  // the changes to the object's others. Its own keys come without its name, and the simulation's as ".key".
  Changes (*follow)(const Settings& settings, const std::string& object, std::string_view key) = nullptr;
  // Whether such objects may be added and removed during a run.
  bool is_live = false;
  // Otherwise the run is set up round its stock objects, so it starts again when one is reshaped or removed.
  bool is_stock_live = true;
  // Null, or the metrics that follow its own and depend on the scene. They must follow from its specialised type.
  std::vector<Quantity> (*further_metrics)(const Settings& settings, const Object& object) = nullptr;
};

// The same, with those that would restart a run rebuilding its solver instead.
std::vector<Parameter> rebuilding(std::vector<Parameter> parameters);

struct Object {
  std::string name;
  std::shared_ptr<const Role> role;
  bool is_stock = false;  // the simulation declares it, so a scene has it unless it says otherwise

  [[nodiscard]] std::string key(std::string_view own) const { return (name + ".").append(own); }
};

// The role that removes an object.
constexpr const char* kNoRole = "none";
constexpr std::size_t kMaxObjects = 10'000;

class Schema {
 public:
  explicit Schema(const Declarations* declarations = nullptr) : declarations_(declarations) {}

  // Null if no parameter declares others.
  [[nodiscard]] const Declarations* declarations() const { return declarations_; }
  [[nodiscard]] bool declares_others(std::string_view key) const {
    return declarations_ != nullptr && declarations_->key == key;
  }
  void add_group(const std::string& group, std::vector<Parameter> parameters, const std::vector<Condition>& when = {});
  // Add all roles before any object.
  void add_role(Role role);
  // With its own defaults, its own conditions for being in use, and further ones for its keys to have an effect.
  void add_stock_object(const std::string& name, const std::string& role, const Changes& defaults = {},
                        const std::vector<Condition>& when = {}, const std::vector<Condition>& keys_when = {});
  // Adds objects, gives them other roles, or removes them. Each is a name and a role. Throws InputError.
  [[nodiscard]] std::shared_ptr<const Schema> with_objects(
      const std::vector<std::pair<std::string, std::string>>& changed) const;

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const Role>>& roles() const { return roles_; }
  [[nodiscard]] const std::vector<Object>& objects() const { return objects_; }
  // Null if there is none.
  [[nodiscard]] const Object* find_object(const std::string& name) const;
  // Throws InputError, naming the nearest key, if there is none.
  [[nodiscard]] std::size_t index_of(std::string_view key) const;
  [[nodiscard]] const Parameter& operator[](std::string_view key) const { return parameters_[index_of(key)]; }
  [[nodiscard]] bool has(std::string_view key) const { return indices_.contains(key); }
  // Whether it is "NAME.role" of an object that is there or could be added.
  [[nodiscard]] bool is_role_key(std::string_view key) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  // As add_stock_object takes them.
  struct Declared {
    Object object;
    Changes defaults;
    std::vector<Condition> when;
    std::vector<Condition> keys_when;
  };

  void add(Parameter parameter);
  void add_object(const Declared& declared);
  [[nodiscard]] std::shared_ptr<const Role> role_for(const std::string& object, const std::string& role) const;

  const Declarations* declarations_;
  std::vector<Parameter> parameters_;
  std::unordered_map<std::string, std::size_t, Hash, std::equal_to<>> indices_;
  std::vector<std::shared_ptr<const Role>> roles_;
  std::vector<Object> objects_;  // the stock ones first
  std::vector<Declared> stock_;  // also those that have been removed, which may come back
};

}  // namespace dynascope
