#include "sim/base/time_function.h"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/units.h"

namespace dynascope {

std::vector<std::string_view> list_items(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<std::string_view> items;
  int depth = 0;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : ',';
    depth += int{c == '[' || c == '('} - int{c == ']' || c == ')'};
    if (c != ',' || (depth > 0 && at < text.size())) continue;
    std::string_view item = trimmed(text.substr(start, at - start));
    if (item.size() >= 2 && item.front() == item.back() && (item[0] == '"' || item[0] == '\''))
      item = item.substr(1, item.size() - 2);
    items.push_back(item);
    start = at + 1;
  }
  return items;
}

struct TimeFunction::Formulas {
  double time = 0;
  Double3 place;
  std::array<mu::Parser, 3> parsers;
};

TimeFunction::TimeFunction(const Parameter& parameter, const Value& value)
    : components_(std::holds_alternative<Double3>(parameter.initial) ? 3 : 1),
      low_(parameter.low),
      high_(parameter.high) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) {
    constant_ = components_ == 3 ? std::get<Double3>(value) : Double3{as_number(value)};
    return;
  }
  const std::vector<std::string_view> items = list_items(*text);
  if (items[0].starts_with('[')) {
    read_table(parameter, items);
    return;
  }
  if (std::ssize(items) != components_)
    throw InputError(fmt::format("must be {}, or a table of times and values",
                                 components_ == 3 ? "three numbers or formulas of t" : "one number or formula of t"));
  if (text->size() > kMaxFormulaBytes)
    throw InputError(fmt::format("is longer than the limit of {} letters", kMaxFormulaBytes));
  formulas_ = std::make_unique<Formulas>();
  for (int k = 0; k < components_; ++k) {
    mu::Parser& parser = formulas_->parsers.at(k);
    try {
      parser.DefineVar("t", &formulas_->time);
      for (int axis = 0; axis < 3 && parameter.varies_in_space; ++axis)
        parser.DefineVar(std::string(1, "xyz"[axis]), &formulas_->place[axis]);
      parser.DefineConst("pi", std::numbers::pi);
      parser.SetExpr(std::string(items[k]));
      const double first = parser.Eval();
      for (const auto& [name, address] : parser.GetUsedVar()) (name == "t" ? uses_time_ : uses_place_) = true;
      if (!std::isfinite(first) && !uses_place_) throw InputError("has no value at t = 0");
    } catch (const mu::ParserError& error) {
      throw InputError(fmt::format("is not a formula of {}t: {}", parameter.varies_in_space ? "x, y, z and " : "",
                                   plain_text(error.GetMsg())));
    }
  }
}

TimeFunction::~TimeFunction() = default;
TimeFunction::TimeFunction(TimeFunction&&) noexcept = default;
TimeFunction& TimeFunction::operator=(TimeFunction&&) noexcept = default;

void TimeFunction::read_table(const Parameter& parameter, const std::vector<std::string_view>& rows) {
  if (rows.size() > kMaxRows) throw InputError(fmt::format("has more rows than the limit of {}", kMaxRows));
  for (const std::string_view row : rows) {
    const std::vector<std::string_view> cells = list_items(row);
    const auto refuse = [&](const std::string& why) {
      return InputError(fmt::format("has the row {}, which {}", quote(row), why));
    };
    const auto number = [&](int cell, std::string_view unit) {
      const std::optional<double> read =
          std::ssize(cells) == 1 + components_ ? parse_quantity(cells[cell], unit) : std::nullopt;
      if (!read || !std::isfinite(*read))
        throw refuse(components_ == 3 ? "is not a time and three numbers" : "is not a time and a number");
      return *read;
    };
    const double time = number(0, "s");
    if (!rows_.empty() && time <= rows_.back().first) throw refuse("is not later than the one before");
    Double3& values = rows_.emplace_back(time, Double3{}).second;
    for (int k = 0; k < components_; ++k) {
      values[k] = number(1 + k, parameter.unit);
      if (values[k] < low_ || values[k] > high_) throw refuse("is out of range. Use " + parameter.allowed());
    }
  }
}

Double3 TimeFunction::at(double time, Double3 place) const {
  if (formulas_) {
    formulas_->place = place;
    formulas_->time = time;
    Double3 values;
    for (int k = 0; k < components_; ++k) {
      const double value = formulas_->parsers.at(k).Eval();
      if (!(value >= low_ && value <= high_))
        throw InputError(fmt::format("gives {} at t = {} s, outside its range of {} to {}", format_number(value),
                                     format_number(time), format_number(low_), format_number(high_)));
      values[k] = value;
    }
    return values;
  }
  if (rows_.empty()) return constant_;
  const auto after = std::ranges::upper_bound(rows_, time, {}, &std::pair<double, Double3>::first);
  if (after == rows_.begin()) return after->second;
  const auto& [from, values] = after[-1];
  return after == rows_.end() ? values : values + (after->second - values) * ((time - from) / (after->first - from));
}

}  // namespace dynascope
