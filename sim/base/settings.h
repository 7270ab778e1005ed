// A checked value for every parameter of a schema.
#pragma once

#include "sim/base/schema.h"

namespace dynascope {

class Settings {
 public:
  Settings() : Settings(std::make_shared<Schema>()) {}
  explicit Settings(std::shared_ptr<const Schema> schema);

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  // A text that declares parameters brings another schema, and so does "NAME.role", which adds, changes or removes an
  // object. If this throws InputError, nothing has changed.
  void set(std::string_view key, const Value& value);
  // The same, with the value as --set has it.
  void set_from_text(std::string_view key, std::string_view text);
  // Many "NAME.role" at once (see Schema::with_objects). An object keeps the values that its new role allows.
  void set_roles(const std::vector<std::pair<std::string, std::string>>& roles);
  // Takes those of another's values that this schema allows, apart from a text and what it declares.
  void carry_over(const Settings& other);
  [[nodiscard]] const Value& operator[](std::string_view key) const { return values_[schema_->index_of(key)]; }
  [[nodiscard]] bool is_active(const Parameter& parameter) const;
  [[nodiscard]] bool meets(const Condition& condition) const;
  // What keeps it from being so, each as "key = value".
  [[nodiscard]] std::vector<std::string> unmet_conditions(const Parameter& parameter) const;
  // In the scene's order, and only those in one role if it is given.
  [[nodiscard]] std::vector<Object> objects_in_use(std::string_view role = {}) const;

  [[nodiscard]] bool flag(std::string_view key) const { return std::get<bool>((*this)[key]); }
  [[nodiscard]] int integer(std::string_view key) const { return static_cast<int>(std::get<Index>((*this)[key])); }
  [[nodiscard]] double number(std::string_view key) const { return std::get<double>((*this)[key]); }
  [[nodiscard]] float single(std::string_view key) const { return static_cast<float>(number(key)); }
  [[nodiscard]] const std::string& word(std::string_view key) const { return std::get<std::string>((*this)[key]); }
  [[nodiscard]] Double3 vector(std::string_view key) const { return std::get<Double3>((*this)[key]); }

  bool operator==(const Settings& other) const;

 private:
  void set_of_object(std::size_t index, const Value& checked);

  std::shared_ptr<const Schema> schema_;
  std::vector<Value> values_;
};

}  // namespace dynascope
