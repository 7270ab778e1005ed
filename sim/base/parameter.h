// A parameter is declared once. Forms, scene files, --set, range checks and the reference page all derive from that.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/core/vec.h"

namespace dynascope {

class Settings;

using Value = std::variant<bool, Index, double, std::string, Double3>;

using Changes = std::vector<std::pair<std::string, Value>>;

// As a scene file has it. Numbers read back to the same bits.
std::string to_toml(const Value& value);
// Of an integer or a number. Throws InputError for any other value.
double as_number(const Value& value);

// OnRebuild is for an object's keys: the solver is built again round the changed object, and the run goes on.
enum class Applies : std::uint8_t { OnRestart, OnRebuild, Live };
enum class Scale : std::uint8_t { Linear, Logarithmic };

// Holds when the parameter `key` has one of these values or, if it is negated, none of them.
struct Condition {
  std::string key;  // in a role, ".shape" is the object's own
  std::vector<Value> values;
  bool is_negated = false;
  std::vector<Condition> or_else;  // it also holds if any of these does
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
  // The same, for one that names objects.
  void (*check_names)(const std::string&, const Settings&) = nullptr;
  // Of a text: it is one line, or the path of a file.
  enum class Line : std::uint8_t { Many, One, Path };
  Line line = Line::Many;
  // Of a number or a vector: it may be a string that is a formula of t or a table (see TimeFunction).
  bool varies_in_time = false;
  bool varies_in_space = false;  // its formula may also use x, y and z
  // Of an object's: its flag that setting this turns on, as in "own_F".
  std::string turns_on;
  // Of an object's: its choice that setting this changes to this one's name. A file may set only one such key.
  std::string chosen_by;
  // Of an object's: its earlier key that says the same in other terms. A file that has both must agree with itself.
  std::string same_as;
  std::string object;  // the one that it belongs to, if any

  [[nodiscard]] std::string type_name() const;
  // "0 to 1 m", or the choices.
  [[nodiscard]] std::string allowed() const;
  [[nodiscard]] std::string tooltip() const;

  // Returns the value in this parameter's type and unit, or throws InputError.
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

}  // namespace dynascope
