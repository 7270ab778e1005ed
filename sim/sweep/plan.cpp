#include "sim/sweep/plan.h"

#include <fmt/format.h>

#include <functional>
#include <set>
#include "kernels/core/error.h"
#include "sim/analysis/probe_record.h"
#include "sim/base/text.h"
#include "sim/scene/curve_reader.h"
#include "sim/sweep/random_source.h"

namespace dynascope::sweep {
namespace {

// But not within brackets or quotes.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  char quoted = 0;
  for (const char c : text) {
    if (quoted == 0 && (c == '[' || c == ']')) depth += c == '[' ? 1 : -1;
    if (c == quoted || (quoted == 0 && (c == '"' || c == '\''))) quoted = quoted == 0 ? c : '\0';
    c == separator&& depth == 0 && quoted == 0 ? parts.push_back({}) : parts.back().push_back(c);
  }
  for (std::string& part : parts) part = trimmed(std::string(part));
  return parts;
}

bool is_number(const Parameter& parameter) {
  return std::holds_alternative<double>(parameter.initial) || std::holds_alternative<Index>(parameter.initial);
}

Value between(const Parameter& parameter, const Factor& factor, double fraction) {
  const double exact = factor.is_logarithmic ? factor.low * std::pow(factor.high / factor.low, fraction)
                                             : std::lerp(factor.low, factor.high, fraction);
  // Without the last digits' noise, so that a third of 0.9 is the 0.3 that one would type.
  const double number = std::clamp(parse_number(format_number(exact, 12)).value_or(exact),
                                   std::min(factor.low, factor.high), std::max(factor.low, factor.high));
  return parameter.checked(
      std::holds_alternative<Index>(parameter.initial) ? Value(static_cast<Index>(std::round(number))) : Value(number));
}

InputError wrong_count(const std::string& whose, double count) {
  return InputError(fmt::format("{} has {:.0f} cases, and a sweep has from 1 to {}. {}", whose, count, kMaxCases,
                                count < 1 ? "Give --vary KEY=A,B,C or KEY=FROM:TO:COUNT, or --seeds N"
                                          : "Take fewer values or seeds, or sample ranges with --samples"));
}

void parse_range(const Parameter& parameter, std::vector<std::string> parts, const std::string& text, Factor& factor) {
  factor.is_logarithmic = lower_case(parts.back()) == "log";
  if (factor.is_logarithmic) parts.pop_back();
  const double count = parts.size() == 3 ? parse_number(parts[2]).value_or(0.5) : 1;
  if (parts.size() < 2 || parts.size() > 3 || count != std::floor(count))
    throw InputError(fmt::format("--vary {} is not a range. Write KEY=FROM:TO:COUNT, with a whole COUNT", quote(text)));
  factor.low = as_number(parameter.parsed(parts[0]));
  factor.high = as_number(parameter.parsed(parts[1]));
  if (factor.is_logarithmic && !(factor.low > 0 && factor.high > 0))
    throw InputError(fmt::format("--vary {} is logarithmic, so both ends must be above 0", quote(text)));
  if (count < 1 || count > kMaxCases) throw wrong_count("--vary " + quote(text), std::max(count, 0.0));
  for (Index i = 0; parts.size() == 3 && i < std::llround(count); ++i)
    factor.values.push_back(between(parameter, factor, static_cast<double>(i) / std::max(count - 1, 1.0)));
}

}  // namespace

std::string plain_text(const Value& value) {
  return std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : to_toml(value);
}

Factor parse_factor(const std::string& text, const Settings& parameters) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("--vary {} has no values. Write KEY=A,B,C or KEY=FROM:TO:COUNT", quote(text)));
  Factor factor{std::string(trimmed(text.substr(0, equals)))};
  if (factor.key == "seed") throw InputError("the seed varies by --seeds N, counted up from --seed");
  if (factor.key == "quality")
    throw InputError("quality is no parameter. Vary those that it sets, which `dynascope describe` shows");
  const Parameter& parameter = parameters.schema()[factor.key];
  const std::string values(trimmed(text.substr(equals + 1)));
  if (values.empty()) throw wrong_count("--vary " + quote(text), 0);
  if (is_number(parameter) && values.find(':') != std::string::npos) {
    parse_range(parameter, split(values, ':'), text, factor);
  } else {
    for (const std::string& each : split(values, ',')) factor.values.push_back(parameter.parsed(each));
  }
  // A value that came twice, as rounded ones may, would pass for an independent repeat.
  std::set<std::string> seen;
  std::erase_if(factor.values, [&](const Value& value) { return !seen.insert(to_toml(value)).second; });
  return factor;
}

