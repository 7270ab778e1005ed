#include "sim/analysis/headlines.h"

#include <algorithm>

#include "sim/base/text.h"

namespace dynascope {
namespace {

struct Metrics {
  const std::vector<Quantity>& quantities;
  std::span<const double> values;

  [[nodiscard]] double operator[](const std::string& name) const {
    const std::size_t index = std::ranges::find(quantities, name, &Quantity::name) - quantities.begin();
    return index < std::min(quantities.size(), values.size()) ? values[index] : kUndefined;
  }
  [[nodiscard]] Derived row(const Quantity& metric) const {
    return {metric.label, format_estimate((*this)[metric.name], (*this)[metric.name + "_error"], metric.unit)};
  }
};

bool is_error_of_one(const std::string& name, const std::vector<std::string>& names) {
  constexpr std::string_view kSuffix = "_error";
  return name.ends_with(kSuffix) && std::ranges::count(names, name.substr(0, name.size() - kSuffix.size())) > 0;
}

}  // namespace

std::string format_estimate(double value, double error, const std::string& unit) {
  constexpr int kMostDigits = 4;
  std::string text = format_number(value, kMostDigits);
  if (error >= 0 && std::isfinite(error) && value != 0) {
    const double magnitude = std::floor(std::log10(std::abs(value)));
    // An error is rounded up to the last digit that is shown.
    const double last = std::pow(10, magnitude + 1 - kMostDigits);
    error = std::max(error, last);
    const auto digits = static_cast<int>(std::clamp(magnitude - std::floor(std::log10(error)) + 2, 1.0, 4.0));
    text = format_number(value, digits) + " ± " + format_number(error, error < 10 * last ? 1 : 2);
  }
  return unit.empty() ? text : text + " " + unit;
}

std::vector<Derived> headlines(const SimulationType& type, const std::vector<std::string>& names,
                               std::span<const double> metrics) {
  const Metrics all{type.metrics, metrics};
  std::vector<Derived> rows;
  for (const std::string& name : names) {
    if (is_error_of_one(name, names)) continue;
    auto metric = std::ranges::find_if(type.metrics, [&](const Quantity& mean) {
      const std::size_t at = mean.name.rfind("mean_");
      return at != std::string::npos && std::string(mean.name).erase(at, 5) == name &&
             std::isfinite(all[mean.name + "_error"]);
    });
    if (metric == type.metrics.end()) metric = std::ranges::find(type.metrics, name, &Quantity::name);
    if (metric != type.metrics.end() && std::isfinite(all[metric->name]) &&
        std::ranges::count(rows, metric->label, &Derived::label) == 0)
      rows.push_back(all.row(*metric));
  }
  return rows;
}

std::vector<Derived> all_results(const SimulationType& type, std::span<const double> metrics) {
  const Metrics all{type.metrics, metrics};
  std::vector<std::string> names(type.metrics.size());
  std::ranges::transform(type.metrics, names.begin(), &Quantity::name);
  std::vector<Derived> rows;
  for (std::size_t i = 0; i < std::min(type.metrics.size(), metrics.size()); ++i) {
    const Quantity& metric = type.metrics[i];
    if (std::isfinite(metrics[i]) && !is_error_of_one(metric.name, names)) rows.push_back(all.row(metric));
  }
  return rows;
}

}  // namespace dynascope
