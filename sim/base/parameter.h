// A parameter is declared once. Forms, scene files, --set, range checks and the reference page all derive from that.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/core/vec.h"

namespace dynascope {

using Value = std::variant<bool, Index, double, std::string, Double3>;

using Changes = std::vector<std::pair<std::string, Value>>;

// As a scene file has it. Numbers read back to the same bits.
std::string to_toml(const Value& value);
// Of an integer or a number.
double as_number(const Value& value);

enum class Applies : std::uint8_t { OnRestart, Live };
enum class Scale : std::uint8_t { Linear, Logarithmic };

// Holds when the parameter `key` has one of these values.
struct Condition {
  std::string key;
  std::vector<Value> values;
};

struct Parameter {
  std::string key;
  std::string label;
  Value initial;  // also sets the type; a string with no choices is a colour, "#rrggbb", unless it is_text
  double low = 0;
  double high = 0;
  std::string unit;
  Applies applies = Applies::OnRestart;
  Scale scale = Scale::Linear;
  std::string help;
  std::vector<std::string> choices;
  std::vector<Condition> when;  // it has no effect, and forms hide it, unless all hold
  std::string group;
  bool is_text = false;
  // Its value is part of a text (see Declarations), and is stored only there.
  bool is_declared = false;
  std::optional<std::pair<double, double>> slider_range;  // if narrower than what is allowed
  // It counts presses of a button, and a fresh run forgets those.
  bool is_counter = false;
  // Null, or what a text must pass. It throws InputError.
  void (*check)(const std::string&) = nullptr;

  [[nodiscard]] std::string type_name() const;
  // "0 to 1 m", or the choices.
  [[nodiscard]] std::string allowed() const;
  [[nodiscard]] std::string tooltip() const;

  // Returns the value in this parameter's type, or throws InputError.
  [[nodiscard]] Value checked(const Value& value) const;
  // Reads TOML or a bare word, then checks it.
  [[nodiscard]] Value parsed(std::string_view text) const;

  // Of a counter.
  [[nodiscard]] Value counted_up(const Value& count) const;
  [[nodiscard]] std::string button_text(const Value& count) const;

  // Not if the range is all but unlimited.
  [[nodiscard]] bool has_slider() const { return slider_range || high - low < 1e20; }
  // Between a number in the range and a slider's position from 0 to 1. Values from a slider are round numbers.
  [[nodiscard]] double slider_position(double number) const;
  [[nodiscard]] double slider_number(double position) const;
};

class Schema;

// How the text of one parameter declares further ones, as equations name their coefficients. These throw InputError.
struct Declarations {
  std::string key;
  std::shared_ptr<const Schema> (*schema_for)(const std::string& text);
  // Writes a declared parameter's new value into the text, and returns all that the text then declares.
  std::vector<std::pair<std::string, Value>> (*rewrite)(std::string& text, const std::string& key, const Value& value);
};

class Schema {
 public:
  explicit Schema(const Declarations* declarations = nullptr) : declarations_(declarations) {}

  // Null if no parameter declares others.
  [[nodiscard]] const Declarations* declarations() const { return declarations_; }
  [[nodiscard]] bool declares_others(std::string_view key) const {
    return declarations_ != nullptr && declarations_->key == key;
  }
  void add_group(const std::string& group, std::vector<Parameter> parameters, const std::vector<Condition>& when = {});

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  // Throws InputError, naming the nearest key, if there is none.
  [[nodiscard]] std::size_t index_of(std::string_view key) const;
  [[nodiscard]] const Parameter& operator[](std::string_view key) const { return parameters_[index_of(key)]; }
  [[nodiscard]] bool has(std::string_view key) const;

 private:
  const Declarations* declarations_;
  std::vector<Parameter> parameters_;
};

// A checked value for every parameter of a schema.
class Settings {
 public:
  Settings() : Settings(std::make_shared<Schema>()) {}
  explicit Settings(std::shared_ptr<const Schema> schema);

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  // A text that declares parameters brings another schema. If this throws InputError, nothing has changed.
  void set(std::string_view key, const Value& value);
  // Takes those of another's values that this schema allows, apart from a text and what it declares.
  void carry_over(const Settings& other);
  [[nodiscard]] const Value& operator[](std::string_view key) const { return values_[schema_->index_of(key)]; }
  [[nodiscard]] bool is_active(const Parameter& parameter) const;
  // What keeps it from being so, each as "key = value".
  [[nodiscard]] std::vector<std::string> unmet_conditions(const Parameter& parameter) const;

  [[nodiscard]] bool flag(std::string_view key) const { return std::get<bool>((*this)[key]); }
  [[nodiscard]] int integer(std::string_view key) const { return static_cast<int>(std::get<Index>((*this)[key])); }
  [[nodiscard]] double number(std::string_view key) const { return std::get<double>((*this)[key]); }
  [[nodiscard]] float single(std::string_view key) const { return static_cast<float>(number(key)); }
  [[nodiscard]] const std::string& word(std::string_view key) const { return std::get<std::string>((*this)[key]); }
  [[nodiscard]] Double3 vector(std::string_view key) const { return std::get<Double3>((*this)[key]); }

  bool operator==(const Settings& other) const { return values_ == other.values_; }

 private:
  std::shared_ptr<const Schema> schema_;
  std::vector<Value> values_;
};

}  // namespace dynascope