std::vector<std::string> with_kept_values(std::vector<std::string> vary, const Settings& parameters,
                                          const Changes& chosen) {
  std::vector<Factor> factors;
  factors.reserve(vary.size());
  for (const std::string& text : vary) factors.push_back(parse_factor(text, parameters));
  const auto is_overruled = [&](const std::string& key) {
    return std::ranges::any_of(factors, [&](const Factor& factor) {
      return std::ranges::any_of(factor.values, [&](const Value& value) {
        if (!std::holds_alternative<std::string>(value)) return false;
        Settings varied = parameters;
        try {
          varied.set(factor.key, value);
        } catch (const InputError&) {
          return false;  // its cases will be marked as failed
        }
        return varied.schema().has(key) && varied[key] != parameters[key];
      });
    });
  };
  for (const auto& change : chosen) {
    const std::string& key = change.first;
    if (!parameters.schema().has(key) || !is_number(parameters.schema()[key]) ||
        std::ranges::count(factors, key, &Factor::key) > 0 || !is_overruled(key))
      continue;
    vary.push_back(key + "=" + to_toml(parameters[key]));
    factors.push_back({key});
  }
  return vary;
}

Target parse_target(const std::string& text, const SimulationType& type) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("--target {} has no value. Write METRIC=VALUE or METRIC=FILE.csv", quote(text)));
  Target target{std::string(trimmed(text.substr(0, equals)))};
  const std::string given(trimmed(text.substr(equals + 1)));
  if (const std::optional<double> value = parse_number(given); value && std::isfinite(*value)) {
    target.value = *value;
    return target;
  }
  const std::vector<Reference> curves = read_columns(given, target.metric, &type);
  if (curves.size() != 1)
    throw InputError(fmt::format("{} has {} curves, and none is named {}. Give its column that name", given,
                                 curves.size(), target.metric));
  target.curve = curves[0].points;
  target.column = curves[0].source;
  std::ranges::stable_sort(target.curve, {}, &Points::value_type::first);
  return target;
}

Plan::Plan(Scene scene, Request request) : scene_(std::move(scene)), request_(std::move(request)) {
  scene_.branches.clear();
  scene_.opens_at.reset();
  for (const std::string& text : request_.vary) {
    factors_.push_back(parse_factor(text, scene_.parameters));
    if (std::ranges::count(factors_, factors_.back().key, &Factor::key) > 1)
      throw InputError(factors_.back().key + " is varied twice. Give all its values in one --vary");
  }
  check_targets();
  count_cases();
  if (!scene_.end.is_set()) throw InputError("the scene has no [end]. Give --steps or --until");
}

void Plan::check_targets() {
  std::vector<std::string> names;
  for (const Quantity& measure : measures()) names.push_back(measure.name);
  double last = -1;
  for (const Target& target : request_.targets) {
    if (std::ranges::count(names, target.metric) == 0)
      throw InputError(fmt::format("unknown metric {}. {}", quote(target.metric), suggest(target.metric, names)));
    if (!target.curve.empty()) last = std::max(last, target.curve.back().first);
  }
  if (is_fit() && std::ranges::none_of(request_.targets, [](const Target& target) { return target.curve.empty(); }))
    scene_.end = {.time = std::max(last, 0.0)};
  if (last > 0 && (scene_.end.steps || last > scene_.end.time.value_or(HUGE_VAL)))
    throw InputError(fmt::format(
        "a target's value is read at the end, which must not come before a table's last time, {0}. Give --until {0}, "
        "or shorten the table",
        last));
}

