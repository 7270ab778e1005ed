#include "sim/base/parameter.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"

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

std::optional<Double3> parse_triple(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Double3 triple;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t end = axis < 2 ? text.find(',') : text.size();
    const std::optional<double> number = toml_like_number(text.substr(0, end));
    if (end == std::string_view::npos || !number) return std::nullopt;
    triple[axis] = *number;
    text.remove_prefix(std::min(text.size(), end + 1));
  }
  return triple;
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
  return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
}

std::string Parameter::tooltip() const {
  return fmt::format("{}\n{}: {}.{}", help, key, allowed(),
                     applies == Applies::Live ? "" : " Changing it restarts the run.");
}

std::string Parameter::type_name() const {
  if (is_text) return "text";
  if (std::holds_alternative<std::string>(initial)) return choices.empty() ? "colour" : "choice";
  if (std::holds_alternative<bool>(initial)) return "flag";
  if (std::holds_alternative<Index>(initial)) return "integer";
  return std::holds_alternative<double>(initial) ? "number" : "vector";
}

std::string Parameter::allowed() const {
  if (is_text) return "text";
  if (std::holds_alternative<bool>(initial)) return "true or false";
  if (std::holds_alternative<std::string>(initial)) {
    return choices.empty() ? "#rrggbb" : fmt::format("{}", fmt::join(choices, ", "));
  }
  if (high - low >= 1e20) return low < 0 ? "any number" : format_number(low) + " or more";
  return fmt::format("{}{} to {}{}{}", std::holds_alternative<Double3>(initial) ? "[x, y, z], each " : "",
                     format_number(low), format_number(high), unit.empty() ? "" : " ", unit);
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
  if (is_text && text.size() >= 2 && text.front() == '"' && text.back() == '"') {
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
  if (const auto triple = parse_triple(text)) return checked(*triple);
  if (std::ranges::count(text, ',') == 1) {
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

void Schema::add_group(const std::string& group, std::vector<Parameter> parameters,
                       const std::vector<Condition>& when) {
  for (Parameter& parameter : parameters) {
    parameter.group = group;
    parameter.when.insert(parameter.when.end(), when.begin(), when.end());
    parameters_.push_back(std::move(parameter));
  }
}

bool Schema::has(std::string_view key) const { return std::ranges::count(parameters_, key, &Parameter::key) > 0; }

std::size_t Schema::index_of(std::string_view key) const {
  const auto found = std::ranges::find(parameters_, key, &Parameter::key);
  if (found != parameters_.end()) return found - parameters_.begin();
  std::vector<std::string> keys(parameters_.size());
  std::ranges::transform(parameters_, keys.begin(), &Parameter::key);
  throw InputError(fmt::format("unknown key {}. {}", quote(key), suggest(key, keys)));
}

Settings::Settings(std::shared_ptr<const Schema> schema) : schema_(std::move(schema)) {
  for (const Parameter& parameter : schema_->parameters()) values_.push_back(parameter.initial);
}

void Settings::set(std::string_view key, const Value& value) {
  const std::size_t index = schema_->index_of(key);
  const Parameter& parameter = schema_->parameters()[index];
  const Value checked = parameter.checked(value);
  const Declarations* declarations = schema_->declarations();
  if (parameter.is_declared) {
    std::string text = word(declarations->key);
    for (const auto& [name, held] : declarations->rewrite(text, parameter.key, checked))
      values_[schema_->index_of(name)] = held;
    values_[schema_->index_of(declarations->key)] = text;
  } else if (schema_->declares_others(key) && checked != values_[index]) {
    Settings fresh(declarations->schema_for(std::get<std::string>(checked)));
    fresh.carry_over(*this);
    fresh.values_[fresh.schema_->index_of(key)] = checked;
    *this = std::move(fresh);
  } else {
    values_[index] = checked;
  }
}

void Settings::carry_over(const Settings& other) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Parameter& parameter = schema_->parameters()[i];
    if (parameter.is_declared || parameter.is_text || !other.schema().has(parameter.key)) continue;
    const Value& value = other[parameter.key];
    const auto* word = std::get_if<std::string>(&value);
    // A default that nobody chose gives way to the new one.
    if (value.index() != parameter.initial.index() ||
        (value == other.schema()[parameter.key].initial && value != parameter.initial))
      continue;
    if (word == nullptr || parameter.choices.empty() || std::ranges::count(parameter.choices, *word) > 0)
      values_[i] = value;
  }
}

static bool meets(const Settings& settings, const Condition& condition) {
  return std::ranges::count(condition.values, settings[condition.key]) > 0;
}

bool Settings::is_active(const Parameter& parameter) const {
  return std::ranges::all_of(parameter.when, [&](const Condition& condition) { return meets(*this, condition); });
}

std::vector<std::string> Settings::unmet_conditions(const Parameter& parameter) const {
  std::vector<std::string> unmet;
  for (const Condition& condition : parameter.when) {
    if (!meets(*this, condition)) unmet.push_back(condition.key + " = " + to_toml((*this)[condition.key]));
  }
  return unmet;
}

}  // namespace dynascope
