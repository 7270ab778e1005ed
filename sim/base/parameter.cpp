#include "sim/base/parameter.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/time_function.h"
#include "sim/base/units.h"

namespace dynascope {
namespace {

std::string toml_number(double number) {
  std::string text = fmt::format("{}", number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string toml_string(const std::string& text) {
  const bool has_lines = text.find('\n') != std::string::npos;
  std::string escaped = has_lines ? "\"\"\"\n" : "\"";
  for (const char c : text) {
    if ((static_cast<unsigned char>(c) < ' ' && c != '\n') || c == 127) {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped + (has_lines ? R"(""")" : "\"");
}

// Lines end in LF alone.
std::string plain_lines(const std::string& text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_pair = text.compare(i, 2, "\r\n") == 0;
    plain += is_pair || text[i] == '\r' ? '\n' : text[i];
    i += is_pair ? 1 : 0;
  }
  return plain;
}

std::optional<double> toml_like_number(std::string_view text) {
  std::string digits(trimmed(text));
  std::erase(digits, '_');
  return parse_number(digits);
}

// A number, or three, each perhaps with a unit. Null if the text is neither. Throws InputError for a wrong unit.
std::optional<Value> parse_quantities(std::string_view text, const std::string& unit) {
  const std::vector<std::string_view> items = list_items(text);
  if (items.size() != 3 && (items.size() != 1 || text.starts_with('['))) return std::nullopt;
  Double3 numbers;
  for (int k = 0; k < std::ssize(items); ++k) {
    std::optional<double> number = toml_like_number(items[k]);
    if (!number) number = parse_quantity(items[k], unit);
    if (!number) return std::nullopt;
    numbers[k] = *number;
  }
  return items.size() == 3 ? Value(numbers) : Value(numbers.x);
}

// "60 t" would otherwise be read as tonnes.
bool looks_like_formula(const std::string& text) {
  static const std::regex time_or_operator(R"(\b[txyz]\b|\bpi\b|[(*^]|\[\s*\[)");
  return text.size() > TimeFunction::kMaxFormulaBytes || std::regex_search(text, time_or_operator);
}

bool is_colour(const std::string& text) {
  return text.size() == 7 && text[0] == '#' && text.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

// A logarithmic slider whose range starts at zero spans this many decades above it.
double slider_floor(const Parameter& parameter) { return parameter.low > 0 ? parameter.low : parameter.high * 1e-4; }

Parameter over_slider_range(const Parameter& parameter) {
  return {.initial = parameter.initial,
          .low = parameter.slider_range->first,
          .high = parameter.slider_range->second,
          .scale = parameter.scale};
}

}  // namespace

std::string to_toml(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<Index>(&value)) return std::to_string(*integer);
  if (const auto* number = std::get_if<double>(&value)) return toml_number(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return toml_string(*text);
  const auto& v = std::get<Double3>(value);
  return fmt::format("[{}, {}, {}]", toml_number(v.x), toml_number(v.y), toml_number(v.z));
}

double as_number(const Value& value) {
  const auto* integer = std::get_if<Index>(&value);
  if (integer != nullptr) return static_cast<double>(*integer);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  throw InputError(to_toml(value) + " is not a plain number, which is needed here");
}

std::string Parameter::tooltip() const {
  return fmt::format("{}\n{}: {}{}.{}", help, key, allowed(),
                     varies_in_space  ? ", a formula of x, y, z and t, or a table"
                     : varies_in_time ? ", a formula of t, or a table"
                                      : "",
                     applies == Applies::OnRestart ? " Changing it restarts the run." : "");
}

std::string Parameter::type_name() const {
  if (is_text) return line == Line::Path ? "file" : "text";
  if (std::holds_alternative<std::string>(initial)) return choices.empty() ? "colour" : "choice";
  if (std::holds_alternative<bool>(initial)) return "flag";
  if (std::holds_alternative<Index>(initial)) return "integer";
  return std::holds_alternative<double>(initial) ? "number" : "vector";
}

std::string Parameter::allowed() const {
  if (is_text) return type_name();
  if (std::holds_alternative<bool>(initial)) return "true or false";
  if (std::holds_alternative<std::string>(initial)) {
    return choices.empty() ? "#rrggbb" : fmt::format("{}", fmt::join(choices, ", "));
  }
  const std::string each = std::holds_alternative<Double3>(initial) ? "[x, y, z], each " : "";
  const std::string in_unit = unit.empty() ? "" : " " + unit;
  if (high - low < 1e20) return fmt::format("{}{} to {}{}", each, format_number(low), format_number(high), in_unit);
  return low < 0 ? each + "any number" + (unit.empty() ? "" : ", in" + in_unit)
                 : each + format_number(low) + in_unit + " or more";
}

Value Parameter::checked(const Value& value) const {
  const auto refuse = [&](const std::string& why) {
    const auto* text = std::get_if<std::string>(&value);
    return InputError(fmt::format("{} = {} {}", key, text != nullptr ? quote(*text) : to_toml(value), why));
  };
  const auto in_range = [&](double number) {
    if (!(number >= low && number <= high)) throw refuse("is out of range. Use " + allowed());
    return number;
  };
  const bool is_numeric = !std::holds_alternative<std::string>(initial) && !std::holds_alternative<bool>(initial);
  if (const auto* text = std::get_if<std::string>(&value); text != nullptr && is_numeric) {
    std::optional<Value> converted;
    try {
      if (varies_in_time && looks_like_formula(*text)) {
        std::ignore = TimeFunction(*this, value);
        return plain_text(*text);
      }
      converted = parse_quantities(*text, unit);
    } catch (const InputError& error) {
      throw refuse(error.what());
    }
    if (converted) return checked(*converted);
  }
  const bool wants_integer = std::holds_alternative<Index>(initial);
  const auto* integer = std::get_if<Index>(&value);
  const auto* real = std::get_if<double>(&value);
  if ((wants_integer || std::holds_alternative<double>(initial)) && (integer != nullptr || real != nullptr)) {
    const double number = in_range(real != nullptr ? *real : static_cast<double>(*integer));
    if (!wants_integer) return number;
    if (number != std::floor(number)) throw refuse("is not a whole number");
    return static_cast<Index>(number);
  }
  if (value.index() != initial.index()) throw refuse(fmt::format("is not a valid {}. Use {}", type_name(), allowed()));
  if (const auto* v = std::get_if<Double3>(&value)) return Double3{in_range(v->x), in_range(v->y), in_range(v->z)};
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (is_text) {
      std::string lines = plain_lines(*text);
      if (line != Line::Many && lines.find('\n') != std::string::npos) throw refuse("must be one line");
      if (check != nullptr) check(lines);
      return lines;
    }
    if (std::ranges::count(choices, *text) > 0) return value;
    std::string word = lower_case(trimmed(*text));
    if (choices.empty() && !is_colour(word)) throw refuse("is not a colour. Use #rrggbb");
    if (choices.empty()) return word;
    const auto choice = std::ranges::find(choices, word, [](const std::string& name) { return lower_case(name); });
    if (choice == choices.end()) throw refuse("is not one of its choices. " + suggest(word, choices));
    return *choice;
  }
  return value;
}

Value Parameter::parsed(std::string_view text) const {
  text = trimmed(text);
  if (is_text && line == Line::Many && text.size() >= 2 && text.front() == '"' && text.back() == '"') {
    // A TOML string, on one line or several.
    std::string unquoted(
        text.substr(text.find_first_not_of('"') == std::string_view::npos ? 0 : text.find_first_not_of('"')));
    unquoted.erase(unquoted.find_last_not_of('"') + 1);
    for (std::size_t at = 0; (at = unquoted.find("\\n", at)) != std::string::npos;) unquoted.erase(at, 1)[at] = '\n';
    return checked(unquoted);
  }
  if (text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'')) {
    return checked(std::string(text.substr(1, text.size() - 2)));
  }
  if (std::holds_alternative<std::string>(initial)) return checked(std::string(text));
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return checked(word == "true");
  if (const auto number = toml_like_number(text)) {
    const bool whole =
        std::holds_alternative<Index>(initial) && std::abs(*number) < 1e15 && *number == std::floor(*number);
    return checked(whole ? Value(static_cast<Index>(*number)) : Value(*number));
  }
  if (list_items(text).size() == 2 && !text.starts_with("[[")) {
    throw InputError(
        fmt::format("{} = {} has a comma. Write decimals with a point, and no separator", key, quote(text)));
  }
  return checked(std::string(text));
}

Value Parameter::counted_up(const Value& count) const {
  return std::min(std::get<Index>(count) + 1, static_cast<Index>(high));
}

std::string Parameter::button_text(const Value& count) const {
  return std::get<Index>(count) == 0 ? label : fmt::format("{} ({})", label, std::get<Index>(count));
}

double Parameter::slider_position(double number) const {
  if (slider_range) return over_slider_range(*this).slider_position(number);
  if (scale == Scale::Linear) return (number - low) / (high - low);
  const double floor = slider_floor(*this);
  return std::log(std::max(number, floor) / floor) / std::log(high / floor);
}

double Parameter::slider_number(double position) const {
  if (slider_range) return over_slider_range(*this).slider_number(position);
  if (position <= 0) return low;
  const double floor = slider_floor(*this);
  const double exact =
      scale == Scale::Linear ? low + position * (high - low) : floor * std::pow(high / floor, position);
  const double grain = std::pow(10, std::floor(std::log10(scale == Scale::Linear ? high - low : exact)) - 2);
  const double round = parse_number(fmt::format("{:.6g}", std::round(exact / grain) * grain)).value_or(exact);
  return std::clamp(std::holds_alternative<Index>(initial) ? std::round(exact) : round, low, high);
}

}  // namespace dynascope