void Plan::count_cases() {
  auto count = static_cast<double>(request_.seeds);
  bool has_range = false;
  for (const Factor& factor : factors_) {
    has_range = has_range || factor.values.empty();
    if (is_fit() && !factor.values.empty())
      throw InputError(fmt::format("a fit searches between two ends. Write --vary {}=FROM:TO", factor.key));
    if (!is_fit() && factor.values.empty() && request_.samples == 0)
      throw InputError(
          fmt::format("{0} has a range but no count. Write {0}=FROM:TO:COUNT, or give --samples N", factor.key));
    count *= static_cast<double>(std::max<std::size_t>(factor.values.size(), 1));
  }
  if (!has_range && (is_fit() || request_.samples > 0))
    throw InputError("there is no range to draw values from. Give --vary KEY=FROM:TO");
  if (is_fit() && request_.population == 0) request_.population = 6 + 5 * std::ssize(factors_);
  count *= is_fit() ? static_cast<double>(request_.population) * static_cast<double>(request_.generations)
                    : static_cast<double>(std::max<Index>(request_.samples, 1));
  if (factors_.empty() && request_.seeds == 1) count = 0;
  if (count < 1 || count > kMaxCases) throw wrong_count("this one", count);
  count_ = static_cast<Index>(count);
}

Value Plan::value_at(const Factor& factor, double fraction) const {
  return between(scene_.parameters.schema()[factor.key], factor, fraction);
}

std::vector<Case> Plan::cases() const {
  const Index samples = std::max<Index>(request_.samples, 1);
  RandomSource draws(scene_.seed);
  std::vector<std::vector<double>> fractions;
  fractions.reserve(factors_.size());
  for (const Factor& factor : factors_) fractions.push_back(draws.stratified(factor.values.empty() ? samples : 0));
  std::vector<Case> all;
  for (Index number = 0; number < count_ && !is_fit(); ++number) {
    Case& one = all.emplace_back(Case{number, Changes(factors_.size()), scene_.seed + number % request_.seeds});
    Index rest = number / request_.seeds / samples;
    for (std::size_t i = factors_.size(); i-- > 0;) {
      const Factor& factor = factors_[i];
      const Index levels = std::ssize(factor.values);
      one.values[i] = {factor.key, levels == 0 ? value_at(factor, fractions[i][number / request_.seeds % samples])
                                               : factor.values[rest % levels]};
      rest /= std::max<Index>(levels, 1);
    }
  }
  return all;
}

Scene Plan::scene_of(const Case& one) const {
  Scene scene = scene_;
  scene.seed = one.seed;
  Changes values = one.values;
  // A text or a pattern sets other parameters, which may then be refined.
  std::ranges::stable_sort(values, {}, [&](const auto& each) {
    if (scene.parameters.schema().declares_others(each.first)) return 0;
    return std::holds_alternative<std::string>(each.second) ? 1 : 2;
  });
  for (const auto& [key, value] : values) scene.parameters.set(key, value);
  scene.follow_parameters();
  return scene;
}

std::vector<Quantity> Plan::measures() const {
  std::vector<Quantity> all = scene_.type->metrics;
  for (const Probe& probe : scene_.view.probes) {
    for (const Quantity& column : blank_record(*scene_.type, probe, 0).columns)
      all.push_back({probe.name + "." + column.name, probe.name + ": " + column.label, column.unit});
    if (probe.settings.schema().has("spectrum")) all.push_back({probe.name + ".frequency", probe.name + ": frequency"});
  }
  return all;
}

std::vector<std::string> Plan::warnings() const {
  std::vector<std::string> found;
  if (is_fit() && request_.samples > 0) found.emplace_back("--samples has no effect in a fit. See --population.");
  const std::function<bool(const Condition&)> is_varied = [&](const Condition& condition) {
    return std::ranges::count(factors_, condition.key, &Factor::key) > 0 ||
           std::ranges::any_of(condition.or_else, is_varied);
  };
  for (const Factor& factor : factors_) {
    if (std::ranges::count(scene_.edits, factor.key, &Edit::key) > 0)
      found.push_back(factor.key + " is changed again by the scene's edits.");
    for (const Condition& condition : scene_.parameters.schema()[factor.key].when) {
      if (!scene_.parameters.meets(condition) && !is_varied(condition))
        found.push_back(fmt::format("{} has no effect while {} = {}.", factor.key, condition.key,
                                    to_toml(scene_.parameters[condition.key])));
    }
  }
  return found;
}

}  // namespace dynascope::sweep
