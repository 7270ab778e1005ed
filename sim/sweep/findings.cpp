#include "sim/sweep/findings.h"

#include <fmt/format.h>

#include <set>
#include "sim/base/text.h"

namespace dynascope::sweep {
namespace {

constexpr std::size_t kMaxSentences = 12;

// A measure's values, by the position of one factor.
using Levels = std::map<double, std::vector<double>>;

bool is_number(const Value& value) {
  return std::holds_alternative<double>(value) || std::holds_alternative<Index>(value);
}

double position_in(const Factor& factor, const Value& value) {
  return is_number(value) ? as_number(value)
                          : static_cast<double>(std::ranges::find(factor.values, value) - factor.values.begin() + 1);
}

Quantity axis_of(const Plan& plan, std::size_t factor) {
  if (plan.factors().empty()) return {"seed", "seed"};
  const Parameter& parameter = plan.scene().parameters.schema()[plan.factors()[factor].key];
  return {parameter.key, parameter.key, is_number(parameter.initial) ? parameter.unit : ""};
}

// By a text that `group_of` makes of a case, in the order in which those first come.
template <class GroupOf>
std::vector<std::pair<std::string, Levels>> grouped(const Plan& plan, const Outcomes& outcomes,
                                                    const std::string& measure, std::size_t factor, GroupOf group_of,
                                                    bool on_time = false) {
  std::vector<std::pair<std::string, Levels>> groups;
  std::map<std::string, std::size_t> places;
  for (const auto& [number, outcome] : outcomes) {
    const double value = measure_in(on_time && !outcome.on_time.empty() ? outcome.on_time : outcome.measures, measure);
    if (!std::isfinite(value)) continue;
    const auto [place, is_new] = places.try_emplace(group_of(outcome.given.values), groups.size());
    if (is_new) groups.emplace_back(place->first, Levels());
    groups[place->second].second[position_of(plan, outcome.given, factor)].push_back(value);
  }
  return groups;
}

// Along one axis of a heat map, in order. They meet halfway between their centres.
std::vector<ChartTile::Span> spans_of(const Factor& factor, int parts) {
  const auto scaled = [&](double value) { return factor.is_logarithmic ? std::log(value) : value; };
  const auto plain = [&](double value) { return factor.is_logarithmic ? std::exp(value) : value; };
  std::set<double> distinct;
  for (const Value& value : factor.values) distinct.insert(position_in(factor, value));
  for (int i = 0; i < parts && factor.values.empty(); ++i)
    distinct.insert(plain(std::lerp(scaled(factor.low), scaled(factor.high), (i + 0.5) / parts)));
  const std::vector<double> centres(distinct.begin(), distinct.end());
  const auto gap_before = [&](std::size_t i) {
    if (centres.size() == 1) return 1.0;
    i = std::clamp<std::size_t>(i, 1, centres.size() - 1);
    return scaled(centres[i]) - scaled(centres[i - 1]);
  };
  std::vector<ChartTile::Span> spans;
  spans.reserve(centres.size());
  for (std::size_t i = 0; i < centres.size(); ++i)
    spans.push_back(
        {plain(scaled(centres[i]) - gap_before(i) / 2), centres[i], plain(scaled(centres[i]) + gap_before(i + 1) / 2)});
  return spans;
}

// Says what the positions of a factor's values stand for, unless they are the values.
std::string legend_of(const Factor& factor) {
  std::string text;
  for (std::size_t i = 0; i < factor.values.size() && !is_number(factor.values[0]); ++i)
    text += fmt::format("{}{}: {}", i > 0 ? ", " : "", i + 1, plain_text(factor.values[i]).substr(0, 30));
  return text;
}

std::string setting(const std::pair<std::string, Value>& one) { return one.first + " = " + plain_text(one.second); }

std::string cells(std::initializer_list<double> values) {
  std::string text;
  for (const double value : values) text += std::isfinite(value) ? fmt::format(",{}", value) : ",";
  return text;
}

std::string with_interval(const Estimate& estimate) {
  return format_number(estimate.value, 3) +
         (estimate.low < estimate.high
              ? fmt::format(" ({} to {})", format_number(estimate.low, 3), format_number(estimate.high, 3))
              : "");
}

std::string compare(const Factor& factor, const Levels& levels, const std::string& start, Findings& findings) {
  const std::vector<double>& control = levels.at(position_in(factor, factor.values[0]));
  const std::vector<double>& treated = levels.at(position_in(factor, factor.values[1]));
  const auto [difference, g] = effect_of(control, treated);
  findings.comparisons += fmt::format("{},{},{},{},{}{}\n", start, csv_text(plain_text(factor.values[0])),
                                      csv_text(plain_text(factor.values[1])), control.size(), treated.size(),
                                      cells({mean_of(control).value, mean_of(treated).value, difference.value,
                                             difference.low, difference.high, g.value, g.low, g.high}));
  return fmt::format("{} against {} changes it by {}{}, from {} and {} cases", setting({factor.key, factor.values[1]}),
                     plain_text(factor.values[0]), with_interval(difference),
                     std::isfinite(g.value) ? "; Hedges' g is " + with_interval(g) : "", treated.size(),
                     control.size());
}

// `errors` are the measure's own statistical errors, if it has any.
std::string converge(const Factor& factor, const Levels& levels, const Levels& errors, const std::string& start,
                     Findings& findings) {
  struct Result {
    double spacing;
    double value;
    double noise;
  };
  std::vector<Result> results;
  for (const auto& [position, values] : levels) {
    const Estimate mean = mean_of(values);
    const double own = errors.contains(position) ? mean_of(errors.at(position)).value : 0;
    if (position > 0)
      results.push_back(
          {factor.key == "resolution" ? 1 / position : position, mean.value, std::fmax(own, mean.high - mean.value)});
  }
  if (results.size() < 3) return {};
  std::ranges::sort(results, {}, &Result::spacing);
  const Convergence found = convergence_of({results[2].spacing, results[1].spacing, results[0].spacing},
                                           {results[2].value, results[1].value, results[0].value}, results[0].noise);
  findings.convergence +=
      fmt::format("{}{}\n", start, cells({results[0].value, found.order, found.extrapolated, found.uncertainty}));
  findings.grid_errors.push_back({start.substr(0, start.find(',')), results[0].value, found});
  const std::string finest =
      fmt::format("the finest gives {} ± {}", format_number(results[0].value), format_number(found.uncertainty, 2));
  if (std::isfinite(found.order)) {
    return fmt::format("its observed order in {} is {}, and it tends to {}; {}", factor.key,
                       format_number(found.order, 3), format_number(found.extrapolated), finest);
  }
  if (std::isfinite(found.extrapolated)) return fmt::format("{} hardly changes it; {}", factor.key, finest);
  return fmt::format("the three finest values of {} do not close in from one side, so they give no order{}", factor.key,
                     std::isfinite(found.uncertainty) ? "; " + finest : " and no uncertainty");
}

bool all_end_alike(const Outcomes& outcomes) {
  return outcomes.size() > 1 && std::ranges::all_of(outcomes, [&](const auto& each) {
           return each.second.status == "done" && each.second.state_hash == outcomes.begin()->second.state_hash;
         });
}

void add_cautions(const Plan& plan, const Outcomes& outcomes, Findings& findings) {
  double earliest = HUGE_VAL;
  double latest = 0;
  Index repeats = 0;
  Index alike = 0;
  for (const auto& [number, outcome] : outcomes) {
    if (outcome.status != "done") continue;
    earliest = std::min(earliest, outcome.time);
    latest = std::max(latest, outcome.time);
    if (number % plan.request().seeds == 0 || !outcomes.contains(number - 1)) continue;
    ++repeats;
    alike += static_cast<Index>(outcome.state_hash == outcomes.at(number - 1).state_hash);
  }
  if (repeats > 0 && alike == repeats)
    findings.sentences.emplace_back("The seed has no effect here, so there are no intervals.");
  if (plan.scene().end.steps && latest > 1.01 * earliest)
    findings.sentences.push_back(
        fmt::format("The cases' time steps differ, so they ended at times from {} to {}. To compare them at one time, "
                    "give --until.",
                    format_number(earliest), format_number(latest)));
  if (const std::optional<double> end = plan.scene().end.time; end && latest > 1.01 * *end && !plan.is_fit())
    findings.sentences.push_back(
        fmt::format("Each case stops at its first step past {}, and some stopped as late as {}. A shorter time step "
                    "brings them closer.",
                    format_number(*end), format_number(latest)));
}

}  // namespace

double position_of(const Plan& plan, const Case& one, std::size_t factor) {
  return plan.factors().empty() ? static_cast<double>(one.seed)
                                : position_in(plan.factors()[factor], one.values[factor].second);
}

Chart curve_chart(const Plan& plan, const Outcomes& outcomes, const Quantity& measure, std::size_t across,
                  std::optional<std::size_t> by) {
  const Factor factor = plan.factors().empty() ? Factor() : plan.factors()[across];
  Chart chart{.name = measure.name,
              .title = "Sweep",
              .across = axis_of(plan, across),
              .up = measure,
              .log_x = factor.is_logarithmic,
              .marks_points = true};
  const auto lacking = std::ranges::count_if(
      outcomes, [&](const auto& each) { return !std::isfinite(each.second.measure(measure.name)); });
  chart.note =
      trimmed(legend_of(factor) + (lacking > 0 ? fmt::format("   Left out: {} cases with no value", lacking) : ""));
  const std::size_t second = by.value_or(across);
  const bool splits = second != across && !plan.factors()[second].values.empty();
  for (const auto& [label, levels] : grouped(plan, outcomes, measure.name, across, [&](const Changes& values) {
         return splits ? setting(values[second]) : "";
       })) {
    ChartCurve& curve =
        chart.curves.emplace_back(ChartCurve{label,
                                             {},
                                             factor.values.empty() ? ChartCurve::Kind::Dots : ChartCurve::Kind::Line,
                                             static_cast<int>(chart.curves.size())});
    Points lows;
    for (const auto& [position, values] : levels) {
      const Estimate mean = mean_of(values);
      curve.points.emplace_back(position, mean.value);
      if (!std::isfinite(mean.low) || factor.values.empty()) continue;
      curve.band.emplace_back(position, mean.high);
      lows.emplace_back(position, mean.low);
    }
    curve.band.insert(curve.band.end(), lows.rbegin(), lows.rend());
  }
  if (plan.factors().empty() && !chart.curves.empty()) {
    std::vector<double> all;
    for (const auto& [seed, value] : chart.curves[0].points) all.push_back(value);
    chart.curves.push_back(
        {"Mean: " + with_interval(mean_of(all)), {{0, mean_of(all).value}}, ChartCurve::Kind::Level});
  }
  return chart;
}

Chart heat_map(const Plan& plan, const Outcomes& outcomes, const Quantity& measure, std::size_t across,
               std::size_t up) {
  const std::vector<Factor>& factors = plan.factors();
  Chart chart{.name = measure.name + ".map",
              .across = axis_of(plan, across),
              .up = axis_of(plan, up),
              .log_x = factors[across].is_logarithmic,
              .log_y = factors[up].is_logarithmic,
              .note = std::string(trimmed(legend_of(factors[across]) + "   " + legend_of(factors[up]))),
              .shade = measure};
  const double points = static_cast<double>(plan.is_fit() ? 200 : plan.request().samples);
  const bool has_list = !factors[across].values.empty() || !factors[up].values.empty();
  const int parts = std::clamp(static_cast<int>(has_list ? points : std::sqrt(points / 2)), 2, 40);
  const std::vector<ChartTile::Span> columns = spans_of(factors[across], parts);
  const std::vector<ChartTile::Span> rows = spans_of(factors[up], parts);
  std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> cells;
  for (const auto& [number, outcome] : outcomes) {
    const Case& one = outcome.given;
    const auto place = [&](const std::vector<ChartTile::Span>& spans, std::size_t factor) {
      return std::ranges::lower_bound(spans.begin(), spans.end() - 1, position_of(plan, one, factor), {},
                                      &ChartTile::Span::to) -
             spans.begin();
    };
    if (const double value = outcome.measure(measure.name); std::isfinite(value))
      cells[{place(columns, across), place(rows, up)}].push_back(value);
  }
  for (const auto& [place, values] : cells)
    chart.tiles.push_back({columns[place.first], rows[place.second], mean_of(values).value});
  return chart;
}

Findings findings_of(const Plan& plan, const Outcomes& outcomes, const std::vector<std::string>& named) {
  Findings findings;
  for (std::size_t i = 0; i < plan.factors().size(); ++i) {
    const Factor& factor = plan.factors()[i];
    const bool refines = factor.refines();
    if (!refines && factor.values.size() != 2) continue;
    if (refines && all_end_alike(outcomes)) {
      findings.sentences.push_back(
          fmt::format("{} has no effect on this scene, so nothing can be said of its error.", factor.key));
      continue;
    }
    // Sampled values are the same in both groups, and count as repeats.
    const auto others = [&](const Changes& values) {
      std::string text;
      for (std::size_t k = 0; k < values.size(); ++k)
        text += k != i && !plan.factors()[k].values.empty() ? (text.empty() ? "" : ", ") + setting(values[k]) : "";
      return text;
    };
    for (const Quantity& measure : plan.measures()) {
      const auto error_groups = grouped(plan, outcomes, measure.name + "_error", i, others);
      std::map<std::string, Levels> errors(error_groups.begin(), error_groups.end());
      for (const auto& [where, levels] : grouped(plan, outcomes, measure.name, i, others, refines)) {
        if (levels.size() < 2) continue;
        const std::string start = fmt::format("{},{},{}", measure.name, factor.key, csv_text(where));
        const std::string sentence = refines ? converge(factor, levels, errors[where], start, findings)
                                             : compare(factor, levels, start, findings);
        if (!sentence.empty() && std::ranges::count(named, measure.name) > 0 &&
            findings.sentences.size() < kMaxSentences)
          findings.sentences.push_back(
              fmt::format("{}{}: {}.", with_unit(measure), where.empty() ? "" : ", at " + where, sentence));
      }
    }
  }
  add_cautions(plan, outcomes, findings);
  if (!findings.comparisons.empty())
    findings.comparisons.insert(
        0,
        "metric,parameter,where,control,treated,control_cases,treated_cases,control_mean,treated_mean,difference,"
        "difference_low,difference_high,hedges_g,hedges_g_low,hedges_g_high\n");
  if (!findings.convergence.empty())
    findings.convergence.insert(0, "metric,parameter,where,finest,order,extrapolated,uncertainty\n");
  return findings;
}

}  // namespace dynascope::sweep
