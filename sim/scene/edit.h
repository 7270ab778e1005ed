// A change that is made during a run, and recorded with its step.
#pragma once

#include <optional>

#include "sim/base/stroke.h"
#include "sim/scene/objects.h"

namespace dynascope {

// Made after `step` steps: a parameter's new value or, with no key, a stroke or an array. The key "NAME.role" adds or
// removes an object.
struct Edit {
  Index step;
  std::string key;
  Value value;
  std::optional<Stroke> stroke;
  Changes with;               // the values of an object that it adds, by their keys without its name
  std::optional<Input> file;  // the one that it gives its object, or the array
  std::string written;        // what the array replaces

  // The name of the object whose key it sets, if it is an object's.
  [[nodiscard]] std::string object() const { return key.substr(0, key.rfind('.')); }
  // Null, or the value that names its file.
  [[nodiscard]] Value* file_value();
  void set_file(const Input& given);

  // These throw InputError, and may then have changed some values.
  void apply_to(Settings& settings) const;
  void apply_to(Settings& settings, ObjectFiles& files) const;
  // Applies it, and gives its values the types and units of their parameters.
  void check_and_apply(Settings& settings);

  bool operator==(const Edit&) const = default;
};

}  // namespace dynascope
